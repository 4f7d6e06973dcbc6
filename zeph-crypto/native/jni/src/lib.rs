//! The native methods of `io.zeph.crypto.internal.engine.NativeCalls`.
//!
//! The Java class `NativeHandle` keeps the promises that handles need: it holds a lock during each
//! call, and frees a handle once.

mod blocks;
mod boundary;
mod instances;
mod proofs;
mod reports;
mod statements;

use boundary::{Failure, Result, borrow, exactly, free, into_handle, keys, natives, unsigned};
use jni::objects::{JByteArray, JIntArray, JLongArray, JString};
use jni::sys::{jboolean, jint, jlong};
use zeph_core::{
    InnerNodes, Masks, Nonce, PadId, Pads, Purpose, Round, ed25519, kernel, primitives,
};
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

    fn addToken(
        env, trees: JByteArray, height: jint, known_leaf: jlong, widths: JIntArray,
        open_leaf: jlong, open_purpose: jint, open_prefix: jlong, open_counter: jint,
        close_leaf: jlong, close_purpose: jint, close_prefix: jlong, close_counter: jint,
        array: JLongArray
    ) -> () {
        let open = pad_id(open_leaf, open_purpose, nonce(open_prefix, open_counter))?;
        let close = pad_id(close_leaf, close_purpose, nonce(close_prefix, close_counter))?;
        let (mut rows, widths) = (keys::<16>(env, &trees)?, boundary::sizes(env, &widths)?);
        let columns = rows.len() / 2;
        let (roots, nodes) = rows.split_at_mut(columns);
        let (kernel, leaf) = (kernel::fastest(), known_leaf.cast_unsigned());
        let mut inner = InnerNodes { kernel, roots, nodes, height: unsigned(height)?, leaf };
        boundary::change_words(env, &array, |values| {
            inner.add_token(&widths, open, close, values)
        })?;
        Ok(env.set_byte_array_region(&trees, 0, boundary::signed(rows.as_flattened_mut()))?)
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

    fn signingKey(env, private_key: JByteArray) -> JByteArray<'j> {
        Ok(env.byte_array_from_slice(&ed25519::public_key(&*exactly(env, &private_key)?))?)
    }

    fn sign(env, private_key: JByteArray, message: JByteArray) -> JByteArray<'j> {
        let message = env.convert_byte_array(&message)?;
        Ok(env.byte_array_from_slice(&ed25519::sign(&*exactly(env, &private_key)?, &message))?)
    }

    fn verifyCofactorless(
        env, public_key: JByteArray, message: JByteArray, signature: JByteArray
    ) -> jboolean {
        let (public_key, signature) = (exactly(env, &public_key)?, exactly(env, &signature)?);
        let message = env.convert_byte_array(&message)?;
        Ok(ed25519::verify_cofactorless(&public_key, &message, &signature).into())
    }

    fn agreementKey(env, private_key: JByteArray) -> JByteArray<'j> {
        let public_key = primitives::fastest().x25519_public_key(&*exactly(env, &private_key)?);
        Ok(env.byte_array_from_slice(&public_key)?)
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
