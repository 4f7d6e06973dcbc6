//! Proves one period, in variable time.

use std::sync::Arc;

use ff::Field;
use zeph_compiler::system::{Constraint, Linear};
use zeph_language::{Fault, Period, Result};
use zeroize::Zeroizing;

use crate::commitment::{Blinding, reduce};
use crate::curve::{Scalar, commit, random_scalar, scalar};
use crate::encoding::Element;
use crate::groth::Synthesis;
use crate::instance::{Instance, Proof};
use crate::keys::{ProvingKey, SetupKeys};
use crate::part::Wiring;
use crate::plan::Backend;
use crate::program::Program;
use crate::rows::Rows;
use crate::verifier::Verifier;

pub struct Prover {
    pub(crate) verifier: Verifier,
    pub(crate) groth: Option<(Rows, ProvingKey)>,
}

/// The wires that a prover sets freely. The constraints allow only the honest values.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Stage {
    /// The system's hints, before the products that follow from them.
    Hints,
    /// All wires of one back end.
    Solved(Backend),
    Inverses,
}

impl Prover {
    /// Checks the keys' sizes, encodings and subgroups.
    pub fn new(program: Arc<Program>, keys: &SetupKeys) -> Result<Self> {
        let verifier = Verifier::new(program.clone(), &keys.verifying)?;
        let groth =
            program
                .groth
                .as_ref()
                .zip(verifier.key.as_ref())
                .and_then(|(part, verifying)| {
                    let rows = Rows::new(program.circuit(), part, Backend::Groth16);
                    let key = ProvingKey::decode(
                        program.digest(),
                        part,
                        &rows,
                        verifying,
                        &keys.proving,
                    )?;
                    Some((rows, key))
                });
        Fault::unless(
            if program.needs_setup() {
                groth.is_some()
            } else {
                keys.proving.is_empty()
            },
            "the proving key is damaged, or for another function",
        )?;
        Ok(Self { verifier, groth })
    }

    /// None if the function fails on these readings. There is a blinding for each commitment.
    pub fn prove(
        &self,
        instance: &Instance,
        readings: &[Vec<i64>],
        blindings: &[Vec<Blinding>],
    ) -> Result<Option<Proof>> {
        let function = self.verifier.program.circuit().function();
        function.check_readings(&instance.period, readings)?;
        Fault::unless(
            instance.is_covered_by(function.shape(), &instance.commitments)
                && instance.is_covered_by(function.shape(), blindings),
            "each attribute needs one commitment and one blinding for each batch",
        )?;
        let Ok(outputs) = function.run(&instance.period, readings) else {
            return Ok(None);
        };
        let proof = self.assemble(instance, readings, blindings, outputs, &mut |_, _| {})?;
        Fault::unless(
            self.verifier.verify(&[(instance, &proof)]) == [true],
            "the proof does not verify: the readings do not open the commitments, or the keys do not belong together",
        )?;
        Ok(Some(proof))
    }

    /// Checks nothing. `at_stage` lets tests cheat.
    pub(crate) fn assemble(
        &self,
        instance: &Instance,
        readings: &[Vec<i64>],
        blindings: &[Vec<Blinding>],
        outputs: Vec<i64>,
        at_stage: &mut dyn FnMut(Stage, &mut [Scalar]),
    ) -> Result<Proof> {
        let program = &*self.verifier.program;
        let mut shared = hints(program, &instance.period, readings, &outputs);
        at_stage(Stage::Hints, &mut shared);
        define(program, &mut shared);
        let mut solve = |backend, rows: &Rows| {
            let mut values = Zeroizing::new(Vec::with_capacity(rows.wires));
            values.extend_from_slice(&shared);
            rows.solve(&mut values);
            at_stage(Stage::Solved(backend), &mut values);
            values
        };
        let reduce_all =
            |input: &Vec<Blinding>| input.iter().map(|blinding| *reduce(blinding)).collect();
        let blindings = Zeroizing::new(blindings.iter().map(reduce_all).collect::<Vec<Vec<_>>>());

        let (mut bytes, crossing_blinding) = (Vec::new(), random_scalar());
        if !program.crossing.is_empty() {
            commit(
                program.crossing.iter().map(|&wire| shared[wire]),
                *crossing_blinding,
            )
            .write(&mut bytes);
        }
        if let Some((part, (rows, key))) = program.groth.as_ref().zip(self.groth.as_ref()) {
            let blindings = Zeroizing::new(part.gather(&blindings, *crossing_blinding));
            bytes.extend(
                Synthesis {
                    part,
                    rows,
                    values: &solve(Backend::Groth16, rows),
                }
                .prove(key, &blindings)?,
            );
        }
        if let Some(sigma) = self.verifier.sigma() {
            let blindings = Zeroizing::new(sigma.part.gather(&blindings, *crossing_blinding));
            let transcript = self.verifier.transcript(instance, &outputs, &bytes);
            let mut committed =
                sigma.commit(transcript, solve(Backend::Sigma, sigma.rows), blindings);
            at_stage(Stage::Inverses, &mut committed.values);
            bytes.extend(committed.finish());
        }
        Ok(Proof { outputs, bytes })
    }
}

/// All wires that both back ends share, except for the defined ones.
pub(crate) fn hints(
    program: &Program,
    period: &Period,
    readings: &[Vec<i64>],
    outputs: &[i64],
) -> Zeroizing<Vec<Scalar>> {
    let wiring = Wiring::of(program.circuit());
    let mut values = Zeroizing::new(vec![Scalar::ZERO; wiring.end()]);
    for (value, &number) in values
        .iter_mut()
        .zip(Zeroizing::new(program.circuit().witness(period, readings, outputs)).iter())
    {
        *value = scalar(number);
    }
    for (input, readings) in readings.iter().enumerate() {
        for (tick, &reading) in readings
            .iter()
            .enumerate()
            .filter(|(tick, _)| period.present[input][*tick])
        {
            values[wiring.reading(input, tick)] = scalar(reading.into());
            values[wiring.total(input, tick % wiring.batch_ticks)] += scalar(reading.into());
        }
    }
    values
}

pub(crate) fn define(program: &Program, values: &mut [Scalar]) {
    for (_, constraint) in &program.circuit().system().constraints {
        if let Constraint::Define { left, right, wire } = constraint {
            values[*wire] = evaluate(left, values) * evaluate(right, values);
        }
    }
}

pub(crate) fn evaluate(sum: &Linear, values: &[Scalar]) -> Scalar {
    sum.terms()
        .iter()
        .map(|&(wire, coefficient)| values[wire] * scalar(coefficient))
        .sum()
}
