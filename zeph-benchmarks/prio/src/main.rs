//! What each of two Prio3 servers spends on a report of 32 one-bit values, on one core: it opens
//! its sealed share, decodes it, takes both steps of verification and adds the values up.
//!
//! Takes the number of reports, and prints a JSON line of nanoseconds per report. Each figure is the
//! best over several chunk lengths.

use std::error::Error;
use std::time::{Duration, Instant};

use hpke::aead::AesGcm128;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as X25519;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use prio::codec::{Encode, ParameterizedDecode};
use prio::vdaf::prio3::Prio3SumVec;
use prio::vdaf::{Aggregatable, Aggregator, Client, Collector, Vdaf, VerifyTransition};

const VALUES: usize = 32;
/// The shortest chunk for each size of the proof's polynomials, and the crate's own choice of 5.
const CHUNK_LENGTHS: [usize; 5] = [2, 3, 5, 11, 32];
const CONTEXT: &[u8] = b"baseline";
const VERIFY_KEY: [u8; 32] = [7; 32];
const ENCAPSULATION_LENGTH: usize = 32;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type State = <Prio3SumVec as Aggregator<32, 16>>::VerifyState;
type Share = <Prio3SumVec as Aggregator<32, 16>>::VerifierShare;
type Message = <Prio3SumVec as Aggregator<32, 16>>::VerifierMessage;

struct Report {
    nonce: [u8; 16],
    public_share: Vec<u8>,
    /// The leader's and the helper's.
    sealed_shares: Vec<Vec<u8>>,
}

struct Server<'a> {
    prio: &'a Prio3SumVec,
    role: usize,
    private_key: <X25519 as Kem>::PrivateKey,
    public_key: <X25519 as Kem>::PublicKey,
    sum: <Prio3SumVec as Vdaf>::AggregateShare,
}

impl<'a> Server<'a> {
    fn new(prio: &'a Prio3SumVec, role: usize) -> Self {
        let (private_key, public_key) = X25519::gen_keypair();
        Self {
            prio,
            role,
            private_key,
            public_key,
            sum: prio.aggregate_init(&()),
        }
    }

    fn seal(&self, share: &[u8], nonce: &[u8]) -> Result<Vec<u8>> {
        let (encapsulation, ciphertext) = hpke::single_shot_seal::<AesGcm128, HkdfSha256, X25519>(
            &OpModeS::Base,
            &self.public_key,
            CONTEXT,
            share,
            nonce,
        )?;
        Ok([&encapsulation.to_bytes()[..], &ciphertext].concat())
    }

    fn begin(&self, report: &Report) -> Result<(State, Share)> {
        let (encapsulation, ciphertext) =
            report.sealed_shares[self.role].split_at(ENCAPSULATION_LENGTH);
        let share = hpke::single_shot_open::<AesGcm128, HkdfSha256, X25519>(
            &OpModeR::Base,
            &self.private_key,
            &Deserializable::from_bytes(encapsulation)?,
            CONTEXT,
            ciphertext,
            &report.nonce,
        )?;
        let share = ParameterizedDecode::get_decoded_with_param(&(self.prio, self.role), &share)?;
        let public = ParameterizedDecode::get_decoded_with_param(self.prio, &report.public_share)?;
        Ok(self.prio.verify_init(
            &VERIFY_KEY,
            CONTEXT,
            self.role,
            &(),
            &report.nonce,
            &public,
            &share,
        )?)
    }

    fn finish(&mut self, state: State, message: Message) -> Result<()> {
        match self.prio.verify_next(CONTEXT, state, message)? {
            VerifyTransition::Finish(values) => Ok(self.sum.accumulate(&values)?),
            VerifyTransition::Continue(..) => Err("Prio3 asked for another round".into()),
        }
    }
}

fn values(device: usize) -> Vec<u128> {
    (0..VALUES)
        .map(|slot| u128::from(device.is_multiple_of(slot + 2)))
        .collect()
}

/// The leader's time and the helper's, for all reports.
fn measure(count: usize, chunk_length: usize) -> Result<[Duration; 2]> {
    let prio = Prio3SumVec::new_sum_vec(2, 1, VALUES, chunk_length)?;
    let (mut leader, mut helper) = (Server::new(&prio, 0), Server::new(&prio, 1));
    let (mut reports, mut expected) = (Vec::new(), vec![0; VALUES]);
    for device in 0..count {
        let (nonce, values) = ((device as u128).to_be_bytes(), values(device));
        let (public_share, shares) = prio.shard(CONTEXT, &values, &nonce)?;
        let sealed_shares = vec![
            leader.seal(&shares[0].get_encoded()?, &nonce)?,
            helper.seal(&shares[1].get_encoded()?, &nonce)?,
        ];
        reports.push(Report {
            nonce,
            public_share: public_share.get_encoded()?,
            sealed_shares,
        });
        expected
            .iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum += value);
    }

    let mut spent = [Duration::ZERO; 2];
    for report in &reports {
        let start = Instant::now();
        let (leader_state, share) = leader.begin(report)?;
        let request = share.get_encoded()?;

        let asked = Instant::now();
        let (state, share) = helper.begin(report)?;
        let shares = [Share::get_decoded_with_param(&state, &request)?, share];
        let message = prio.verifier_shares_to_message(CONTEXT, &(), shares)?;
        let response = message.get_encoded()?;
        helper.finish(state, message)?;

        let answered = Instant::now();
        let message = Message::get_decoded_with_param(&leader_state, &response)?;
        leader.finish(leader_state, message)?;
        spent[0] += asked - start + answered.elapsed();
        spent[1] += answered - asked;
    }
    if prio.unshard(&(), [leader.sum, helper.sum], count)? != expected {
        return Err("the sums are wrong".into());
    }
    Ok(spent)
}

fn main() -> Result<()> {
    let count = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let count: usize = count
        .filter(|&count| count > 0)
        .ok_or("usage: zeph-prio-baseline REPORTS")?;
    let mut best = [(Duration::MAX, 0); 2];
    for chunk_length in CHUNK_LENGTHS {
        for (best, spent) in best.iter_mut().zip(measure(count, chunk_length)?) {
            *best = (spent, chunk_length).min(*best);
        }
    }
    let [leader, helper] = best.map(|(spent, _)| spent.as_nanos() / count as u128);
    println!(
        r#"{{"reports":{count},"leader_ns":{leader},"helper_ns":{helper},"leader_chunk":{},"helper_chunk":{}}}"#,
        best[0].1, best[1].1
    );
    Ok(())
}
