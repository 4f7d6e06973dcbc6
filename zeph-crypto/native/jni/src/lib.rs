//! The native methods of `io.zeph.crypto.internal.engine.NativeCalls`.
//!
//! The Java class `NativeHandle` keeps the promises that handles need: it holds a lock during each
//! call, and frees a handle once.

mod blocks;
mod boundary;
mod reports;
mod statements;

use boundary::{Failure, Result, borrow, exactly, free, into_handle, keys, natives, unsigned};
use jni::objects::{JByteArray, JIntArray, JLongArray, JString};
use jni::sys::{jboolean, jint, jlong};
use zeph_core::{Masks, Nonce, PadId, Pads, Purpose, Round, kernel, primitives};
use zeroize::Zeroizing;

natives! {
    "engine_NativeCalls":

    fn aesImplementation(env) -> JString<'j> {
        Ok(env.new_string(kernel::fastest().name())?)
    }

    fn padsNew(env, roots: JByteArray, widths: JIntArray) -> jlong {
        let widths = boundary::sizes(env, &widths)?;
        Ok(into_handle(Pads::new(kernel::fastest(), &keys(env, &roots)?, &widths)?))
    }

    fn padsApply(
        env, handle: jlong,
        from_leaf: jlong, from_purpose: jint, from_prefix: jlong, from_counter: jint,
        to_leaf: jlong, to_purpose: jint, to_prefix: jlong, to_counter: jint,
        subtract: jboolean, array: JLongArray
    ) -> () {
        let from = pad_id(from_leaf, from_purpose, nonce(from_prefix, from_counter))?;
        let to = pad_id(to_leaf, to_purpose, nonce(to_prefix, to_counter))?;
        // SAFETY: the handle is from `padsNew`, and its lock is held.
        let pads = unsafe { borrow::<Pads>(handle) }?;
        boundary::change_words(env, &array, |values| pads.apply(from, to, subtract != 0, values))
    }

    fn padsFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `padsNew`, and this is its last use.
        unsafe { free::<Pads>(handle) }
    }

    fn masksNew(env, pair_keys: JByteArray, own: jint) -> jlong {
        Ok(into_handle(Masks::new(kernel::fastest(), &keys(env, &pair_keys)?, unsigned(own)?)?))
    }

    fn masksAdd(
        env, handle: jlong, round: jlong, window_start: jlong, bits: jint,
        set_hash: JByteArray, present: JLongArray, array: JLongArray
    ) -> () {
        let round = Round {
            number: unsigned(round)?,
            window_start,
            bits: unsigned(bits)?,
            set_hash: &*exactly(env, &set_hash)?,
            present: &boundary::words(env, &present)?,
        };
        let mut values = boundary::words(env, &array)?;
        // SAFETY: the handle is from `masksNew`, and its lock is held.
        unsafe { borrow::<Masks>(handle) }?.add(&round, &mut values)?;
        Ok(env.set_long_array_region(&array, 0, &values)?)
    }

    fn masksFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `masksNew`, and this is its last use.
        unsafe { free::<Masks>(handle) }
    }

    fn agree(env, private_key: JByteArray, peers: JByteArray) -> JByteArray<'j> {
        let (private_key, peers) = (exactly(env, &private_key)?, keys(env, &peers)?);
        let agree = |peer| primitives::fastest().x25519(&private_key, peer);
        let secrets = Zeroizing::new(peers.iter().map(agree).collect::<Vec<_>>());
        Ok(env.byte_array_from_slice(secrets.as_flattened())?)
    }

    fn gmac(
        env, key: JByteArray, prefix: jlong, counter: jint, data: JByteArray, length: jint
    ) -> JByteArray<'j> {
        let data = boundary::prefix(env, &data, length)?;
        let tag = primitives::fastest().gmac(&*exactly(env, &key)?, &nonce(prefix, counter), &data);
        Ok(env.byte_array_from_slice(&tag)?)
    }
}

fn nonce(prefix: jlong, counter: jint) -> Nonce {
    let mut nonce = [0; 12];
    nonce[..8].copy_from_slice(&prefix.to_be_bytes());
    nonce[8..].copy_from_slice(&counter.to_be_bytes());
    nonce
}

fn pad_id(leaf: jlong, purpose: jint, nonce: Nonce) -> Result<PadId> {
    let purpose = match purpose {
        0 => Purpose::Open,
        1 => Purpose::Close,
        2 => Purpose::Inner,
        _ => return Err(Failure::Argument("no pad has this purpose")),
    };
    Ok(PadId {
        leaf: unsigned(leaf)?,
        purpose,
        nonce,
    })
}
