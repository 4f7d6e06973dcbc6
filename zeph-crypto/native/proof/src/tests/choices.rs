//! The compiler's limits, and the cost model's choices.

use super::*;

fn refusal(source: &str, ticks: usize) -> String {
    let case = Case::new(source, 0..=1 << 40, &[&vec![0; ticks]]);
    Program::compile(case.shape, 900_000, &[])
        .err()
        .expect("it is refused")
        .to_string()
}

#[test]
fn what_could_wrap_or_never_succeed_is_refused_at_its_place() {
    for (source, expected) in [
        (
            "let s = x.sum()\noutput o: 0..9 = s * s * s * s",
            "2:28: this can grow beyond 2^126",
        ),
        (
            "let s = x.sum()\noutput o = s * s",
            "2:1: this output can grow beyond 64 bits",
        ),
        (
            "output o: -9..-1 = x.sum()",
            "1:1: this output is never within its range",
        ),
        (
            "output o = x.sum() / 0",
            "1:20: this divisor is never positive",
        ),
        ("output o = [1, 2][2]", "1:18: this index is always outside"),
        (
            "check x.sum() < 0 output o = 1",
            "1:1: this check always fails",
        ),
        (
            "let s = x.sum() output o = [(s, s), (1, 1)][s] == 1",
            "expected a number or condition",
        ),
    ] {
        assert!(
            refusal(source, 2).contains(expected),
            "{source}: {}",
            refusal(source, 2)
        );
    }
    let wide = "0..9000000000000000000";
    let source = format!(
        "param t: table[2] of {wide} -> ({wide}, {wide}, {wide})  let (a, _, _) = t.find(x.sum())  output o = a"
    );
    assert!(refusal(&source, 2).contains("more than 250 bits"));
}

#[test]
fn a_long_fold_stays_linear_in_size() {
    let source = "output peak = x.fold(0, (peak, wh) -> max(peak, wh))  output capped = x.fold(1, (s, wh) -> min(s * 1000000000 + wh, 99))";
    let case = Case::month(source);
    let program = case.program(&[Groth16]);
    let sums = program
        .circuit()
        .system()
        .constraints
        .iter()
        .flat_map(|(_, constraint)| constraint.sums());
    assert!(sums.map(|sum| sum.terms().len()).max() < Some(40));
}

#[test]
fn the_model_takes_groth16_only_for_what_does_not_fit() {
    let source = "
        let peaks = x.map(wh -> max(wh - 600, 0)).sum()
        let lows = x.map(wh -> min(wh, 100)).sum()
        output score = peaks - lows";
    let backends = |max_bytes| {
        let program = Program::compile(Case::month(source).shape, max_bytes, &[])?;
        assert!(program.sizes().proof_bytes() <= max_bytes);
        Ok::<Vec<_>, crate::Fault>(
            program
                .statements()
                .take(2)
                .filter_map(|statement| statement.backend)
                .collect(),
        )
    };
    assert_eq!(backends(900_000).unwrap(), [Sigma, Sigma]);
    let mixed = backends(400_000).unwrap();
    assert!(mixed.contains(&Sigma) && mixed.contains(&Groth16));
    assert_eq!(backends(1000).unwrap(), [Groth16, Groth16]);
    assert!(
        backends(287)
            .unwrap_err()
            .message
            .contains("too large to prove in 287 bytes")
    );
}

#[test]
fn many_statements_are_placed_within_the_limit_too() {
    let source: String = (0..20)
        .map(|i| format!("output o{i} = x.map(wh -> max(wh, {i} + 1)).sum()\n"))
        .collect();
    let program =
        Program::compile(Case::new(&source, 0..=99, &[&[0; 48]]).shape, 60_000, &[]).unwrap();
    assert!((30_000..=60_000).contains(&program.sizes().proof_bytes()));
}

/// A set-up's file is found by this digest, so a change needs new set-ups in every deployment.
#[test]
fn the_bill_keeps_its_digest() {
    let digest = *Case::month(SURCHARGE).program(&[]).digest();
    assert_eq!(
        u64::from_be_bytes(digest[..8].try_into().unwrap()),
        2843855729922989415
    );
}
