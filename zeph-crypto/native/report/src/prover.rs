//! Proves a report: one sigma protocol for the ciphertexts and constraints, then the limbs' ranges.
//! Whatever touches a secret runs in constant time.

use curve25519_dalek::traits::{MultiscalarMul, VartimeMultiscalarMul};
use getrandom::rand_core::CryptoRng;
use zeph_core::Error;
use zeroize::Zeroizing;

use crate::group::{BLINDING_BASE, KEY_BASE, Point, Scalar, commit, encode, powers, variable_base};
use crate::range;
use crate::report::{Announcements, Challenges, VERSION};
use crate::statement::{Constraint, Statement};
use crate::witness::Witness;

pub(crate) struct Prover<'a> {
    pub statement: &'a Statement,
    pub mask_bases: &'a [Point],
    pub key: &'a Scalar,
    pub witness: &'a Witness,
}

impl Prover<'_> {
    pub fn prove(
        &self,
        mut challenges: Challenges,
        ciphertexts: &[Point],
    ) -> Result<Vec<u8>, Error> {
        let Self {
            statement, witness, ..
        } = self;
        let random = &mut challenges.randomness(self.key, &witness.variables);
        let limb_blindings = draw(statement.limbs, random);
        // Each variable has a nonce of its own: a shared one would reveal their differences.
        let nonces = draw(statement.variables.len(), random);
        let singles = Zeroizing::new([(); 5].map(|()| Scalar::random(random)));
        let [
            blinding,
            blinding_nonce,
            key_nonce,
            constant_blinding,
            linear_blinding,
        ] = &*singles;

        let limbs = witness.limbs.iter().zip(limb_blindings.iter());
        let limbs: Vec<_> = limbs.map(|(&limb, r)| commit(&limb.into(), r)).collect();
        let variables = commit_all(&witness.variables, blinding);
        let commitments = encode_all(ciphertexts.iter().chain(&limbs).chain([&variables]));
        let fold = challenges.fold(&commitments);

        let factors: Vec<_> = powers(fold).take(self.mask_bases.len()).collect();
        let folded_base = Point::vartime_multiscalar_mul(factors, self.mask_bases);
        let terms = self.constraint_terms(&nonces, fold);
        let announcements: Announcements = [
            commit_all(&nonces, blinding_nonce),
            key_nonce * *KEY_BASE,
            Point::mul_base(&statement.fold_slots(&nonces, fold)) + key_nonce * folded_base,
            commit(&terms[0], constant_blinding),
            commit(&terms[1], linear_blinding),
        ];
        let announcements = encode_all(&announcements);
        let e = challenges.challenge(&announcements);

        let folded_blindings = statement
            .limb_factors(fold)
            .into_iter()
            .zip(limb_blindings.iter());
        let square_blinding: Scalar = folded_blindings.map(|(factor, r)| factor * r).sum();
        let other_responses = [
            blinding_nonce + e * blinding,
            key_nonce + e * self.key,
            constant_blinding + e * (linear_blinding + e * square_blinding),
        ];
        let responses = nonces.iter().zip(witness.variables.iter());
        let responses = responses
            .map(|(nonce, value)| nonce + e * value)
            .chain(other_responses);
        let responses: Vec<_> = responses.flat_map(|response| response.to_bytes()).collect();

        let transcript = challenges.for_ranges(&responses);
        let ranges = range::prove(&transcript, &limbs, &witness.limbs, &limb_blindings, random)?;
        Ok([vec![VERSION], commitments, announcements, responses, ranges].concat())
    }

    /// The verifier folds the constraints over the responses, which gives a quadratic in the
    /// challenge. These are its constant and linear coefficients.
    fn constraint_terms(&self, nonces: &[Scalar], fold: Scalar) -> Zeroizing<[Scalar; 2]> {
        let mut terms = Zeroizing::new([Scalar::ZERO; 2]);
        for (constraint, power) in self.statement.constraints.iter().zip(powers(fold)) {
            match constraint {
                Constraint::Product(x, y, z) => {
                    let [x0, y0, z0] = [x, y, z].map(|part| part.at(nonces, &Scalar::ZERO));
                    let [x1, y1] =
                        [x, y].map(|part| part.at(&self.witness.variables, &Scalar::ONE));
                    terms[0] += power * x0 * y0;
                    terms[1] += power * (x0 * y1 + x1 * y0 - z0);
                }
                Constraint::Range(x, _) => terms[1] += power * x.at(nonces, &Scalar::ZERO),
            }
        }
        terms
    }
}

fn draw(count: usize, random: &mut impl CryptoRng) -> Zeroizing<Vec<Scalar>> {
    Zeroizing::new((0..count).map(|_| Scalar::random(random)).collect())
}

fn commit_all(values: &[Scalar], blinding: &Scalar) -> Point {
    let bases = (0..values.len())
        .map(variable_base)
        .chain([&*BLINDING_BASE]);
    Point::multiscalar_mul(values.iter().chain([blinding]), bases)
}

fn encode_all<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<u8> {
    points.into_iter().flat_map(encode).collect()
}
