//! A report's layout, and the challenges that follow from its bytes.

use getrandom::SysRng;
use getrandom::rand_core::{CryptoRng, UnwrapErr};
use tari_bulletproofs_plus::Transcript;

use crate::group::{self, Encoded, Point, Scalar};
use crate::range;
use crate::statement::Statement;

pub(crate) const VERSION: u8 = 1;
const ELEMENT: usize = size_of::<Encoded>();

/// The prover's message between the two challenges: one point for each equation, and two for the
/// constraints, whose equation is quadratic.
pub(crate) type Announcements = [Point; 5];

/// A decoded report, of which nothing is verified yet.
pub(crate) struct Report {
    pub ciphertexts: Vec<Point>,
    pub limbs: Vec<Point>,
    /// The commitment to all variables.
    pub variables: Point,
    pub fold: Scalar,
    pub announcements: Announcements,
    pub challenge: Scalar,
    pub variable_responses: Vec<Scalar>,
    /// For the blinding of `variables`, for the key, and for the blinding of the constraints.
    pub other_responses: [Scalar; 3],
    pub ranges: Vec<range::Claim>,
}

impl Report {
    /// Takes only the one length that the statement implies, and only canonical encodings.
    pub fn decode(statement: &Statement, mut challenges: Challenges, bytes: &[u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix(&[VERSION])?;
        let committed = statement.slots.len() + statement.limbs + 1;
        let (commitments, bytes) = bytes.split_at_checked(committed * ELEMENT)?;
        let (announcements, bytes) = bytes.split_at_checked(5 * ELEMENT)?;
        let (responses, bytes) =
            bytes.split_at_checked((statement.variables.len() + 3) * ELEMENT)?;
        if bytes.len() != range::length(statement.limbs) {
            return None;
        }
        let mut ciphertexts = each(commitments, group::point)?;
        let variables = ciphertexts.pop()?;
        let limbs = ciphertexts.split_off(statement.slots.len());
        let mut variable_responses = each(responses, group::scalar)?;
        let other_responses = variable_responses.split_off(statement.variables.len());
        let fold = challenges.fold(commitments);
        let challenge = challenges.challenge(announcements);
        Some(Self {
            ranges: range::decode(&challenges.for_ranges(responses), &limbs, bytes)?,
            ciphertexts,
            limbs,
            variables,
            fold,
            announcements: each(announcements, group::point)?.try_into().ok()?,
            challenge,
            variable_responses,
            other_responses: other_responses.try_into().ok()?,
        })
    }
}

fn each<T>(bytes: &[u8], decode: fn(&[u8]) -> Option<T>) -> Option<Vec<T>> {
    bytes.chunks(ELEMENT).map(decode).collect()
}

/// The Fiat-Shamir transcript, whose steps prover and verifier take in the order of the methods.
pub(crate) struct Challenges(Transcript);

impl Challenges {
    pub fn new(statement: &Statement, round: &[u8], context: &[u8], key_commitment: &[u8]) -> Self {
        let mut transcript = statement.transcript.clone();
        transcript.append_message(b"round", round);
        transcript.append_message(b"context", context);
        transcript.append_message(b"key", key_commitment);
        Self(transcript)
    }

    /// The prover's randomness. It takes in the secrets too, so that nonces do not repeat with other
    /// values even if the system's randomness does, as in a cloned machine.
    pub fn randomness(&self, key: &Scalar, variables: &[Scalar]) -> impl CryptoRng + use<> {
        let secrets = variables.iter().chain([key]);
        let keyed = secrets.fold(self.0.build_rng(), |builder, secret| {
            builder.rekey_with_witness_bytes(b"secret", secret.as_bytes())
        });
        keyed.finalize(&mut UnwrapErr(SysRng))
    }

    /// The number whose powers fold all slots into one, and all constraints into one.
    pub fn fold(&mut self, commitments: &[u8]) -> Scalar {
        self.0.append_message(b"commitments", commitments);
        self.draw(b"fold")
    }

    pub fn challenge(&mut self, announcements: &[u8]) -> Scalar {
        self.0.append_message(b"announcements", announcements);
        self.draw(b"challenge")
    }

    pub fn for_ranges(mut self, responses: &[u8]) -> Transcript {
        self.0.append_message(b"responses", responses);
        self.0
    }

    fn draw(&mut self, label: &'static [u8]) -> Scalar {
        let mut wide = [0; 64];
        self.0.challenge_bytes(label, &mut wide);
        Scalar::from_bytes_mod_order_wide(&wide)
    }
}
