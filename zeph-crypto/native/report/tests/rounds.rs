//! Honest rounds, against sums of plain numbers.

use zeph_report::group::{Point, Scalar, signed, sum_scalars};
use zeph_report::{
    Constraint, DeviceKey, Id, Ids, LightKeys, Linear, Roster, Statement, Submission, Variable,
    answer, open, verify,
};

const ROUND: &[u8] = b"round";

fn light() -> LightKeys {
    LightKeys::new(&[9; 32])
}

fn ids(count: u128) -> Vec<Id> {
    (0..count).map(u128::to_be_bytes).collect()
}

fn open_plain(value: i64, bounds: (i64, i64)) -> Option<i64> {
    let total = Point::mul_base(&signed(value));
    open(ROUND, &[], &total, &Scalar::ZERO, &Point::default(), bounds).unwrap()
}

#[test]
fn weights_apply_to_ciphertexts_shares_and_offsets() {
    let labels = [b"x".to_vec()];
    let shifted = Linear {
        terms: vec![(0, 1)],
        constant: 100,
    };
    let slot = Variable::Slot(labels[0].clone());
    let statement = Statement::new(vec![slot], vec![Constraint::Range(shifted, 1)]).unwrap();
    let (ids, weights, values) = (ids(4), [1, 3, 0, 250], [155, -100, 9, -2]);
    let keys = [0, 1, 2, 3].map(|device| DeviceKey::new(&[device; 32]));
    let commitments = keys.each_ref().map(DeviceKey::commitment);
    let reports = [0, 1, 2, 3].map(|i| {
        keys[i]
            .report(&statement, ROUND, &ids[i], &[values[i]])
            .unwrap()
    });
    let submissions = [0, 1, 2, 3].map(|i| Submission {
        context: &ids[i],
        commitment: &commitments[i],
        report: &reports[i],
        weight: weights[i],
    });

    let total = verify(&statement, ROUND, &submissions).sums[0];
    let offsets = sum_scalars((0..4).map(|i| (weights[i], light().offset(&ids[i], &keys[i]))));
    let open_with = |weights: [u32; 4]| {
        let shares = light().weighted_sum(&[0, 1, 2, 3].map(|i| (weights[i], &ids[i..=i])));
        let answer = answer(&shares, ROUND, &labels, 0);
        open(
            ROUND,
            &labels,
            &total,
            &offsets,
            &answer,
            (-100_000, 100_000),
        )
        .unwrap()
    };
    assert_eq!(open_with(weights), Some(155 - 300 - 500));
    assert_eq!(open_with([1; 4]), None);
}

#[test]
fn a_roster_leaves_out_exactly_its_dropouts() {
    let (light, ids) = (light(), ids(2000));
    let mut copy = Ids::zeroed(ids.len()).unwrap();
    copy.as_mut_slice().copy_from_slice(&ids);
    let roster = Roster::new(self::light(), copy);
    for dropped in [|_| false, |_| true, |i| i % 3 > 0, |i| i == 1999] as [fn(usize) -> bool; 4] {
        let (mut dropouts, mut expected) = ([0; 40], Scalar::ZERO);
        for (position, id) in ids.iter().enumerate() {
            if dropped(position) {
                dropouts[position / 64] |= 1 << (position % 64);
            } else {
                expected += *light.sum(&[*id]);
            }
        }
        assert_eq!(*roster.sum_without(&dropouts).unwrap(), expected);
        dropouts[2000 / 64] |= 1 << (2000 % 64);
        assert!(roster.sum_without(&dropouts).is_err());
    }
}

#[test]
fn a_total_opens_within_its_bounds_and_not_outside() {
    // Around the ends of the first table, and far enough to make it grow.
    for distance in [0, 1, 16_383, 16_384, 16_385, 65_536, 1_000_003, 1 << 29] {
        for value in [
            distance,
            -distance,
            i64::MAX - 1 - distance,
            i64::MIN + 1 + distance,
        ] {
            let (low, high) = (
                value.saturating_sub(distance),
                value.saturating_add(distance),
            );
            assert_eq!(open_plain(value, (low, high)), Some(value));
            assert_eq!(open_plain(value, (low, value)), Some(value));
            assert_eq!(open_plain(value, (value, high)), Some(value));
            assert_eq!(open_plain(value + 1, (low, value)), None);
            assert_eq!(open_plain(value - 1, (value, high)), None);
        }
    }
    for value in [i64::MIN, i64::MAX] {
        assert_eq!(open_plain(value, (value, value)), Some(value));
    }
}

#[test]
fn a_malformed_statement_is_refused() {
    let slot = |label| Variable::Slot(vec![label]);
    let range = |index, bytes| vec![Constraint::Range(Linear::variable(index), bytes)];
    let of_itself = Variable::Product(Linear::variable(0), Linear::variable(0));
    assert!(Statement::new(vec![slot(1), slot(2)], range(1, 8)).is_ok());
    assert!(Statement::new(vec![slot(1), slot(1)], range(1, 8)).is_err());
    assert!(Statement::new(vec![slot(1), slot(2)], range(2, 8)).is_err());
    assert!(Statement::new(vec![slot(1), slot(2)], range(1, 9)).is_err());
    assert!(Statement::new(vec![of_itself], Vec::new()).is_err());
}
