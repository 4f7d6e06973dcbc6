//! Tests with provers that skip their own checks, which only this crate can build.

use crate::group::{self, Point, Scalar, signed};
use crate::prover::Prover;
use crate::report::Challenges;
use crate::witness::Witness;
use crate::{Constraint, DeviceKey, Linear, Statement, Submission, Variable, verify};

const ROUND: &[u8] = b"round";
const CONTEXT: &[u8] = b"context";
/// A value, its square, two buckets, a slot that nothing constrains, and the value's hidden cube.
const HONEST: [i64; 6] = [7, 49, 1, 0, -9, 343];
const SLOTS: usize = 5;

/// The value is in `0..=most`, and one bucket is hot.
fn statement(most: i64) -> Statement {
    let [value, square, cold, hot] = [0, 1, 2, 3].map(Linear::variable);
    let linear = |terms: &[_], constant| Linear {
        terms: terms.to_vec(),
        constant,
    };
    let mut variables: Vec<_> = (0..SLOTS as u8)
        .map(|label| Variable::Slot(vec![label]))
        .collect();
    variables.push(Variable::Product(value.clone(), square.clone()));
    let constraints = vec![
        Constraint::Range(value.clone(), 1),
        Constraint::Range(linear(&[(0, -1)], most), 1),
        Constraint::Product(value.clone(), value, square),
        Constraint::Product(cold.clone(), cold.clone(), cold),
        Constraint::Product(hot.clone(), hot.clone(), hot),
        Constraint::Product(linear(&[(2, 1), (3, 1)], 0), linear(&[], 1), linear(&[], 1)),
    ];
    Statement::new(variables, constraints).unwrap()
}

fn registered() -> DeviceKey {
    DeviceKey::new(&[1; 32])
}

/// Everything that a prover can choose.
struct Forgery {
    witness: Witness,
    ciphertexts: Vec<Point>,
    key: DeviceKey,
    mask_round: &'static [u8],
    challenges: Challenges,
}

impl Forgery {
    fn of(variables: [i64; 6]) -> Self {
        let (statement, key) = (statement(100), registered());
        Self {
            witness: Witness::of_variables(&statement, variables.map(signed).to_vec().into()),
            ciphertexts: key.encrypt(&statement.mask_bases(ROUND), &variables[..SLOTS]),
            challenges: Challenges::new(&statement, ROUND, CONTEXT, &key.commitment()),
            mask_round: ROUND,
            key,
        }
    }

    fn prove(self) -> Vec<u8> {
        let statement = &statement(100);
        let mask_bases = &statement.mask_bases(self.mask_round);
        let prover = Prover {
            statement,
            mask_bases,
            key: &self.key.0,
            witness: &self.witness,
        };
        prover.prove(self.challenges, &self.ciphertexts).unwrap()
    }
}

fn forge(change: impl FnOnce(&mut Forgery)) -> Vec<u8> {
    let mut forgery = Forgery::of(HONEST);
    change(&mut forgery);
    forgery.prove()
}

/// Puts the bad reports between honest ones, which alone must count.
#[track_caller]
fn assert_isolated(bad: &[Vec<u8>]) {
    let (honest, commitment) = (forge(|_| {}), registered().commitment());
    let reports = [&honest].into_iter().chain(bad).chain([&honest]);
    let submissions: Vec<_> = reports
        .map(|report| Submission {
            context: CONTEXT,
            commitment: &commitment,
            report,
            weight: 1,
        })
        .collect();
    let verdict = verify(&statement(100), ROUND, &submissions);
    let valid: Vec<_> = (0..submissions.len())
        .filter(|&i| verdict.valid[i])
        .collect();
    assert_eq!(valid, [0, bad.len() + 1]);
    let twice: Vec<_> = Forgery::of(HONEST)
        .ciphertexts
        .iter()
        .map(|c| c + c)
        .collect();
    assert_eq!(verdict.sums, twice);
}

#[test]
fn values_that_break_a_constraint() {
    let broken = [
        [101, 10_201, 1, 0, 0, 1_030_301],
        [-1, 1, 1, 0, 0, -1],
        [256, 65_536, 1, 0, 0, 1 << 24],
        [7, 48, 1, 0, 0, 336],
        [7, 49, 1, 1, 0, 343],
        [7, 49, 0, 0, 0, 343],
        [7, 49, 2, -1, 0, 343],
        [7, 49, 1, 0, 0, 344],
        // The errors of the square and of the cube add up to zero.
        [7, 48, 1, 0, 0, 337],
    ];
    assert!(
        broken
            .iter()
            .all(|&variables| !Forgery::of(variables).witness.satisfies)
    );
    assert_isolated(&broken.map(|variables| Forgery::of(variables).prove()));
}

#[test]
fn ciphertexts_that_differ_from_the_proven_values() {
    let one = Point::mul_base(&Scalar::ONE);
    assert_isolated(&[
        forge(|f| f.ciphertexts[0] += one),
        forge(|f| f.ciphertexts[4] += *group::BLINDING_BASE),
        forge(|f| f.ciphertexts[4] += group::mask_base(ROUND, &[4])),
        forge(|f| {
            f.ciphertexts[2] += one;
            f.ciphertexts[3] -= one;
        }),
    ]);
}

#[test]
fn another_key_or_round_for_the_masks() {
    let encrypt = |f: &mut Forgery| {
        f.ciphertexts = f
            .key
            .encrypt(&statement(100).mask_bases(f.mask_round), &HONEST[..SLOTS]);
    };
    assert_isolated(&[
        forge(|f| {
            f.key = DeviceKey::new(&[2; 32]);
            encrypt(f);
        }),
        forge(|f| {
            f.mask_round = b"later";
            encrypt(f);
        }),
    ]);
}

#[test]
fn a_proof_that_is_bound_to_something_else() {
    let (own, other) = (
        registered().commitment(),
        DeviceKey::new(&[2; 32]).commitment(),
    );
    let bindings = [
        Challenges::new(&statement(101), ROUND, CONTEXT, &own),
        Challenges::new(&statement(100), b"later", CONTEXT, &own),
        Challenges::new(&statement(100), ROUND, b"other", &own),
        Challenges::new(&statement(100), ROUND, CONTEXT, &other),
    ];
    assert_isolated(&bindings.map(|challenges| forge(|f| f.challenges = challenges)));
}

/// Shifts the responses for the two blindings, which meet the same base in the batch.
#[test]
fn errors_that_would_cancel_in_a_batch() {
    // Without ranges, whose proofs would notice a changed response.
    let plain = Statement::new(statement(100).variables[..SLOTS].to_vec(), Vec::new()).unwrap();
    let key = registered();
    let honest = key
        .report(&plain, ROUND, CONTEXT, &HONEST[..SLOTS])
        .unwrap();
    let reports = [[1, 0], [-1, 0], [1, -1], [0, 0]].map(|shifts| {
        let mut report = honest.clone();
        for (at, shift) in [honest.len() - 96, honest.len() - 32]
            .into_iter()
            .zip(shifts)
        {
            let response = &mut report[at..at + 32];
            response.copy_from_slice((group::scalar(response).unwrap() + signed(shift)).as_bytes());
        }
        report
    });
    let commitment = &key.commitment();
    let batch = reports.each_ref().map(|report| Submission {
        context: CONTEXT,
        commitment,
        report,
        weight: 1,
    });
    assert_eq!(
        verify(&plain, ROUND, &batch).valid,
        [false, false, false, true]
    );
}

#[test]
fn every_byte_matters() {
    let honest = forge(|_| {});
    let mut changed: Vec<_> = (0..honest.len())
        .map(|at| {
            let mut report = honest.clone();
            report[at] ^= 1 << (at % 8);
            report
        })
        .collect();
    changed.extend((0..honest.len()).map(|length| honest[..length].to_vec()));
    changed.extend([1, 32, 64].map(|extra| [honest.clone(), vec![0; extra]].concat()));
    assert_isolated(&changed);
}

#[test]
fn the_range_proof_of_another_report() {
    let (mut report, other) = (forge(|_| {}), forge(|_| {}));
    let start = report.len() - crate::range::length(2);
    report[start..].copy_from_slice(&other[start..]);
    assert_isolated(&[report]);
}

/// With one nonce for two variables, or in two reports, responses would differ by the challenge
/// times the difference of the values.
#[test]
fn no_nonce_is_used_twice() {
    let statement = statement(100);
    let mut nonces = std::collections::HashSet::new();
    for _ in 0..2 {
        let challenges = Forgery::of(HONEST).challenges;
        let report = crate::report::Report::decode(&statement, challenges, &forge(|_| {})).unwrap();
        let secrets = HONEST.map(signed).into_iter().chain([*registered().0]);
        let responses = report
            .variable_responses
            .iter()
            .chain([&report.other_responses[1]]);
        for (response, secret) in responses.zip(secrets) {
            assert!(nonces.insert((response - report.challenge * secret).to_bytes()));
        }
    }
}
