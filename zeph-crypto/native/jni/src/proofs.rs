//! The native methods of `io.zeph.crypto.internal.proof.ProofCalls`.
//!
//! The Java class `SharedHandle` keeps each handle alive during a call, and frees it once.

use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JByteArray, JLongArray};
use jni::sys::{jboolean, jdouble, jint, jlong};
use zeph_proof::commitment::{self, Blinding};
use zeph_proof::cost::Costs;
use zeph_proof::{Backend, Program, Prover, SetupKeys, Verifier};
use zeroize::Zeroizing;

use crate::boundary::{
    Failure, Result, exactly, free, into_handle, natives, share, unsigned, words,
};
use crate::instances::{Decoder, Encoder};

natives! {
    "proof_ProofCalls":

    fn commit(env, readings: JLongArray, blinding: JByteArray) -> JByteArray<'j> {
        let readings = Zeroizing::new(words(env, &readings)?);
        Ok(env.byte_array_from_slice(&commitment::commit(&readings, &*exactly(env, &blinding)?))?)
    }

    fn isCommitment(env, bytes: JByteArray) -> jboolean {
        Ok(commitment::is_valid(&env.convert_byte_array(&bytes)?).into())
    }

    fn weigh(_env, prove: jdouble, batched_verify: jdouble, setup: jdouble, bytes: jint) -> jdouble {
        let proof_bytes = unsigned(bytes)?;
        Ok(Costs { prove, verify: 0.0, batched_verify, setup, proof_bytes }.weighted())
    }

    fn programNew(env, message: JByteArray) -> jlong {
        let (shape, max_proof_bytes, forced) = decode(env, &message, |from| {
            let backend = |from: &mut Decoder| Ok(if from.number()? == 0 { Backend::Sigma } else { Backend::Groth16 });
            Ok((from.shape()?, from.size()?, from.list(backend)?))
        })?;
        Ok(into_handle(Arc::new(Program::compile(shape, max_proof_bytes, &forced)?)))
    }

    fn describe(env, handle: jlong) -> JByteArray<'j> {
        // SAFETY: the handle is from `programNew`.
        let program = unsafe { share::<Arc<Program>>(handle) }?;
        Ok(env.byte_array_from_slice(&description(program))?)
    }

    fn checkParameters(env, handle: jlong, message: JByteArray) -> () {
        // SAFETY: the handle is from `programNew`.
        let function = unsafe { share::<Arc<Program>>(handle) }?.circuit().function();
        Ok(function.check_parameters(&decode(env, &message, |from| from.parameters())?)?)
    }

    fn smallestClass(env, handle: jlong, message: JByteArray) -> jlong {
        // SAFETY: the handle is from `programNew`.
        let circuit = unsafe { share::<Arc<Program>>(handle) }?.circuit();
        Ok(circuit.smallest_class(&decode(env, &message, |from| from.instance())?.period)? as jlong)
    }

    fn evaluate(env, handle: jlong, message: JByteArray) -> JByteArray<'j> {
        // SAFETY: the handle is from `programNew`.
        let function = unsafe { share::<Arc<Program>>(handle) }?.circuit().function();
        let (instance, readings) = decode(env, &message, |from| Ok((from.instance()?, readings(from)?)))?;
        Ok(env.byte_array_from_slice(&Encoder::default().numbers(&function.run(&instance.period, &readings)?).0)?)
    }

    fn setUp(env, handle: jlong) -> JByteArray<'j> {
        // SAFETY: the handle is from `programNew`.
        let keys = unsafe { share::<Arc<Program>>(handle) }?.set_up()?;
        Ok(env.byte_array_from_slice(&Encoder::default().bytes(&keys.verifying).bytes(&keys.proving).0)?)
    }

    fn programFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `programNew`, and this is its last use.
        unsafe { free::<Arc<Program>>(handle) }
    }

    fn proverNew(env, handle: jlong, verifying: JByteArray, proving: JByteArray) -> jlong {
        // SAFETY: the handle is from `programNew`.
        let program = unsafe { share::<Arc<Program>>(handle) }?.clone();
        let keys = SetupKeys { verifying: env.convert_byte_array(&verifying)?, proving: env.convert_byte_array(&proving)? };
        Ok(into_handle(Prover::new(program, &keys)?))
    }

    fn prove(env, handle: jlong, message: JByteArray) -> JByteArray<'j> {
        // SAFETY: the handle is from `proverNew`.
        let prover = unsafe { share::<Prover>(handle) }?;
        let (instance, readings, blindings) = decode(env, &message, |from| {
            Ok((from.instance()?, readings(from)?, Zeroizing::new(from.list(|from| from.list(blinding))?)))
        })?;
        let proof = prover.prove(&instance, &readings, &blindings)?;
        let mut out = Encoder::default();
        out.list(proof.iter(), |out, proof| out.numbers(&proof.outputs).bytes(&proof.bytes));
        Ok(env.byte_array_from_slice(&out.0)?)
    }

    fn proverFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `proverNew`, and this is its last use.
        unsafe { free::<Prover>(handle) }
    }

    fn verifierNew(env, handle: jlong, verifying: JByteArray) -> jlong {
        // SAFETY: the handle is from `programNew`.
        let program = unsafe { share::<Arc<Program>>(handle) }?.clone();
        Ok(into_handle(Verifier::new(program, &env.convert_byte_array(&verifying)?)?))
    }

    fn verify(env, handle: jlong, message: JByteArray) -> JByteArray<'j> {
        // SAFETY: the handle is from `verifierNew`.
        let verifier = unsafe { share::<Verifier>(handle) }?;
        let claims = Decoder(&env.convert_byte_array(&message)?).list(|from| Ok((from.instance()?, from.proof()?)))?;
        let valid = verifier.verify(&claims.iter().map(|(instance, proof)| (instance, proof)).collect::<Vec<_>>());
        Ok(env.byte_array_from_slice(&valid.into_iter().map(u8::from).collect::<Vec<_>>())?)
    }

    fn verifierFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `verifierNew`, and this is its last use.
        unsafe { free::<Verifier>(handle) }
    }
}

/// For a message that may hold readings.
fn decode<T>(
    env: &JNIEnv,
    message: &JByteArray,
    read: impl FnOnce(&mut Decoder) -> Result<T>,
) -> Result<T> {
    read(&mut Decoder(&Zeroizing::new(
        env.convert_byte_array(message)?,
    )))
}

fn readings(from: &mut Decoder) -> Result<Zeroizing<Vec<Vec<i64>>>> {
    from.list(Decoder::numbers).map(Zeroizing::new)
}

fn blinding(from: &mut Decoder) -> Result<Blinding> {
    Zeroizing::new(from.bytes()?)[..]
        .try_into()
        .map_err(|_| Failure::Argument("a blinding has the wrong length"))
}

fn description(program: &Program) -> Vec<u8> {
    let (circuit, costs) = (program.circuit(), program.sizes().costs());
    let mut out = Encoder::default();
    out.bytes(program.digest())
        .list(
            circuit
                .function()
                .output_names()
                .zip(circuit.output_ranges()),
            |out, (name, range)| {
                out.bytes(name.as_bytes())
                    .number(*range.start())
                    .number(*range.end())
            },
        )
        .list(program.statements(), |out, statement| {
            out.number(statement.at.line)
                .number(statement.at.column)
                .number(statement.private)
                .list(statement.backend.into_iter(), |out, backend| {
                    out.number(backend == Backend::Groth16)
                })
        })
        .real(circuit.leakage_bits())
        .real(costs.prove)
        .real(costs.verify)
        .real(costs.batched_verify)
        .real(costs.setup)
        .number(costs.proof_bytes as i64)
        .number(circuit.function().prices_missing())
        .number(circuit.sums_ticks())
        .number(program.needs_setup());
    out.0
}
