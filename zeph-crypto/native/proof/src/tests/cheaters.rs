//! Provers that lie, and proofs that are moved to other instances.

use group::Curve;

use super::*;
use crate::curve::{Point, multiply, pairings_cancel};
use crate::encoding::Element;
use crate::prover::Stage;

/// It has every kind of constraint, a crossing value, and a batch of padding.
fn everything() -> Case {
    let source = "
        param t: table[2] of 0..3 -> (0..3, 5..6)
        let s = x.map(v -> max(v - 2, 0)).sum()
        let (a, b) = t.find(s % 4)
        output o = (if a == 2 then sqrt(s * 40) else b) + x.map(v -> v > 3).count()";
    Case::new(source, 0..=7, &[&[5]])
        .batches(1, 2)
        .with("t", &[0, 1, 5, 3, 2, 6])
}

fn small_bill() -> Case {
    let source = "param p: 0..99  let peak = x.map(v -> max(v - 600, 0)).sum()  output bill = x.sum() * p + peak";
    Case::new(source, 0..=20_000, &[&[300, 0, 700, 200]])
        .batches(2, 3)
        .with("p", &[10])
}

fn cheat(
    case: &Case,
    prover: &Prover,
    outputs: &[i64],
    at: Stage,
    mut change: impl FnMut(&mut [Scalar]),
) -> Proof {
    let mut at_stage = |stage, values: &mut [Scalar]| {
        if stage == at {
            change(values);
        }
    };
    prover
        .assemble(
            &case.instance(),
            &case.readings,
            &case.blindings(),
            outputs.into(),
            &mut at_stage,
        )
        .unwrap()
}

#[test]
fn no_single_witness_value_can_be_altered() {
    let case = everything();
    for forced in [&[Sigma][..], &[Groth16], &[Groth16, Groth16, Sigma]] {
        let (prover, instance) = (case.prover(forced), case.instance());
        let mut targets = Vec::new();
        if let Some(sigma) = prover.verifier.sigma() {
            // One count of the limbs' table stands for the 127 others, which take too long.
            let counts = sigma
                .rows
                .lookups
                .iter()
                .filter(|each| each.rows.len() > 2)
                .flat_map(|each| each.counts.clone().skip(1));
            let skipped: Vec<_> = counts.collect();
            let own = sigma
                .rows
                .own
                .iter()
                .copied()
                .filter(|wire| !skipped.contains(wire));
            targets.extend(
                sigma
                    .part
                    .opened_wires()
                    .chain(own)
                    .map(|wire| (Stage::Solved(Sigma), wire)),
            );
            targets.extend(
                sigma
                    .inverse_wires()
                    .into_iter()
                    .map(|wire| (Stage::Inverses, wire)),
            );
        }
        if let Some((part, (rows, _))) = prover
            .verifier
            .program
            .groth
            .as_ref()
            .zip(prover.groth.as_ref())
        {
            targets.extend(
                part.opened_wires()
                    .chain(rows.own.iter().copied())
                    .map(|wire| (Stage::Solved(Groth16), wire)),
            );
        }
        assert!(targets.len() > 25);
        let mut proofs = vec![cheat(&case, &prover, &[11], Stage::Hints, |_| {})];
        proofs.extend(targets.iter().map(|&(at, wire)| {
            cheat(&case, &prover, &[11], at, |values| {
                values[wire] += Scalar::ONE
            })
        }));
        let valid = prover.verifier.verify(
            &proofs
                .iter()
                .map(|proof| (&instance, proof))
                .collect::<Vec<_>>(),
        );
        assert!(valid[0]);
        assert_eq!(
            valid
                .iter()
                .skip(1)
                .position(|&valid| valid)
                .map(|at| targets[at]),
            None,
            "{forced:?}"
        );
    }
}

/// Stronger than the test above for hints, since everything after the hint follows the lie.
#[test]
fn no_hint_has_a_second_value() {
    let half = Scalar::from(2).invert().unwrap();
    for term in [
        "max(a, b)",
        "if a < b then 1 else 2",
        "if a == b then 1 else 2",
        "a / 3",
        "a / (b + 5)",
        "sqrt(a + 4)",
        "[7, 8, 7, 9, 1, 2, 3, 4, 5][a + 4]",
    ] {
        let source = format!("output o = zip(x, y).map((a, b) -> {term}).sum()");
        let case = |a, b| Case::new(&source, -4..=4, &[&[a], &[b]]);
        for forced in [Sigma, Groth16] {
            let program = case(0, 0).program(&[forced]);
            let wires = &program.circuit().system().wires;
            let hint = wires
                .iter()
                .position(|source| matches!(source, Source::Hint(_)))
                .unwrap();
            for (a, b) in [(-4, 4), (4, -4), (0, 0), (1, 0), (0, 1), (-1, -2), (3, -2)] {
                let case = case(a, b);
                let honest = program
                    .circuit()
                    .function()
                    .run(&case.period, &case.readings)
                    .ok();
                assert!(honest.is_some());
                assert_eq!(case.provable(&program, |_| {}), honest);
                for shift in (-9..=9)
                    .filter(|&shift| shift != 0)
                    .map(scalar)
                    .chain([half])
                {
                    assert_eq!(
                        case.provable(&program, |values| values[hint] += shift),
                        None,
                        "{term} at {a}, {b}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_oversized_limb_is_refused_though_the_limbs_add_up() {
    let case = Case::new(
        "check x.sum() >= 100  output o = x.sum()",
        0..=16_000,
        &[&[400]],
    );
    let (prover, instance) = (case.prover(&[Sigma]), case.instance());
    let rows = prover.verifier.sigma().unwrap().rows;
    let upper = rows.own[0];
    let with_upper = |limb: u64| {
        cheat(&case, &prover, &[400], Stage::Solved(Sigma), |values| {
            values[upper] = limb.into();
            rows.lookups[0].count(values);
        })
    };
    // 300 is 2 * 128 + 44, and also 1 * 128 + 172.
    assert!(accepts(&prover, &instance, &with_upper(2)));
    assert!(!accepts(&prover, &instance, &with_upper(1)));
}

#[test]
fn a_failed_check_or_range_has_no_proof() {
    for (source, claimed) in [
        ("check x.sum() >= 100  output o = x.sum()", 99),
        ("output o: 100..200 = x.sum()", 99),
    ] {
        for forced in [Sigma, Groth16] {
            let case = Case::new(source, 0..=1000, &[&[99]]);
            let prover = case.prover(&[forced]);
            assert_eq!(case.prove(&prover), None);
            assert!(!accepts(
                &prover,
                &case.instance(),
                &cheat(&case, &prover, &[claimed], Stage::Hints, |_| {})
            ));
        }
    }
}

#[test]
fn a_shifted_d_passes_groth16_but_not_the_link() {
    let case = Case::new("output bill = x.sum() * 10", 0..=99, &[&[3, 4]]);
    let prover = case.prover(&[Groth16]);
    let (key, mut proof) = (
        prover.verifier.key.as_ref().unwrap(),
        case.prove(&prover).unwrap(),
    );
    let point = |at: usize| Point::decode(&proof.bytes[at..at + 48]).unwrap();
    let (a, b, c) = (
        point(0),
        Element::decode(&proof.bytes[48..144]).unwrap(),
        point(144),
    );
    let d = (point(192) + key.inputs[1] * Scalar::from(20)).to_affine();
    proof.bytes[192..240].copy_from_slice(&d.to_compressed());
    proof.outputs = vec![50];

    let inputs = multiply([
        (key.inputs[0], Scalar::ONE),
        (key.inputs[1], 50.into()),
        (d, Scalar::ONE),
    ]);
    assert!(pairings_cancel([
        (-a, b),
        (key.alpha, key.beta),
        (inputs.to_affine(), key.gamma),
        (c, key.delta)
    ]));
    assert!(!accepts(&prover, &case.instance(), &proof));
}

#[test]
fn wrong_bills_are_isolated_in_a_batch_even_if_their_errors_cancel() {
    let case = small_bill();
    for forced in EACH_AND_MIXED {
        let (prover, instance) = (case.prover(forced), case.instance());
        let honest = case.prove(&prover).unwrap();
        assert_eq!(honest.outputs, [12_100]);
        assert_eq!(
            prover.verifier.program.crossing.is_empty(),
            forced.len() == 1
        );
        let relabelled = |bill| Proof {
            outputs: vec![bill],
            ..honest.clone()
        };
        // The last scalar or point is in no transcript, so only the weights keep these two apart.
        let shifted = |by: Scalar| {
            let (mut proof, mut last) = (honest.clone(), Vec::new());
            match prover.verifier.sigma() {
                Some(_) => (Scalar::decode(&proof.bytes[proof.bytes.len() - 32..]).unwrap() + by)
                    .write(&mut last),
                None => {
                    let link = Point::decode(&proof.bytes[240..]).unwrap();
                    (link + link * by).to_affine().write(&mut last);
                }
            }
            proof.bytes.splice(honest.bytes.len() - last.len().., last);
            proof
        };
        let two = Scalar::from(2);
        let proved_wrong = cheat(&case, &prover, &[12_000], Stage::Hints, |_| {});
        for bad in [
            [relabelled(12_099), relabelled(12_101)],
            [shifted(two), shifted(-two)],
            [proved_wrong, relabelled(0)],
        ] {
            let mut claims = vec![(&instance, &honest); 10];
            (claims[2].1, claims[3].1) = (&bad[0], &bad[1]);
            let expected: Vec<_> = (0..10).map(|at| at != 2 && at != 3).collect();
            assert_eq!(prover.verifier.verify(&claims), expected, "{forced:?}");
        }
    }
}

#[test]
fn a_proof_holds_for_no_other_instance() {
    let case = small_bill();
    let changes: [fn(&mut Instance); 6] = [
        |instance| instance.commitments[0].swap(0, 1),
        |instance| instance.commitments[0][1] = instance.commitments[0][0].clone(),
        |instance| instance.commitments[0][1] = commit(&[700, 200], &[9; 64]).into(),
        |instance| drop(instance.commitments[0].pop()),
        |instance| {
            instance.commitments[0].pop();
            instance.period.local_seconds.truncate(2);
            instance.period.present[0].truncate(2);
        },
        |instance| drop(instance.period.parameters.insert("p".into(), vec![11])),
    ];
    for forced in EACH_AND_MIXED {
        let prover = case.prover(forced);
        let proof = case.prove(&prover).unwrap();
        for (number, change) in changes.iter().enumerate() {
            let mut instance = case.instance();
            change(&mut instance);
            assert!(
                !accepts(&prover, &instance, &proof),
                "{forced:?}, change {number}"
            );
        }
        // Groth16 has no challenge, and relies on the signed commitments to name its period.
        let elsewhere = Instance {
            context: b"another".into(),
            ..case.instance()
        };
        assert_eq!(accepts(&prover, &elsewhere, &proof), forced == [Groth16]);
    }
}

#[test]
fn the_two_back_ends_cannot_see_different_crossing_values() {
    let case = Case::new(
        "let s = x.map(v -> v * v).sum()  output o = s + 1",
        0..=9,
        &[&[3]],
    );
    let (prover, other) = (
        case.prover(&[Sigma, Groth16]),
        case.prover(&[Groth16, Sigma]),
    );
    for (prover, liar) in [(prover, Groth16), (other, Sigma)] {
        let &[wire] = &prover.verifier.program.crossing[..] else {
            panic!("one value crosses")
        };
        let proof = cheat(&case, &prover, &[5], Stage::Solved(liar), |values| {
            values[wire] = 4.into()
        });
        assert!(!accepts(&prover, &case.instance(), &proof));
    }
}

#[test]
fn padding_cannot_hold_a_refund() {
    let case = Case::new(
        "output o = zip(x, tick).map((v, i) -> v * (i + 1)).sum()",
        0..=9,
        &[&[8]],
    )
    .batches(1, 2);
    for forced in [Sigma, Groth16] {
        let prover = case.prover(&[forced]);
        let padding = crate::part::Wiring::of(prover.verifier.program.circuit()).reading(0, 1);
        let proof = cheat(&case, &prover, &[2], Stage::Solved(forced), |values| {
            values[padding] = scalar(-3)
        });
        assert!(!accepts(&prover, &case.instance(), &proof));
    }
}

#[test]
fn two_proofs_of_one_period_share_no_element() {
    let case = small_bill();
    let prover = case.prover(&[Sigma, Groth16]);
    let [first, second] = [(); 2].map(|()| case.prove(&prover).unwrap().bytes);
    assert!(first.chunks(16).zip(second.chunks(16)).all(|(x, y)| x != y));
}
