//! Verifies reports in batches, and adds up the valid ones.

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::traits::{Identity, IsIdentity, VartimeMultiscalarMul};
use zeph_core::isolate::passing;

use crate::group::{
    self, BLINDING_BASE, KEY_BASE, Point, Scalar, powers, sum_points, variable_base,
};
use crate::range;
use crate::report::{Challenges, Report};
use crate::statement::{Constraint, Statement};

/// Larger batches save little, and lose more to one bad report.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub context: &'a [u8],
    pub commitment: &'a [u8],
    pub report: &'a [u8],
    /// How often the report counts in the sums.
    pub weight: u32,
}

pub struct Verdict {
    /// For each submission.
    pub valid: Vec<bool>,
    /// For each slot, over the valid reports.
    pub sums: Vec<Point>,
}

pub fn verify(statement: &Statement, round: &[u8], submissions: &[Submission]) -> Verdict {
    let mut bases = vec![RISTRETTO_BASEPOINT_POINT, *BLINDING_BASE, *KEY_BASE];
    bases.extend((0..statement.variables.len()).map(variable_base));
    bases.extend(statement.mask_bases(round));
    let mut verdict = Verdict {
        valid: vec![false; submissions.len()],
        sums: vec![Point::identity(); statement.slots.len()],
    };
    for (batch, valid) in submissions
        .chunks(BATCH)
        .zip(verdict.valid.chunks_mut(BATCH))
    {
        let decode =
            |(position, submission)| Candidate::new(statement, round, position, submission);
        let candidates: Vec<_> = batch.iter().enumerate().filter_map(decode).collect();
        let candidates: Vec<_> = candidates.iter().collect();
        let proven = passing(&candidates, &|group| equations_hold(&bases, group));
        let proven = passing(&proven, &ranges_hold);
        for (slot, sum) in verdict.sums.iter_mut().enumerate() {
            let term = |c: &&Candidate| (batch[c.position].weight, c.report.ciphertexts[slot]);
            *sum += sum_points(proven.iter().map(term));
        }
        for candidate in proven {
            valid[candidate.position] = true;
        }
    }
    verdict
}

/// A report with its four equations, each under a secret random weight, as one sum that must be
/// the identity. Without the weights, errors could cancel within a report or between two.
struct Candidate {
    position: usize,
    report: Report,
    key_commitment: Point,
    /// The factors of the bases that all reports share.
    shared: Vec<Scalar>,
    /// The factors of [`Self::points`].
    own: Vec<Scalar>,
}

impl Candidate {
    fn new(
        statement: &Statement,
        round: &[u8],
        position: usize,
        submission: &Submission,
    ) -> Option<Self> {
        let key_commitment = group::point(submission.commitment)?;
        let challenges =
            Challenges::new(statement, round, submission.context, submission.commitment);
        let report = Report::decode(statement, challenges, submission.report)?;
        let (fold, e, responses) = (report.fold, report.challenge, &report.variable_responses);
        let [blinding_response, key_response, constraint_response] = report.other_responses;
        let [opening, key, link, constraints] = random_weights();
        let slot_factors: Vec<_> = powers(fold).take(statement.slots.len()).collect();

        let mut shared = vec![
            link * statement.fold_slots(responses, fold)
                + constraints * fold_constraints(statement, &report),
            opening * blinding_response + constraints * constraint_response,
            key * key_response,
        ];
        shared.extend(scaled(responses, opening));
        shared.extend(scaled(&slot_factors, link * key_response));

        let mut own = vec![
            opening * e,
            key * e,
            opening,
            key,
            link,
            constraints,
            constraints * e,
        ];
        own.extend(scaled(&slot_factors, link * e));
        own.extend(scaled(&statement.limb_factors(fold), constraints * e * e));
        Some(Self {
            position,
            report,
            key_commitment,
            shared,
            own,
        })
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        let report = &self.report;
        let commitments = [&report.variables, &self.key_commitment].into_iter();
        commitments
            .chain(&report.announcements)
            .chain(&report.ciphertexts)
            .chain(&report.limbs)
    }
}

/// A quadratic in the challenge. If the constraints hold, its top coefficient is the limbs' fold.
fn fold_constraints(statement: &Statement, report: &Report) -> Scalar {
    let (e, responses) = (&report.challenge, &report.variable_responses);
    let terms = statement
        .constraints
        .iter()
        .map(|constraint| match constraint {
            Constraint::Product(x, y, z) => {
                x.at(responses, e) * y.at(responses, e) - e * z.at(responses, e)
            }
            Constraint::Range(x, _) => e * x.at(responses, e),
        });
    terms
        .zip(powers(report.fold))
        .map(|(term, power)| term * power)
        .sum()
}

fn scaled(scalars: &[Scalar], factor: Scalar) -> impl Iterator<Item = Scalar> {
    scalars.iter().map(move |scalar| scalar * factor)
}

fn random_weights() -> [Scalar; 4] {
    let mut bytes = [[0; 16]; 4];
    getrandom::fill(bytes.as_flattened_mut()).expect("the system has no randomness");
    bytes.map(|weight| u128::from_le_bytes(weight).into())
}

fn equations_hold(bases: &[Point], group: &[&Candidate]) -> bool {
    let mut scalars = vec![Scalar::ZERO; bases.len()];
    let mut points: Vec<_> = bases.iter().collect();
    for candidate in group {
        for (sum, factor) in scalars.iter_mut().zip(&candidate.shared) {
            *sum -= factor;
        }
        scalars.extend(&candidate.own);
        points.extend(candidate.points());
    }
    Point::vartime_multiscalar_mul(scalars, points).is_identity()
}

fn ranges_hold(group: &[&Candidate]) -> bool {
    (0..group[0].report.ranges.len()).all(|index| {
        let claims: Vec<_> = group.iter().map(|c| &c.report.ranges[index]).collect();
        range::hold(&claims)
    })
}
