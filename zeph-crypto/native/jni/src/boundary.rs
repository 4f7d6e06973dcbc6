//! What crosses between Java and Rust: errors, arrays and handles.
//!
//! Arrays are copied, never pinned. A pinned array stalls the garbage collector, and with a copy
//! the caller's array is unchanged after a failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::JNIEnv;
use jni::objects::{JByteArray, JIntArray, JLongArray, JObjectArray, JThrowable};
use jni::sys::{jint, jlong};
use zeroize::Zeroizing;

pub enum Failure {
    Argument(&'static str),
    Function(zeph_proof::Fault),
    Jni(jni::errors::Error),
}

impl From<zeph_proof::Fault> for Failure {
    fn from(fault: zeph_proof::Fault) -> Self {
        Self::Function(fault)
    }
}

impl From<zeph_core::Error> for Failure {
    fn from(error: zeph_core::Error) -> Self {
        Self::Argument(error.0)
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::Jni(error)
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Runs the body of a JNI function, and turns an error or a panic into a Java exception.
pub fn guarded<'j, T: Default>(
    env: &mut JNIEnv<'j>,
    body: impl FnOnce(&mut JNIEnv<'j>) -> Result<T>,
) -> T {
    const ARGUMENT: &str = "java/lang/IllegalArgumentException";
    const STATE: &str = "java/lang/IllegalStateException";
    let (class, message) = match catch_unwind(AssertUnwindSafe(|| body(env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(Failure::Jni(jni::errors::Error::JavaException))) => return T::default(),
        Ok(Err(Failure::Jni(error))) => (STATE, error.to_string()),
        Ok(Err(Failure::Argument(message))) => (ARGUMENT, message.into()),
        Ok(Err(Failure::Function(fault))) => match throw_fault(env, &fault) {
            Ok(()) | Err(jni::errors::Error::JavaException) => return T::default(),
            Err(error) => (STATE, error.to_string()),
        },
        Err(_) => (STATE, "the native library panicked".into()),
    };
    // Java would take a quiet return for success, and send values that were never encrypted.
    if env.throw_new(class, message).is_err() && !env.exception_check().unwrap_or(false) {
        env.fatal_error("Zeph's native library cannot report an error");
    }
    T::default()
}

fn throw_fault(env: &mut JNIEnv, fault: &zeph_proof::Fault) -> jni::errors::Result<()> {
    let message = env.new_string(&fault.message)?;
    let [line, column] = [fault.place.line, fault.place.column].map(u32::cast_signed);
    let exception = env.new_object(
        "io/zeph/crypto/internal/proof/FunctionException",
        "(Ljava/lang/String;II)V",
        &[(&message).into(), line.into(), column.into()],
    )?;
    env.throw(JThrowable::from(exception))
}

/// Exports a class's functions under their JNI names, each inside [`guarded`].
macro_rules! natives {
    (
        $class:literal:
        $(fn $name:ident($env:ident $(, $argument:ident: $type:ty)*) -> $result:ty $body:block)*
    ) => {$(
        #[unsafe(export_name = concat!(
            "Java_io_zeph_crypto_internal_", $class, "_", stringify!($name)
        ))]
        #[allow(non_snake_case)]
        extern "system" fn $name<'j>(
            mut env: jni::JNIEnv<'j>, _: jni::objects::JClass<'j> $(, $argument: $type)*
        ) -> $result {
            $crate::boundary::guarded(&mut env, |$env| $body)
        }
    )*};
}
pub(crate) use natives;

pub fn unsigned<T: TryFrom<jlong>>(number: impl Into<jlong>) -> Result<T> {
    T::try_from(number.into()).map_err(|_| Failure::Argument("a number is negative"))
}

/// The first `length` bytes of an array.
pub fn prefix(env: &JNIEnv, array: &JByteArray, length: jint) -> Result<Vec<u8>> {
    if length > env.get_array_length(array)? {
        return Err(Failure::Argument("a length passes the end of its array"));
    }
    let mut bytes = vec![0u8; unsigned(length)?];
    env.get_byte_array_region(array, 0, signed(&mut bytes))?;
    Ok(bytes)
}

/// An array of exactly `N` bytes.
pub fn exactly<const N: usize>(env: &JNIEnv, array: &JByteArray) -> Result<Zeroizing<[u8; N]>> {
    if unsigned::<usize>(env.get_array_length(array)?)? != N {
        return Err(Failure::Argument("a key or hash has the wrong length"));
    }
    let mut bytes = Zeroizing::new([0; N]);
    env.get_byte_array_region(array, 0, signed(&mut *bytes))?;
    Ok(bytes)
}

/// An array of joined keys of `N` bytes each.
pub fn keys<const N: usize>(env: &JNIEnv, array: &JByteArray) -> Result<Zeroizing<Box<[[u8; N]]>>> {
    let length: usize = unsigned(env.get_array_length(array)?)?;
    if !length.is_multiple_of(N) {
        return Err(Failure::Argument("the last key is cut short"));
    }
    let mut keys = Zeroizing::new(vec![[0; N]; length / N].into_boxed_slice());
    env.get_byte_array_region(array, 0, signed(keys.as_flattened_mut()))?;
    Ok(keys)
}

/// An array of byte arrays.
pub fn arrays(env: &mut JNIEnv, array: &JObjectArray) -> Result<Vec<Vec<u8>>> {
    let length = env.get_array_length(array)?;
    let copy = |index| {
        let element = JByteArray::from(env.get_object_array_element(array, index)?);
        let bytes = env.convert_byte_array(&element)?;
        env.delete_local_ref(element)?;
        Ok(bytes)
    };
    (0..length).map(copy).collect()
}

pub fn sizes(env: &JNIEnv, array: &JIntArray) -> Result<Vec<usize>> {
    let mut numbers = vec![0; unsigned(env.get_array_length(array)?)?];
    env.get_int_array_region(array, 0, &mut numbers)?;
    numbers.into_iter().map(unsigned).collect()
}

pub fn words(env: &JNIEnv, array: &JLongArray) -> Result<Vec<i64>> {
    let mut words = vec![0; unsigned(env.get_array_length(array)?)?];
    env.get_long_array_region(array, 0, &mut words)?;
    Ok(words)
}

/// Changes a copy of an array, and writes it back unless that fails.
///
/// A narrow record is encrypted in less time than an allocation and two checks for an exception
/// take, so this has neither.
pub fn change_words(
    env: &JNIEnv,
    array: &JLongArray,
    change: impl FnOnce(&mut [i64]) -> std::result::Result<(), zeph_core::Error>,
) -> Result<()> {
    let length = env.get_array_length(array)?;
    let (mut narrow, mut wide) = ([0; 16], Vec::new());
    let words = match narrow.get_mut(..unsigned(length)?) {
        Some(words) => words,
        None => {
            wide.resize(unsigned(length)?, 0);
            &mut wide[..]
        }
    };
    let (raw, array) = (env.get_raw(), array.as_raw());
    // SAFETY: `env` is this thread's, and so points to the JVM's table of functions.
    let (Some(read), Some(write)) =
        (unsafe { ((**raw).GetLongArrayRegion, (**raw).SetLongArrayRegion) })
    else {
        return Err(jni::errors::Error::JNIEnvMethodNotFound("LongArrayRegion").into());
    };
    // SAFETY: the array is not null, and `words` has its length. So nothing can be thrown either.
    unsafe { read(raw, array, 0, length, words.as_mut_ptr()) };
    change(words)?;
    // SAFETY: the same.
    unsafe { write(raw, array, 0, length, words.as_ptr()) };
    Ok(())
}

pub fn signed(bytes: &mut [u8]) -> &mut [i8] {
    // SAFETY: both types have one layout, and every bit pattern is a value of both.
    unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len()) }
}

pub fn into_handle<T: Send>(value: T) -> jlong {
    Box::into_raw(Box::new(value)) as jlong
}

/// # Safety
///
/// The handle is zero, or came from `into_handle::<T>`, is not freed and is not otherwise in use.
pub unsafe fn borrow<'a, T>(handle: jlong) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    unsafe { (handle as *mut T).as_mut() }.ok_or(Failure::Argument("the handle is null"))
}

/// For an object that many threads use at once.
///
/// # Safety
///
/// The handle is zero, or came from `into_handle::<T>`, is not freed and is only ever shared.
pub unsafe fn share<'a, T: Sync>(handle: jlong) -> Result<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { (handle as *const T).as_ref() }.ok_or(Failure::Argument("the handle is null"))
}

/// # Safety
///
/// As for [`borrow`], and the handle is never used again.
pub unsafe fn free<T>(handle: jlong) -> Result<()> {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(borrow::<T>(handle)?) });
    Ok(())
}
