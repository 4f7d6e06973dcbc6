//! The rule for parameters that an owner has not approved one by one.

use super::*;

fn smallest(case: &Case) -> usize {
    case.program(&[Sigma])
        .circuit()
        .smallest_class(&case.period)
        .unwrap()
}

fn day(source: &str) -> Case {
    Case::new(source, 0..=900, &[&[5; 48], &[7; 48]]).batches(12, 5)
}

#[test]
fn a_tariff_that_singles_out_one_half_hour_has_a_class_of_one() {
    let mut prices = [99; 48];
    prices[17] = 100;
    let day = day(SURCHARGE).with_surcharge();
    assert_eq!(smallest(&day), 8);
    assert_eq!(smallest(&day.clone().with("prices", &[99; 48])), 48);
    assert_eq!(smallest(&day.with("prices", &prices)), 1);
    assert_eq!(smallest(&Case::month(SURCHARGE).with_surcharge()), 240);
}

#[test]
fn all_outputs_and_checks_count_together() {
    let part = |limit| format!("zip(x, tick).map((wh, i) -> if i < {limit} then wh else 0).sum()");
    let with = |rest: String| {
        smallest(
            &day(&format!(
                "param k: 0..48  output a = {}  {rest}",
                part("24")
            ))
            .with("k", &[25]),
        )
    };
    assert_eq!(with(String::new()), 24);
    assert_eq!(with(format!("let unused = {}", part("k"))), 24);
    assert_eq!(with(format!("output b = {}", part("k"))), 1);
    assert_eq!(with(format!("check {} > 100", part("k"))), 1);
    assert_eq!(with(format!("let unused = 1000 / {}", part("k"))), 1);
}

#[test]
fn every_public_value_in_a_term_tells_ticks_apart() {
    for term in [
        "max(wh - (if i == k then 1 else 600), 0)",
        "if i == k then wh else other",
        "if wh > 3 then (if i == k then 2 else 1) else 0",
        "[wh, other][if i == k then 0 else 1]",
        "[1, if i == k then 2 else 3][min(wh, 1)]",
        "wh / (if i == k then 1 else 1000)",
    ] {
        let source = format!(
            "param k: 0..99  output o = zip(x, y, tick).map((wh, other, i) -> {term}).sum()"
        );
        assert_eq!(smallest(&day(&source).with("k", &[30])), 1, "{term}");
    }
}

#[test]
fn missing_ticks_hide_nothing() {
    let mut case =
        day("output o = zip(x.or_else(9), tick).map((wh, i) -> wh * (1 + i / 24)).sum()");
    for tick in 0..22 {
        case = case.without(0, tick).without(1, tick);
    }
    assert_eq!(smallest(&case), 2);
    assert_eq!(smallest(&case.clone().without(0, 22)), 1);
    assert_eq!(
        smallest(
            &case
                .without(0, 22)
                .without(1, 22)
                .without(0, 23)
                .without(1, 23)
        ),
        24
    );
}

#[test]
fn only_sums_of_one_tick_each_qualify() {
    let sums_ticks = |source: &str| day(source).program(&[Sigma]).circuit().sums_ticks();
    assert!(sums_ticks(
        "output o = sqrt(x.sum()) * y.map(v -> v > 5).count()"
    ));
    assert!(sums_ticks(
        "check x.map(v -> v < 800).all()  output o = x.map(v -> [1, 2].map(k -> max(v, k)).sum()).sum()"
    ));
    for source in [
        "output o = x.fold(0, (_, v) -> v)",
        "output o = x.fold(0, (s, v) -> min(2 * s + v, 1000000))",
        "output o = x.pairs().map((a, b) -> abs(a - b)).sum()",
        "output o = zip(x, tick).map((v, i) -> if i == 3 then v else 0).sum()",
        "let total = x.sum()  output o = x.map(v -> v * 48 > total).count()",
        "output o = x.map(v -> 900 / v).sum()",
        "param t: table[9] of 0..900 -> 0..9  output o = x.map(v -> t.find(v)).sum()",
        "check x.fold(0, (_, v) -> v) > 3  output o = x.sum()",
    ] {
        assert!(!sums_ticks(source), "{source}");
    }
    assert_eq!(smallest(&day("output o = x.fold(0, (_, v) -> v)")), 0);
}
