//! Bulletproofs+ that each committed limb is a byte.

use std::sync::OnceLock;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::traits::Identity;
use getrandom::rand_core::CryptoRng;
use tari_bulletproofs_plus::commitment_opening::CommitmentOpening;
use tari_bulletproofs_plus::errors::ProofError;
use tari_bulletproofs_plus::generators::pedersen_gens::ExtensionDegree;
use tari_bulletproofs_plus::protocols::curve_point_protocol::CurvePointProtocol;
use tari_bulletproofs_plus::range_parameters::RangeParameters;
use tari_bulletproofs_plus::range_proof::{RangeProof, VerifyAction};
use tari_bulletproofs_plus::range_statement::RangeStatement;
use tari_bulletproofs_plus::range_witness::RangeWitness;
use tari_bulletproofs_plus::traits::Precomputable;
use tari_bulletproofs_plus::{PedersenGens, Transcript};
use zeph_core::Error;

use crate::group::{BLINDING_BASE, Point, Scalar};
use crate::secret_point::SecretPoint;

const LIMB_BITS: usize = 8;
/// The library copies its generators for each proof, so a proof must not have too many.
const LIMBS_PER_PROOF: usize = 32;

/// Generators for proofs of 1, 2, 4 and more limbs.
type Generators<P> = [OnceLock<RangeParameters<P>>; LIMBS_PER_PROOF.ilog2() as usize + 1];

/// One decoded proof, with what it is about.
pub(crate) struct Claim {
    transcript: Transcript,
    limbs: Vec<Point>,
    proof: RangeProof<Point>,
}

/// The bytes that the proofs for so many limbs take.
pub(crate) fn length(limbs: usize) -> usize {
    let starts = (0..limbs).step_by(LIMBS_PER_PROOF);
    starts
        .map(|start| proof_length((limbs - start).min(LIMBS_PER_PROOF)))
        .sum()
}

fn proof_length(limbs: usize) -> usize {
    let rounds = (limbs.next_power_of_two() * LIMB_BITS).ilog2() as usize;
    1 + 32 * (6 + 2 * rounds)
}

pub(crate) fn prove(
    transcript: &Transcript,
    limbs: &[Point],
    values: &[u8],
    blindings: &[Scalar],
    random: &mut impl CryptoRng,
) -> Result<Vec<u8>, Error> {
    static GENERATORS: Generators<SecretPoint> = [const { OnceLock::new() }; _];
    let mut prove = |index: usize, limbs: &[Point]| {
        let statement = statement(&GENERATORS, limbs)?;
        let opening = |i| {
            let value = values.get(i).map_or(0, |&value: &u8| value.into());
            CommitmentOpening::new(value, vec![*blindings.get(i).unwrap_or(&Scalar::ZERO)])
        };
        let padded = (index * LIMBS_PER_PROOF..).take(statement.commitments.len());
        let witness = RangeWitness::init(padded.map(opening).collect())?;
        RangeProof::prove_with_rng(&mut fork(transcript, index), &statement, &witness, random)
    };
    let mut bytes = Vec::new();
    for (index, limbs) in limbs.chunks(LIMBS_PER_PROOF).enumerate() {
        let proof = prove(index, limbs).map_err(|_| Error("a range could not be proved"))?;
        bytes.extend(proof.to_bytes());
    }
    Ok(bytes)
}

pub(crate) fn decode(
    transcript: &Transcript,
    limbs: &[Point],
    mut bytes: &[u8],
) -> Option<Vec<Claim>> {
    let claims = limbs
        .chunks(LIMBS_PER_PROOF)
        .enumerate()
        .map(|(index, limbs)| {
            let proof =
                RangeProof::from_bytes(bytes.split_off(..proof_length(limbs.len()))?).ok()?;
            Some(Claim {
                transcript: fork(transcript, index),
                limbs: limbs.to_vec(),
                proof,
            })
        });
    claims.collect()
}

/// Whether all of the claims hold, which must be about equally many limbs.
pub(crate) fn hold(claims: &[&Claim]) -> bool {
    static GENERATORS: Generators<Point> = [const { OnceLock::new() }; _];
    let mut transcripts: Vec<_> = claims
        .iter()
        .map(|claim| claim.transcript.clone())
        .collect();
    let proofs: Vec<_> = claims.iter().map(|claim| claim.proof.clone()).collect();
    let statements = claims
        .iter()
        .map(|claim| statement(&GENERATORS, &claim.limbs));
    statements
        .collect::<Result<Vec<_>, _>>()
        .is_ok_and(|statements| {
            let action = VerifyAction::VerifyOnly;
            RangeProof::verify_batch(&mut transcripts, &statements, &proofs, action).is_ok()
        })
}

fn fork(transcript: &Transcript, index: usize) -> Transcript {
    let mut fork = transcript.clone();
    fork.append_u64(b"range proof", index as u64);
    fork
}

/// Pads the limbs to a power of two, with unblinded commitments to zero.
fn statement<P>(
    generators: &Generators<P>,
    limbs: &[Point],
) -> Result<RangeStatement<P>, ProofError>
where
    P: CurvePointProtocol + Precomputable + From<Point>,
{
    let count = limbs.len().next_power_of_two();
    let generators = generators[count.ilog2() as usize].get_or_init(|| {
        let (value, blinding) = (P::from(RISTRETTO_BASEPOINT_POINT), P::from(*BLINDING_BASE));
        let pedersen = PedersenGens {
            h_base_compressed: value.compress(),
            h_base: value,
            g_base_compressed_vec: vec![blinding.compress()],
            g_base_vec: vec![blinding],
            extension_degree: ExtensionDegree::DefaultPedersen,
        };
        RangeParameters::init(LIMB_BITS, count, pedersen).expect("both sizes are powers of two")
    });
    let mut commitments: Vec<_> = limbs.iter().map(|&limb| P::from(limb)).collect();
    commitments.resize(count, Point::identity().into());
    RangeStatement::init(generators.clone(), commitments, vec![None; count], None)
}
