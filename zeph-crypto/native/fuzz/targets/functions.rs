//! Any source is refused or compiles, and then has a proof exactly if the interpreter succeeds.

#![no_main]

use std::sync::{Arc, LazyLock};

use libfuzzer_sys::fuzz_target;
use zeph_proof::commitment::commit;
use zeph_proof::{Backend, Input, Instance, Period, Program, Prover, SetupKeys, Shape};

const START: &str = "param p: -9..9 param l: list[2] of 0..9 param t: table[2] of -9..9 -> 0..9
    let s = x.sum() output o: -999..999 = ";

/// Bytes above 127 stand for these, so that a short run gets past the parser.
#[rustfmt::skip]
const PIECES: [&str; 32] = [
    " s ", " p ", " v ", " x ", " tick ", " l[", " t.find(", " if ", " then ", " else ", " and ",
    " or ", " not ", " let v = ", " in ", " check ", " output u = ", " param q: ", " -> ", " == ",
    " sqrt(", ".abs()", ".max(", ".map(v -> ", ".fold(0, (s, v) -> ", ".zip(x)", ".pairs()",
    ").sum()", ").any()", ".or_else(", " 9223372036854775807 ", "é",
];

static READINGS: LazyLock<[Vec<i64>; 1]> = LazyLock::new(|| [vec![5, -2]]);
static INSTANCE: LazyLock<Instance> = LazyLock::new(|| Instance {
    context: Vec::new(),
    period: Period {
        parameters: [("p", vec![-3]), ("l", vec![4, 0]), ("t", vec![3, 7])]
            .map(|(name, values)| (name.into(), values))
            .into(),
        local_seconds: vec![-1, 1799],
        present: vec![vec![true; 2]],
    },
    commitments: vec![vec![commit(&READINGS[0], &[1; 64]).into()]],
});

fuzz_target!(|bytes: &[u8]| {
    let mut source = if bytes.first() == Some(&b' ') {
        ""
    } else {
        START
    }
    .to_owned();
    for &byte in bytes {
        match byte {
            ..128 => source.push(byte.into()),
            _ => source += PIECES[usize::from(byte) % PIECES.len()],
        }
    }
    let inputs = vec![Input {
        name: "x".into(),
        bounds: -9..=9,
    }];
    let shape = Shape {
        source,
        inputs,
        batch_ticks: 2,
        batches: 2,
    };
    let Ok(program) = Program::compile(shape, 30_000, &[Backend::Sigma]).map(Arc::new) else {
        return;
    };
    if program.circuit().smallest_class(&INSTANCE.period).is_ok() {
        let expected = program
            .circuit()
            .function()
            .run(&INSTANCE.period, &*READINGS)
            .ok();
        let prover = Prover::new(program, &SetupKeys::default()).unwrap();
        let proof = prover
            .prove(&INSTANCE, &*READINGS, &[vec![[1; 64]]])
            .unwrap();
        assert_eq!(proof.map(|proof| proof.outputs), expected);
    }
});
