//! The one transcript from which all challenges of a proof come.

use crate::curve::Scalar;
use crate::instance::Instance;
use crate::program::Digest;

#[derive(Clone)]
pub(crate) struct Transcript(tari_merlin::Transcript);

impl Transcript {
    /// `before` is the proof so far: the crossing commitment and Groth16's part.
    pub fn new(
        program: &Digest,
        key: &Digest,
        instance: &Instance,
        outputs: &[i64],
        before: &[u8],
    ) -> Self {
        let numbers = |numbers: &[i64]| {
            numbers
                .iter()
                .flat_map(|number| number.to_be_bytes())
                .collect::<Vec<_>>()
        };
        let mut transcript = tari_merlin::Transcript::new(b"zeph/v2/function-proof");
        transcript.append_message(b"context", &instance.context);
        transcript.append_message(b"program", program);
        transcript.append_message(b"key", key);
        for values in instance.period.parameters.values() {
            transcript.append_message(b"parameter", &numbers(values));
        }
        transcript.append_message(b"times", &numbers(&instance.period.local_seconds));
        for present in &instance.period.present {
            transcript.append_message(
                b"present",
                &present.iter().map(|&tick| tick.into()).collect::<Vec<u8>>(),
            );
        }
        transcript.append_message(b"outputs", &numbers(outputs));
        for commitments in &instance.commitments {
            transcript.append_message(b"commitments", &commitments.concat());
        }
        transcript.append_message(b"before", before);
        Self(transcript)
    }

    /// Takes the prover's next message, and answers it.
    pub fn challenges<const N: usize>(
        &mut self,
        label: &'static [u8],
        message: &[u8],
    ) -> [Scalar; N] {
        self.0.append_message(label, message);
        [(); N].map(|()| {
            let mut bytes = [0; 64];
            self.0.challenge_bytes(b"challenge", &mut bytes);
            Scalar::from_be_bytes_mod_order(&bytes)
        })
    }
}
