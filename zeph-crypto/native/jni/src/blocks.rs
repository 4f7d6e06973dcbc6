//! The native methods of `io.zeph.crypto.internal.engine.NativeBlocks`. They keep no state.

use jni::objects::{JByteArray, JLongArray};
use jni::sys::{jint, jlong};
use zeph_core::kernel::{self, Effect};
use zeph_core::{Block, fill_path};
use zeroize::Zeroizing;

use crate::boundary::{exactly, keys, natives, unsigned};

natives! {
    "engine_NativeBlocks":

    fn fillPath(env, path: JByteArray, height: jint, leaf: jlong) -> () {
        let mut nodes = keys::<16>(env, &path)?;
        fill_path(kernel::fastest(), &mut nodes, unsigned(height)?, unsigned(leaf)?)?;
        let bytes = nodes.as_flattened().iter().map(|byte| byte.cast_signed());
        Ok(env.set_byte_array_region(&path, 0, &Zeroizing::new(bytes.collect::<Vec<_>>()))?)
    }

    fn cbcMac(env, key: JByteArray, blocks: JByteArray) -> JByteArray<'j> {
        let mut key: Zeroizing<[Block; 1]> = Zeroizing::new([*exactly(env, &key)?]);
        kernel::fastest().derive(&mut *key, &keys(env, &blocks)?);
        Ok(env.byte_array_from_slice(&key[0])?)
    }

    fn fillKeystream(env, key: JByteArray, nonce: JByteArray, array: JLongArray) -> () {
        let key: Zeroizing<[Block; 1]> = Zeroizing::new([*exactly(env, &key)?]);
        let width = unsigned(env.get_array_length(&array)?)?;
        let mut words = Zeroizing::new(vec![0; width]);
        let effect = Effect::Fill(&[width]);
        kernel::fastest().keystreams(&*key, &*exactly(env, &nonce)?, effect, &mut words);
        Ok(env.set_long_array_region(&array, 0, &words)?)
    }
}
