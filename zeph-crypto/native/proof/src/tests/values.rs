//! Known results, and what honest provers get.

use super::*;

const TIERS: &str = "
    param tiers: list[3] of (0..1_000_000, 0..100)
    let total = x.sum()
    output bill = tiers.map((from, extra) -> max(total - from, 0) * extra).sum()";

const DISTANCE: &str = "
    output metres = zip(x, y).pairs().map(((x0, y0), (x1, y1)) ->
      sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))).sum()";

fn assert_proves(case: &Case, forced: &[Backend], outputs: &[i64]) -> Proof {
    let proof = case
        .prove(&case.prover(forced))
        .expect("the function succeeds");
    assert_eq!(proof.outputs, outputs, "{forced:?}");
    proof
}

#[test]
fn four_readings_at_two_prices() {
    let source =
        "param p: list[4] of 0..99  output bill = zip(x, tick).map((x, i) -> x * p[i]).sum()";
    let case = Case::new(source, 0..=9, &[&[3, 0, 7, 2]]).with("p", &[10, 10, 25, 25]);
    assert_proves(&case, &[Sigma], &[255]);
    assert_eq!(assert_proves(&case, &[Groth16], &[255]).bytes.len(), 288);
}

#[test]
fn a_path_is_measured_to_its_last_point_only() {
    for forced in [Sigma, Groth16] {
        let path = |x: &[i64], y: &[i64]| Case::new(DISTANCE, 0..=15, &[x, y]).batches(1, 4);
        let prover = path(&[0], &[0]).prover(&[forced]);
        assert_eq!(
            path(&[0, 3, 9], &[0, 4, 12])
                .prove(&prover)
                .unwrap()
                .outputs,
            [15]
        );
        assert_eq!(
            path(&[0, 1, 2], &[0, 1, 2]).prove(&prover).unwrap().outputs,
            [2]
        );
        assert_eq!(path(&[7], &[7]).prove(&prover).unwrap().outputs, [0]);
    }
}

#[test]
fn a_month_by_time_of_use_adds_up_days_that_have_the_same_prices() {
    let bill = |clock: &str, slot: &str| {
        let source = format!(
            "param prices: list[48] of 0..100  output bill = zip(x, {clock}).map((wh, t) -> wh * prices[{slot}]).sum()"
        );
        assert_proves(&Case::month(&source).with_prices(), &[Sigma], &[11_660_820])
            .bytes
            .len()
    };
    assert_eq!(bill("tick", "t % 48"), 1744);
    assert!(bill("time_of_day", "t / 1800") > 31 * 48 * 32);
}

#[test]
fn a_month_with_a_surcharge() {
    assert_proves(
        &Case::month(SURCHARGE).with_surcharge(),
        &[Sigma],
        &[12_672_870],
    );
}

#[test]
#[ignore = "its set-up takes half a minute"]
fn a_month_with_a_surcharge_under_groth16() {
    assert_proves(
        &Case::month(SURCHARGE).with_surcharge(),
        &[Groth16],
        &[12_672_870],
    );
}

#[test]
fn a_month_in_tiers_under_both_back_ends_at_once() {
    let case = Case::month(TIERS).with("tiers", &[0, 20, 200_000, 10, 500_000, 15]);
    assert_eq!(case.readings[0].iter().sum::<i64>(), 626_348);
    assert_eq!(case.program(&[Sigma, Groth16]).crossing.len(), 1);
    assert_proves(&case, &[Sigma, Groth16], &[18_685_660]);
}

#[test]
fn an_automaton_gives_a_loyalty_discount() {
    let source = "
        param next: table[8] of (0..3, 0..9) -> (0..3, 0..50)
        check x.pairs().map((before, after) -> before <= after).all()
        let (_, total) = x.fold((0, 0), ((state, total), item) ->
          let (following, discount) = next.find((state, item)) in (following, total + discount))
        output discount = total";
    let table = [0, 1, 1, 0, 1, 1, 1, 5, 1, 4, 2, 30, 2, 4, 2, 1];
    let case = |items: &[i64]| {
        Case::new(source, 0..=9, &[items])
            .batches(2, 3)
            .with("next", &table)
    };
    for forced in EACH_AND_MIXED {
        let prover = case(&[0, 0]).prover(forced);
        assert_eq!(case(&[1, 1, 4, 4]).prove(&prover).unwrap().outputs, [36]);
        assert_eq!(case(&[1, 2]).prove(&prover), None, "no such row");
        assert_eq!(case(&[1, 1, 4, 1]).prove(&prover), None, "not ascending");
    }
}

#[test]
fn a_missing_reading_is_refused_unless_it_is_priced() {
    let case = |source| Case::new(source, 1..=9, &[&[3, 5, 7, 2]]).batches(2, 3);
    assert_proves(
        &case("output a = x.or_else(100).sum()  output n = x.present().count()").without(0, 1),
        &[Sigma],
        &[112, 3],
    );

    let whole = case("output total = x.sum()");
    let (lacking, prover) = (whole.clone().without(0, 1), whole.prover(&[Sigma]));
    assert!(
        prover
            .prove(&lacking.instance(), &lacking.readings, &lacking.blindings())
            .is_err()
    );
    let forged = prover.assemble(
        &lacking.instance(),
        &lacking.readings,
        &lacking.blindings(),
        vec![12],
        &mut |_, _| {},
    );
    assert!(!accepts(&prover, &lacking.instance(), &forged.unwrap()));
}

#[test]
fn division_and_roots_round_down_at_the_limits() {
    let source = "
        let (a, b) = zip(x, y).fold((0, 0), (_, pair) -> pair)
        output quotient = a / b
        output remainder = a % b
        output root: 0..9223372036854775807 = sqrt(b * b - 1)";
    let most = (1 << 62) - 1;
    let case = |a, b| Case::new(source, -most..=most, &[&[a], &[b]]);
    for forced in [Sigma, Groth16] {
        let program = case(0, 0).program(&[forced]);
        assert_eq!(case(-7, 2).provable(&program, |_| {}), Some(vec![-4, 1, 1]));
        assert_eq!(
            case(-most, most).provable(&program, |_| {}),
            Some(vec![-1, 0, most - 1])
        );
        assert_eq!(case(7, 0).provable(&program, |_| {}), None);
        assert_eq!(case(7, -2).provable(&program, |_| {}), None);
    }
}

#[test]
fn a_function_of_public_values_has_an_empty_proof() {
    let case = Case::new(
        "param p: 0..9  check p > 2  output days = weekday.sum() * p",
        0..=9,
        &[&[1, 2]],
    )
    .with("p", &[3]);
    let (prover, instance) = (case.prover(&[]), case.instance());
    assert_eq!(
        case.prove(&prover),
        Some(Proof {
            outputs: vec![24],
            bytes: vec![]
        })
    );
    assert!(!accepts(
        &prover,
        &instance,
        &Proof {
            outputs: vec![25],
            bytes: vec![]
        }
    ));
    assert!(!accepts(
        &prover,
        &case.with("p", &[2]).instance(),
        &Proof {
            outputs: vec![16],
            bytes: vec![]
        }
    ));
}
