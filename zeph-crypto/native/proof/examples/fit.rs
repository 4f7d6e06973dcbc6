//! Fits the cost model to this machine, and prints the coefficients for `src/cost.rs`:
//! `cargo run --release -p zeph-proof --example fit`. It takes half a minute on a quiet core.

use std::sync::Arc;
use std::time::Instant;

use zeph_proof::Backend::{self, Groth16, Sigma};
use zeph_proof::commitment::commit;
use zeph_proof::cost::FEATURES;
use zeph_proof::{Input, Instance, Period, Program, Prover, Shape, Verifier};

const COSTS: [&str; 4] = ["prove", "verify", "batched verify", "set-up"];

const TOTAL: &str = "let s = x.sum()  output o = s * s";
/// Many operations and few variables, which tells the two costs apart.
const SHIFTED: &str =
    "let s = zip(x, weekday).map((v, d) -> 3 * v + d % 5).sum()  output o = s / 9";
const WEIGHTED: &str = "let s = zip(x, time_of_day).map((v, t) -> v * t).sum()  output o = s / 7";
const SQUARES: &str = "let s = x.map(v -> v * v).sum()  output o = s > 1000";
const ABOVE: &str = "let s = x.map(v -> v > 300).count()  output o = s * s";
const PEAK: &str = "let s = x.fold(0, (peak, v) -> max(peak, v))  output o = s / 10";
const BANDS: &str = "let s = x.map(v -> [5, 3, 8, 1, 9, 2, 6, 4][v / 128]).sum()  output o = s % 9";
const ROOTS: &str = "let s = x.map(v -> sqrt(v * 999)).sum()  output o = s == 5";
const STEPS: &str = "let s = x.pairs().map((a, b) -> a == b).count()  output o = min(s, 3)";

/// The source, the ticks of a batch, the batches, and the back ends.
type Sample = (&'static str, usize, usize, &'static [Backend]);

const FITTED: &[Sample] = &[
    (TOTAL, 4, 1, &[Sigma]),
    (TOTAL, 24, 60, &[Sigma]),
    (TOTAL, 512, 2, &[Sigma]),
    (SHIFTED, 100, 10, &[Sigma]),
    (SHIFTED, 100, 80, &[Sigma]),
    (WEIGHTED, 24, 1, &[Sigma]),
    (WEIGHTED, 8, 100, &[Sigma]),
    (WEIGHTED, 96, 30, &[Sigma]),
    (SQUARES, 100, 1, &[Sigma]),
    (SQUARES, 100, 20, &[Sigma]),
    (ABOVE, 12, 2, &[Sigma]),
    (ABOVE, 200, 1, &[Sigma]),
    (ABOVE, 200, 10, &[Sigma]),
    (BANDS, 60, 1, &[Sigma]),
    (BANDS, 60, 8, &[Sigma]),
    (TOTAL, 4, 1, &[Groth16]),
    (TOTAL, 24, 60, &[Groth16]),
    (TOTAL, 512, 2, &[Groth16]),
    (SHIFTED, 100, 40, &[Groth16]),
    (WEIGHTED, 24, 1, &[Groth16]),
    (WEIGHTED, 8, 60, &[Groth16]),
    (WEIGHTED, 96, 10, &[Groth16]),
    (SQUARES, 100, 4, &[Groth16]),
    (ABOVE, 12, 2, &[Groth16]),
    (ABOVE, 60, 10, &[Groth16]),
    (BANDS, 40, 1, &[Groth16]),
    (TOTAL, 24, 10, &[Sigma, Groth16]),
    (SQUARES, 50, 4, &[Groth16, Sigma]),
    (ABOVE, 100, 2, &[Sigma, Groth16]),
];

const HELD_OUT: &[Sample] = &[
    (PEAK, 48, 1, &[Sigma]),
    (PEAK, 48, 30, &[Sigma]),
    (ROOTS, 24, 7, &[Sigma]),
    (STEPS, 300, 3, &[Sigma]),
    (PEAK, 48, 2, &[Groth16]),
    (ROOTS, 24, 2, &[Groth16]),
    (STEPS, 30, 3, &[Groth16, Sigma]),
    (ROOTS, 24, 4, &[Sigma, Groth16]),
];

struct Measured {
    features: [f64; FEATURES],
    millis: [f64; 4],
}

fn main() {
    let [fitted, held_out] =
        [FITTED, HELD_OUT].map(|samples| samples.iter().map(measure).collect::<Vec<_>>());
    for (cost, name) in COSTS.iter().enumerate() {
        let coefficients = fit(&fitted, cost);
        let numbers = coefficients.map(|each| {
            if each == 0.0 {
                "0.0".into()
            } else {
                format!("{each:.2e}")
            }
        });
        println!("    [{}],", numbers.join(", "));
        let [within, without] = [&fitted, &held_out].map(|samples| {
            let ratios = relative(samples, cost).map(|row| dot(&row, &coefficients));
            ratios
                .map(|ratio| ratio.max(1.0 / ratio))
                .fold(1.0, f64::max)
        });
        eprintln!(
            "{name}: off by a factor of at most {within:.2} in the fit, and {without:.2} held out"
        );
    }
}

fn measure(&(source, batch_ticks, batches, forced): &Sample) -> Measured {
    let inputs = vec![Input {
        name: "x".into(),
        bounds: 0..=1023,
    }];
    let shape = Shape {
        source: source.into(),
        inputs,
        batch_ticks,
        batches,
    };
    let ticks = 0..shape.ticks() as i64;
    let readings = [ticks
        .clone()
        .map(|i| (29 * i * i + 7 * i + 3) % 1021)
        .collect::<Vec<_>>()];
    let blindings = [vec![[7; 64]; batches]];
    let instance = Instance {
        context: Vec::new(),
        period: Period {
            local_seconds: ticks.map(|i| 900 * i + 1).collect(),
            present: vec![vec![true; shape.ticks()]],
            ..Period::default()
        },
        commitments: vec![
            readings[0]
                .chunks(batch_ticks)
                .map(|batch| commit(batch, &[7; 64]).into())
                .collect(),
        ],
    };
    let program = Arc::new(Program::compile(shape, usize::MAX, forced).unwrap());
    let (keys, setup) = fastest(1, || program.set_up().unwrap());
    let prover = Prover::new(program.clone(), &keys).unwrap();
    let verifier = Verifier::new(program.clone(), &keys.verifying).unwrap();
    let (proof, prove) = fastest(3, || {
        prover
            .prove(&instance, &readings, &blindings)
            .unwrap()
            .unwrap()
    });
    let verify = |count| {
        assert!(
            !verifier
                .verify(&vec![(&instance, &proof); count])
                .contains(&false)
        )
    };
    let millis = [
        prove,
        fastest(3, || verify(1)).1,
        fastest(1, || verify(64)).1 / 64.0,
        if program.needs_setup() { setup } else { 0.0 },
    ];
    eprintln!("{millis:9.2?} ms: {batches} x {batch_ticks}, {forced:?}, {source}");
    Measured {
        features: program.sizes().features(),
        millis,
    }
}

/// The last result, and the fewest milliseconds.
fn fastest<T>(runs: usize, work: impl Fn() -> T) -> (T, f64) {
    let timed = (0..runs).map(|_| {
        let start = Instant::now();
        (work(), 1e3 * start.elapsed().as_secs_f64())
    });
    timed
        .reduce(|best, next| (next.0, best.1.min(next.1)))
        .unwrap()
}

/// Features over the measured cost, so that a perfect prediction is 1 for small and large alike.
fn relative(samples: &[Measured], cost: usize) -> impl Iterator<Item = [f64; FEATURES]> {
    let measured = samples
        .iter()
        .filter(move |sample| sample.millis[cost] > 0.0);
    measured.map(move |sample| sample.features.map(|feature| feature / sample.millis[cost]))
}

/// Least squares without negative coefficients, by coordinate descent.
fn fit(samples: &[Measured], cost: usize) -> [f64; FEATURES] {
    let rows: Vec<_> = relative(samples, cost).collect();
    let mut coefficients = [0.0; FEATURES];
    // Only Groth16's features bear on a set-up.
    let first = if COSTS[cost] == "set-up" {
        zeph_proof::cost::FIRST_GROTH_FEATURE
    } else {
        0
    };
    for _ in 0..20_000 {
        for j in first..FEATURES {
            let slope: f64 = rows
                .iter()
                .map(|row| row[j] * (1.0 - dot(row, &coefficients)))
                .sum();
            let curvature: f64 = rows.iter().map(|row| row[j] * row[j]).sum();
            coefficients[j] = (coefficients[j] + slope / curvature).max(0.0);
        }
    }
    coefficients
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}
