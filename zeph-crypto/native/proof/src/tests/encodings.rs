//! Damaged proofs, commitments and keys.

use super::*;
use crate::commitment::is_valid;
use crate::curve::Point;
use crate::{SetupKeys, Verifier};

fn mixed() -> Case {
    Case::new(
        "let s = x.map(v -> v * v).sum()  output o = s * s",
        0..=9,
        &[&[3]],
    )
}

/// On the curve, but outside the subgroup.
fn stray_point() -> [u8; 48] {
    let candidates = (1..)
        .map(|x| std::array::from_fn(|i| [0x80, 0, x][usize::from(i > 0) + usize::from(i == 47)]));
    candidates
        .into_iter()
        .find(|bytes| Point::from_compressed_unchecked(bytes).is_some().into())
        .unwrap()
}

/// The value is from `py_ecc`.
#[test]
fn a_commitment_is_the_same_in_every_release() {
    let commitment = commit(&[3, 0, -7, 2], &[1; 64]);
    assert_eq!(
        u64::from_be_bytes(commitment[..8].try_into().unwrap()),
        13159996892550058751
    );
    assert!(is_valid(&commitment));
    assert!(!is_valid(&stray_point()));
    assert!(!is_valid(&[0xff; 48]));
    assert!(!is_valid(&[&commitment[..], &[0]].concat()));
}

#[test]
fn every_element_of_a_proof_matters() {
    let case = mixed();
    let (prover, instance) = (case.prover(&[Sigma, Groth16]), case.instance());
    let honest = case.prove(&prover).unwrap();
    let changed = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut proof = honest.clone();
        change(&mut proof.bytes);
        accepts(&prover, &instance, &proof)
    };
    assert!(changed(&|_| {}));
    assert!(!changed(&|bytes| bytes.push(0)));
    assert!(!changed(&|bytes| bytes.truncate(bytes.len() - 1)));
    assert!(!changed(
        &|bytes| bytes[..48].copy_from_slice(&stray_point())
    ));
    // In a point's first byte, this bit is its sign.
    for at in (0..honest.bytes.len()).step_by(16) {
        assert!(!changed(&|bytes| bytes[at] ^= 0x20), "byte {at}");
    }
    // The same scalar, plus the group's order.
    assert!(!changed(&|bytes| {
        let (last, mut carry) = (bytes.len() - 32, 0);
        for (byte, order) in bytes[last..].iter_mut().zip(Scalar::char()) {
            carry = u16::from(*byte) + u16::from(order) + (carry >> 8);
            *byte = carry as u8;
        }
    }));
}

#[test]
fn keys_are_checked_and_belong_to_one_set_up() {
    let case = mixed();
    let program = Arc::new(case.program(&[Groth16]));
    let [keys, other] = [(); 2].map(|()| program.set_up().unwrap());
    let changes: [fn(&mut Vec<u8>); 5] = [
        |key| key[0] ^= 1,
        |key| key.push(0),
        |key| key.clear(),
        |key| key[32..80].copy_from_slice(&stray_point()),
        |key| key[32..80].copy_from_slice(&Point::default().to_compressed()),
    ];
    for change in changes {
        let (mut verifying, mut proving) = (keys.verifying.clone(), keys.proving.clone());
        change(&mut verifying);
        change(&mut proving);
        assert!(Verifier::new(program.clone(), &verifying).is_err());
        assert!(
            Prover::new(
                program.clone(),
                &SetupKeys {
                    proving,
                    ..keys.clone()
                }
            )
            .is_err()
        );
    }
    assert!(Verifier::new(Arc::new(case.program(&[Sigma])), &keys.verifying).is_err());
    let mismatched = Prover::new(
        program,
        &SetupKeys {
            proving: other.proving,
            ..keys
        },
    )
    .unwrap();
    assert!(
        mismatched
            .prove(&case.instance(), &case.readings, &case.blindings())
            .is_err()
    );
}
