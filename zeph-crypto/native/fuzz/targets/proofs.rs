//! No change to a function's proof, its commitment or its keys is accepted, and none harms the
//! honest proof beside it.

#![no_main]

use std::sync::{Arc, LazyLock};

use libfuzzer_sys::{arbitrary, fuzz_target};
use zeph_proof::Backend::{Groth16, Sigma};
use zeph_proof::commitment::commit;
use zeph_proof::{Input, Instance, Period, Program, Proof, Prover, SetupKeys, Shape, Verifier};

#[derive(arbitrary::Arbitrary, Debug)]
enum Target {
    Proof,
    Commitment,
    VerifyingKey,
    ProvingKey,
}

#[derive(arbitrary::Arbitrary, Debug)]
enum Change {
    Xor {
        at: u16,
        bits: Vec<u8>,
    },
    /// Random bytes are rarely a point, but the honest elements are. All start at multiples of 16.
    Repeat {
        from: u8,
        to: u8,
    },
    Identity {
        at: u8,
    },
    Resize(u16),
}

struct Honest {
    program: Arc<Program>,
    keys: SetupKeys,
    verifier: Verifier,
    instance: Instance,
    proof: Proof,
}

static HONEST: LazyLock<Honest> = LazyLock::new(|| {
    let shape = Shape {
        source: "let s = x.map(v -> v * v).sum()  output o = max(s, 20)".into(),
        inputs: vec![Input {
            name: "x".into(),
            bounds: 0..=9,
        }],
        batch_ticks: 1,
        batches: 1,
    };
    let instance = Instance {
        context: Vec::new(),
        period: Period {
            local_seconds: vec![0],
            present: vec![vec![true]],
            ..Period::default()
        },
        commitments: vec![vec![commit(&[7], &[1; 64]).into()]],
    };
    let program = Arc::new(Program::compile(shape, 10_000, &[Groth16, Sigma]).unwrap());
    let keys = program.set_up().unwrap();
    let proof = prove(&Prover::new(program.clone(), &keys).unwrap(), &instance).unwrap();
    let verifier = Verifier::new(program.clone(), &keys.verifying).unwrap();
    Honest {
        program,
        keys,
        verifier,
        instance,
        proof,
    }
});

fn prove(prover: &Prover, instance: &Instance) -> Option<Proof> {
    prover.prove(instance, &[vec![7]], &[vec![[1; 64]]]).ok()?
}

/// Returns whether the bytes are as before.
fn apply(changes: Vec<Change>, bytes: &mut Vec<u8>) -> bool {
    let before = bytes.clone();
    for change in changes {
        let element = |at: u8| 16 * usize::from(at) % before.len();
        let (at, new): (_, Vec<_>) = match change {
            Change::Resize(length) => {
                bytes.resize(length.into(), 0);
                continue;
            }
            Change::Xor { at, bits } => {
                let at = usize::from(at) % before.len();
                (
                    at,
                    before[at..]
                        .iter()
                        .zip(bits)
                        .map(|(byte, bits)| byte ^ bits)
                        .collect(),
                )
            }
            Change::Repeat { from, to } => (
                element(to),
                before[element(from)..].iter().copied().take(48).collect(),
            ),
            Change::Identity { at } => (element(at), [&[0xc0][..], &[0; 47]].concat()),
        };
        bytes
            .iter_mut()
            .skip(at)
            .zip(new)
            .for_each(|(byte, new)| *byte = new);
    }
    *bytes == before
}

fuzz_target!(|input: (Target, Vec<Change>)| {
    let (honest, (target, changes)) = (&*HONEST, input);
    let (mut instance, mut proof, mut keys) = (
        honest.instance.clone(),
        honest.proof.clone(),
        honest.keys.clone(),
    );
    let same = apply(
        changes,
        match target {
            Target::Proof => &mut proof.bytes,
            Target::Commitment => &mut instance.commitments[0][0],
            Target::VerifyingKey => &mut keys.verifying,
            Target::ProvingKey => &mut keys.proving,
        },
    );
    let claims = [(&instance, &proof), (&honest.instance, &honest.proof)];
    match target {
        Target::Proof | Target::Commitment => {
            assert_eq!(honest.verifier.verify(&claims), [same, true])
        }
        Target::VerifyingKey => {
            let verifier = Verifier::new(honest.program.clone(), &keys.verifying);
            assert_eq!(
                verifier.is_ok_and(|verifier| verifier.verify(&claims[..1]) == [true]),
                same
            );
        }
        // A point that this witness multiplies by zero can change without harm.
        Target::ProvingKey => {
            if let Some(proof) = Prover::new(honest.program.clone(), &keys)
                .ok()
                .and_then(|prover| prove(&prover, &instance))
            {
                assert_eq!(honest.verifier.verify(&[(&instance, &proof)]), [true]);
            }
        }
    }
});
