//! What programs mean, and what a writer of a faulty one is told.

use zeph_language::{Function, Input, Parameters, Period, Result, Shape};

fn function(source: &str) -> Result<Function> {
    let inputs = ["x", "heart-rate"].map(|name| Input {
        name: name.into(),
        bounds: -9..=9,
    });
    Function::new(Shape {
        source: source.into(),
        inputs: inputs.into(),
        batch_ticks: 3,
        batches: 100,
    })
}

/// On the last half hour of Sunday, 3 March 2024, and the two after it.
fn run(source: &str) -> Result<Vec<i64>> {
    let period = Period {
        local_seconds: vec![1_709_508_600, 1_709_510_400, 1_709_512_200],
        present: vec![vec![true; 3]; 2],
        ..Period::default()
    };
    function(source)?.run(&period, &[vec![3, -7, 2], vec![1, 1, 0]])
}

#[test]
fn expressions_have_their_usual_meaning() {
    for (expression, value) in [
        ("1 + 2 * 3 - 4 - 1_000", -997),
        ("-7 / 2 * 10 + -7 % 2", -39),
        ("sqrt(15) + abs(-2) + min(1, 2) + 3.max(4)", 10),
        ("not 1 > 2 and 2 <= 2 or false", 1),
        ("1 + if 1 != 1 then 10 else 20 + 1", 22),
        ("if true or 1 / 0 == 1 then 1 else 1 / 0", 1),
        ("let (a, (_, b)) = (1, (2, 3)) in a + b", 4),
        ("[(1, 2), (3, 4)].map((a, b) -> a * b)[1] # a comment", 12),
        ("zip(x, `heart-rate`).map((x, on) -> x * on).sum()", -4),
        ("x.fold(0, (digits, x) -> 10 * digits + abs(x))", 372),
        ("sum(map(pairs(x), (a, b) -> b - a)) + x.size()", 2),
        ("x.map(v -> v > 0).count()", 2),
        ("x.map(v -> v > 2).any() == x.map(v -> v > 2).all()", 0),
        ("weekday.fold(0, (digits, day) -> 10 * digits + day)", 711),
        ("time_of_day.sum() - 23:30 + tick.sum()", 1803),
    ] {
        assert_eq!(
            run(&format!("output o = {expression}\r\n")),
            Ok(vec![value]),
            "{expression}"
        );
    }
}

#[test]
fn a_fault_names_its_line_column_and_cause() {
    for (source, expected) in [
        ("", "0:0: a function needs an output"),
        (
            "output o = 1 +\n",
            "2:1: expected a value, but found the end",
        ),
        (
            "output o = (1 + 2\nlet y = 3",
            "2:1: expected ')' or ',', but found 'let'",
        ),
        (
            "# é\noutput o = 1 ; ",
            "2:14: expected 'check' or 'let' or 'output', but found ';'",
        ),
        (
            "output o = if true then 1",
            "1:26: expected 'else', but found the end",
        ),
        ("output if = 1", "1:8: expected a name, but found 'if'"),
        ("output o = 0.5", "1:12: numbers are whole"),
        ("output o = 25:00", "1:12: a time of day lies between"),
        (
            "output o = 999999999999999999999999999999999999999999",
            "1:12: this number is too large",
        ),
        ("output o: 5..1 = 3", "1:11: the lower bound comes first"),
        ("output o = 1\nparam p: 0..1", "2:1: parameters come first"),
        (
            "output o = x.total()",
            "1:14: there is no function total; there are abs,",
        ),
        ("output o = total(x)", "1:12: there is no function total"),
        ("output o = heart-rate.sum()", "1:12: heart is not defined"),
        (
            "output o = x",
            "1:12: expected a number or condition, but this is a list[ticks] of number",
        ),
        (
            "output o = 1 < 2 < 3",
            "1:14: expected a number, but this is a condition",
        ),
        ("output o = x.max()", "1:14: write this as in max(x, y)"),
        (
            "output o = x[0]",
            "1:13: a list of ticks has no fixed length",
        ),
        (
            "output o = zip(x, x.pairs()).size()",
            "1:21: zip needs lists of the same length",
        ),
        (
            "output o = x.map((a, b) -> a).sum()",
            "1:18: this names 2 parts, but is given a number",
        ),
        (
            "output o = x.fold(0, (a, b) -> a < b)",
            "1:34: expected a number, but this is a condition",
        ),
        ("let x = 1", "1:5: the name x is taken"),
        (
            "output o = x.or_else(0).sum() + x.sum()",
            "1:33: this function accepts missing readings",
        ),
        (
            "output o = [1].map(x -> x.or_else(0).sum()).sum()",
            "1:25: only an attribute",
        ),
        ("output o = 1\n  check x.sum() > 0", "2:3: this check fails"),
        (
            "output o = 1 / x.sum()",
            "1:14: this divisor is not positive",
        ),
        (
            "output o = sqrt(x.sum())",
            "1:12: this is the root of a negative number",
        ),
        (
            "output o: 0..9 = x.sum()",
            "1:1: this output is outside its range",
        ),
    ] {
        let fault = run(source).unwrap_err().to_string();
        assert!(fault.starts_with(expected), "{source}\n{fault}");
    }
}

#[test]
fn hostile_source_is_refused_on_a_small_stack() {
    let doubled: String = (1..60)
        .map(|i| format!("let t{i} = (t{0}, t{0})\n", i - 1))
        .collect();
    let sources = [
        (
            format!("output o = {}", "(".repeat(60_000)),
            "nested more than",
        ),
        (
            format!("output o = {}1", "-".repeat(60_000)),
            "nested more than",
        ),
        (
            format!("output o = {}1", "abs(".repeat(15_000)),
            "nested more than",
        ),
        (format!("let {}", "(".repeat(60_000)), "nested more than"),
        (format!("output o = {}", "max((a, ".repeat(15)), "expected"),
        (format!("output o = 1{}", "+1".repeat(30_000)), "too long"),
        (
            format!("output o = 1{}", ".abs()".repeat(10_000)),
            "too long",
        ),
        (format!("let t0 = 1\n{doubled}"), "a tuple has at most"),
        ("check true ".repeat(200), "at most 128 statements"),
        (
            "output o = x.map(a -> x.map(b -> x.map(c -> a).sum()).sum()).sum()".into(),
            "steps",
        ),
        (
            "param p: list[99999999999999999999] of 0..1".into(),
            "all parameters together",
        ),
        (" ".repeat(70_000), "at most 65536 bytes"),
    ];
    let refuse_all = move || {
        for (source, expected) in sources {
            let fault = function(&source).err().unwrap().message;
            assert!(fault.contains(expected), "{fault}");
        }
        assert_eq!(
            run(&format!("output o = 0{}", "+1".repeat(99))),
            Ok(vec![99])
        );
    };
    // As small as a Java thread's, though the frames of a debug build are larger.
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(refuse_all)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn parameters_must_be_as_declared() {
    let function =
        function("param n: 1..5\nparam t: table[2] of (0..9, 0..9) -> 0..1\noutput o = n").unwrap();
    let check = |values: &[(&str, &[i64])]| {
        let values: Parameters = values
            .iter()
            .map(|(name, numbers)| (name.to_string(), numbers.to_vec()))
            .collect();
        function
            .check_parameters(&values)
            .map_or_else(|fault| fault.to_string(), |()| "fine".into())
    };
    let table = |rows| check(&[("n", &[1]), ("t", rows)]);
    assert_eq!(table(&[1, 2, 0]), "fine");
    assert_eq!(table(&[1, 2, 0, 1, 3, 0]), "fine");
    assert_eq!(
        table(&[1, 2, 0, 1, 2, 1]),
        "2:7: the parameter t repeats a key in row 2"
    );
    assert_eq!(
        table(&[1, 2, 2]),
        "2:7: the parameter t has the value 2, outside 0..1"
    );
    assert!(table(&[]).contains("needs 1 to 2 rows of 3 numbers"));
    assert!(table(&[1, 2, 0, 1]).contains("but has 4 numbers"));
    assert_eq!(
        check(&[("n", &[1, 2])]),
        "1:7: the parameter n needs one number, but has 2"
    );
    assert_eq!(check(&[]), "1:7: the parameter n has no value");
    assert_eq!(
        check(&[("m", &[1])]),
        "0:0: the function has no parameter m"
    );
}
