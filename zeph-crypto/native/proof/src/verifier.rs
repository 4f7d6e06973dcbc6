//! Verifies proofs in batches, and isolates the bad ones.

use std::sync::Arc;

use ff::Field;
use group::{Curve, Group};
use sha2::{Digest as _, Sha256};
use zeph_core::isolate::passing;
use zeph_language::{Fault, Result};

use crate::curve::{Point, Projective, Scalar, scalar};
use crate::encoding::{Element, Reader};
use crate::instance::{Instance, Proof};
use crate::keys::VerifyingKey;
use crate::part::Part;
use crate::plan::Backend;
use crate::program::{Digest, Program};
use crate::rows::Rows;
use crate::sigma::Sigma;
use crate::transcript::Transcript;
use crate::{groth, sigma};

/// Larger batches save little, and lose more to one bad proof.
const BATCH: usize = 64;

pub struct Verifier {
    pub(crate) program: Arc<Program>,
    pub(crate) key: Option<VerifyingKey>,
    key_digest: Digest,
    sigma_rows: Option<Rows>,
}

/// A proof that is well formed, with the equations that remain to be checked.
struct Candidate {
    position: usize,
    groth: Option<groth::Equation>,
    sigma: Option<sigma::Equation>,
}

impl Verifier {
    /// Checks the key's size, encodings and subgroups.
    pub fn new(program: Arc<Program>, verifying_key: &[u8]) -> Result<Self> {
        let key = program
            .groth
            .as_ref()
            .and_then(|part| VerifyingKey::decode(program.digest(), part, verifying_key));
        Fault::unless(
            if program.needs_setup() {
                key.is_some()
            } else {
                verifying_key.is_empty()
            },
            "the verifying key is damaged, or for another function",
        )?;
        let sigma_rows = program
            .sigma
            .as_ref()
            .map(|part| Rows::new(program.circuit(), part, Backend::Sigma));
        Ok(Self {
            program,
            key,
            key_digest: Sha256::digest(verifying_key).into(),
            sigma_rows,
        })
    }

    /// For each claim, whether it is valid. Takes any instance, outputs and bytes.
    pub fn verify(&self, claims: &[(&Instance, &Proof)]) -> Vec<bool> {
        let mut valid = vec![false; claims.len()];
        for (batch, valid) in claims.chunks(BATCH).zip(valid.chunks_mut(BATCH)) {
            let read = |(position, &(instance, proof))| self.read(position, instance, proof);
            let candidates: Vec<_> = batch.iter().enumerate().filter_map(read).collect();
            let mut passed: Vec<_> = candidates.iter().collect();
            if self.sigma_rows.is_some() {
                passed = passing(&passed, &|group| {
                    sigma::Equation::all_hold(group.iter().flat_map(|each| &each.sigma))
                });
            }
            if let Some(key) = &self.key {
                passed = passing(&passed, &|group| {
                    groth::Equation::all_hold(
                        key,
                        &group
                            .iter()
                            .flat_map(|each| &each.groth)
                            .collect::<Vec<_>>(),
                    )
                });
            }
            passed
                .iter()
                .for_each(|candidate| valid[candidate.position] = true);
        }
        valid
    }

    fn read(&self, position: usize, instance: &Instance, proof: &Proof) -> Option<Candidate> {
        let program = &*self.program;
        let mut reader = Reader::exactly(&proof.bytes, program.sizes().proof_bytes())?;
        let public = program
            .circuit()
            .public_wires(&instance.period, &proof.outputs)
            .ok()?;
        let public: Vec<_> = public
            .into_iter()
            .map(|value| {
                if value == 0 {
                    Scalar::ZERO
                } else {
                    scalar(value)
                }
            })
            .collect();
        if !instance.is_covered_by(program.shape(), &instance.commitments) {
            return None;
        }
        let decode = |input: &Vec<Vec<u8>>| {
            input
                .iter()
                .map(|bytes| Point::decode(bytes).map(Projective::from))
                .collect()
        };
        let batches: Vec<Vec<_>> = instance
            .commitments
            .iter()
            .map(decode)
            .collect::<Option<_>>()?;
        let crossing = if program.crossing.is_empty() {
            Projective::identity()
        } else {
            reader.one::<Point>()?.into()
        };
        let opened = |part: &Part| {
            part.gather(&batches, crossing)
                .iter()
                .map(Curve::to_affine)
                .collect()
        };

        let mut candidate = Candidate {
            position,
            groth: None,
            sigma: None,
        };
        if let Some(part) = &program.groth {
            candidate.groth = Some(groth::Equation::new(
                part,
                &public,
                opened(part),
                &mut reader,
            )?);
        }
        if let Some(sigma) = self.sigma() {
            let transcript = self.transcript(instance, &proof.outputs, reader.recent());
            candidate.sigma =
                Some(sigma.equation(transcript, &public, opened(sigma.part), &mut reader)?);
        }
        reader.is_done().then_some(candidate)
    }

    pub(crate) fn sigma(&self) -> Option<Sigma<'_>> {
        Some(Sigma {
            part: self.program.sigma.as_ref()?,
            rows: self.sigma_rows.as_ref()?,
        })
    }

    pub(crate) fn transcript(
        &self,
        instance: &Instance,
        outputs: &[i64],
        before: &[u8],
    ) -> Transcript {
        Transcript::new(
            self.program.digest(),
            &self.key_digest,
            instance,
            outputs,
            before,
        )
    }
}
