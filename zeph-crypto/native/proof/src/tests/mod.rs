//! What the tests share: a function with one period's readings, ready to be proved.

mod cheaters;
mod choices;
mod classes;
mod encodings;
mod random;
mod values;

use std::ops::RangeInclusive;
use std::sync::Arc;

use ff::Field;
use zeph_compiler::system::{Constraint, Source};

use crate::Backend::{self, Groth16, Sigma};
use crate::commitment::{Blinding, commit};
use crate::curve::{Scalar, random_scalars, scalar};
use crate::logup::Challenges;
use crate::prover::{define, evaluate, hints};
use crate::rows::Rows;
use crate::{Input, Instance, Period, Program, Proof, Prover, Shape};

const EACH_AND_MIXED: [&[Backend]; 4] =
    [&[Sigma], &[Groth16], &[Sigma, Groth16], &[Groth16, Sigma]];

const SURCHARGE: &str = "
    param prices: list[48] of 0..100
    param threshold: 0..20000
    param surcharge: 0..100
    let rates = time_of_day.map(t -> prices[t / 00:30])
    output bill = zip(x, rates).map((wh, rate) -> wh * rate + max(wh - threshold, 0) * surcharge).sum()";

/// Its inputs are `x` and `y`, and its ticks are half hours from the start of 1970.
#[derive(Clone)]
struct Case {
    shape: Shape,
    period: Period,
    readings: Vec<Vec<i64>>,
}

impl Case {
    /// With one batch.
    fn new(source: &str, bounds: RangeInclusive<i64>, readings: &[&[i64]]) -> Self {
        let ticks = readings[0].len();
        let input = |name: &&str| Input {
            name: name.to_string(),
            bounds: bounds.clone(),
        };
        Self {
            shape: Shape {
                source: source.into(),
                inputs: ["x", "y"][..readings.len()].iter().map(input).collect(),
                batch_ticks: ticks,
                batches: 1,
            },
            period: Period {
                local_seconds: (0..ticks as i64).map(|tick| tick * 1800).collect(),
                present: vec![vec![true; ticks]; readings.len()],
                ..Period::default()
            },
            readings: readings.iter().map(|input| input.to_vec()).collect(),
        }
    }

    /// 30 days of half hours, in a shape with room for 31.
    fn month(source: &str) -> Self {
        let readings: Vec<_> = (0..1440).map(|i| (37 * i * i + 11 * i) % 901).collect();
        Self::new(source, 0..=20_000, &[&readings]).batches(48, 31)
    }

    fn batches(mut self, ticks: usize, most: usize) -> Self {
        (self.shape.batch_ticks, self.shape.batches) = (ticks, most);
        self
    }

    fn with(mut self, name: &str, values: &[i64]) -> Self {
        self.period.parameters.insert(name.into(), values.into());
        self
    }

    fn with_prices(self) -> Self {
        let price = |slot| match slot {
            0..14 => 10,
            32..40 => 30,
            _ => 20,
        };
        self.with("prices", &(0..48).map(price).collect::<Vec<_>>())
    }

    fn with_surcharge(self) -> Self {
        self.with_prices()
            .with("threshold", &[600])
            .with("surcharge", &[15])
    }

    fn without(mut self, input: usize, tick: usize) -> Self {
        self.period.present[input][tick] = false;
        self.readings[input][tick] = 0;
        self
    }

    fn program(&self, forced: &[Backend]) -> Program {
        Program::compile(self.shape.clone(), 900_000, forced).unwrap()
    }

    fn prover(&self, forced: &[Backend]) -> Prover {
        let program = Arc::new(self.program(forced));
        Prover::new(program.clone(), &program.set_up().unwrap()).unwrap()
    }

    fn blindings(&self) -> Vec<Vec<Blinding>> {
        let batches = self.period.ticks() / self.shape.batch_ticks;
        (0..self.readings.len())
            .map(|input| {
                (0..batches)
                    .map(|batch| [(1 + 100 * input + batch) as u8; 64])
                    .collect()
            })
            .collect()
    }

    fn instance(&self) -> Instance {
        let commitments =
            self.readings
                .iter()
                .zip(self.blindings())
                .map(|(readings, blindings)| {
                    let batches = readings.chunks(self.shape.batch_ticks).zip(blindings);
                    batches
                        .map(|(batch, blinding)| commit(batch, &blinding).to_vec())
                        .collect()
                });
        Instance {
            context: b"a period".into(),
            period: self.period.clone(),
            commitments: commitments.collect(),
        }
    }

    fn prove(&self, prover: &Prover) -> Option<Proof> {
        prover
            .prove(&self.instance(), &self.readings, &self.blindings())
            .unwrap()
    }

    /// The outputs that a prover could prove with these hints, if it computed all else from them.
    /// It checks the rows of both back ends directly, which is much faster than a proof. All
    /// outputs must be private.
    fn provable(&self, program: &Program, change: impl FnOnce(&mut [Scalar])) -> Option<Vec<i64>> {
        let (circuit, system) = (program.circuit(), program.circuit().system());
        let mut outputs = vec![0; circuit.output_ranges().count()];
        let mut shared = hints(program, &self.period, &self.readings, &outputs);
        change(&mut shared);
        define(program, &mut shared);
        for (_, constraint) in &system.constraints {
            if let Constraint::Product { right, result, .. } = constraint
                && let &[(wire, 1)] = result.terms()
                && let Source::Output(output) = system.wires[wire]
            {
                shared[wire] = evaluate(right, &shared);
                let low = |value: Scalar| {
                    i64::from_le_bytes(value.to_bytes_le()[..8].try_into().unwrap())
                };
                let candidates = [low(shared[wire]), low(-shared[wire]).wrapping_neg()];
                outputs[output] = candidates
                    .into_iter()
                    .find(|&each| scalar(each.into()) == shared[wire])?;
            }
        }
        circuit.public_wires(&self.period, &outputs).ok()?;
        let parts = [(&program.sigma, Sigma), (&program.groth, Groth16)];
        let mut rows = parts
            .into_iter()
            .filter_map(|(part, backend)| Some(Rows::new(circuit, part.as_ref()?, backend)));
        rows.all(|rows| hold(&rows, shared.to_vec()))
            .then_some(outputs)
    }
}

fn hold(rows: &Rows, mut values: Vec<Scalar>) -> bool {
    rows.solve(&mut values);
    let challenges = Challenges([random_scalars(1)[0], random_scalars(1)[0]]);
    rows.lookups
        .iter()
        .for_each(|lookups| lookups.invert(challenges, &mut values));
    let plain = rows
        .products
        .iter()
        .map(|sums| sums.each_ref().map(|sum| sum.at(&values)));
    let mut all = plain.chain(
        rows.lookups
            .iter()
            .flat_map(|lookups| lookups.products(challenges, &values, &values)),
    );
    all.all(|[left, right, result]| (left * right - result).is_zero_vartime())
}

fn accepts(prover: &Prover, instance: &Instance, proof: &Proof) -> bool {
    prover.verifier.verify(&[(instance, proof)]) == [true]
}
