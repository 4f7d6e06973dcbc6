//! The native methods of `io.zeph.crypto.internal.report.ReportCalls`.

use jni::JNIEnv;
use jni::objects::{JByteArray, JIntArray, JLongArray, JObjectArray};
use jni::sys::{jboolean, jlong};
use zeph_core::require;
use zeph_report::group::{self, Point, Scalar, encode};
use zeph_report::{DeviceKey, Ids, LightKeys, Roster, Submission};
use zeroize::Zeroizing;

use crate::boundary::{
    Failure, Result, arrays, borrow, exactly, free, into_handle, keys, natives, signed, sizes,
    unsigned, words,
};
use crate::statements::statement;

natives! {
    "report_ReportCalls":

    fn commitment(env, secret: JByteArray) -> JByteArray<'j> {
        Ok(env.byte_array_from_slice(&device_key(env, &secret)?.commitment())?)
    }

    fn report(
        env, secret: JByteArray, code: JLongArray, labels: JObjectArray,
        round: JByteArray, context: JByteArray, values: JLongArray
    ) -> JByteArray<'j> {
        let statement = statement(env, &code, &labels)?;
        let (round, context) = (env.convert_byte_array(round)?, env.convert_byte_array(context)?);
        let values = Zeroizing::new(words(env, &values)?);
        let report = device_key(env, &secret)?.report(&statement, &round, &context, &values)?;
        Ok(env.byte_array_from_slice(&report)?)
    }

    fn verify(
        env, code: JLongArray, labels: JObjectArray, round: JByteArray, parts: JObjectArray
    ) -> JByteArray<'j> {
        let (statement, parts) = (statement(env, &code, &labels)?, arrays(env, &parts)?);
        let submissions: Vec<_> = parts.as_chunks().0.iter()
            .map(|[context, commitment, report]| {
                Submission { context, commitment, report, weight: 1 }
            })
            .collect();
        let verdict = zeph_report::verify(&statement, &env.convert_byte_array(round)?, &submissions);
        let mut bytes: Vec<_> = verdict.sums.iter().flat_map(encode).collect();
        bytes.extend(verdict.valid.into_iter().map(u8::from));
        Ok(env.byte_array_from_slice(&bytes)?)
    }

    fn addPoints(env, joined: JByteArray) -> JByteArray<'j> {
        let points: Result<Vec<_>> =
            keys::<32>(env, &joined)?.iter().map(|bytes| Ok((1, point(bytes)?))).collect();
        Ok(env.byte_array_from_slice(&encode(&group::sum_points(points?)))?)
    }

    fn addScalars(env, joined: JByteArray) -> JByteArray<'j> {
        let sum: Result<Scalar> = keys::<32>(env, &joined)?.iter().map(|s| scalar(s)).sum();
        Ok(env.byte_array_from_slice(sum?.as_bytes())?)
    }

    fn isPoint(env, bytes: JByteArray) -> jboolean {
        Ok(group::point(&env.convert_byte_array(bytes)?).is_some().into())
    }

    fn isScalar(env, bytes: JByteArray) -> jboolean {
        Ok(group::scalar(&env.convert_byte_array(bytes)?).is_some().into())
    }

    fn open(
        env, round: JByteArray, labels: JObjectArray, total: JByteArray, offsets: JByteArray,
        answer: JByteArray, noise: jlong, low: jlong, high: jlong
    ) -> JLongArray<'j> {
        let (round, labels) = (env.convert_byte_array(round)?, arrays(env, &labels)?);
        let total = point(&env.convert_byte_array(total)?)? + Point::mul_base(&group::signed(noise));
        let offsets = scalar(&env.convert_byte_array(offsets)?)?;
        let value = match group::point(&env.convert_byte_array(answer)?) {
            Some(answer) => {
                zeph_report::open(&round, &labels, &total, &offsets, &answer, (low, high))?
            }
            None => None,
        };
        let found = env.new_long_array(value.is_some().into())?;
        env.set_long_array_region(&found, 0, value.as_slice())?;
        Ok(found)
    }

    fn offset(env, secret: JByteArray, id: JByteArray, device: JByteArray) -> JByteArray<'j> {
        let light = LightKeys::new(&*exactly(env, &secret)?);
        let offset = light.offset(&*exactly(env, &id)?, &device_key(env, &device)?);
        Ok(env.byte_array_from_slice(offset.as_bytes())?)
    }

    fn rosterNew(env, secret: JByteArray, joined: JByteArray) -> jlong {
        let mut ids = Ids::zeroed(unsigned::<usize>(env.get_array_length(&joined)?)? / 16)?;
        env.get_byte_array_region(&joined, 0, signed(ids.as_mut_slice().as_flattened_mut()))?;
        Ok(into_handle(Roster::new(LightKeys::new(&*exactly(env, &secret)?), ids)))
    }

    fn rosterAnswer(
        env, handle: jlong, round: JByteArray, labels: JObjectArray, row_sizes: JIntArray,
        dropouts: JLongArray, noise: JLongArray
    ) -> JByteArray<'j> {
        let (round, labels) = (env.convert_byte_array(round)?, arrays(env, &labels)?);
        let (row_sizes, noise) = (sizes(env, &row_sizes)?, Zeroizing::new(words(env, &noise)?));
        require(noise.len() == row_sizes.len(), "each row needs its own noise")?;
        // SAFETY: the handle is from `rosterNew`, and its lock is held.
        let shares = unsafe { borrow::<Roster>(handle) }?.sum_without(&words(env, &dropouts)?)?;
        let (mut labels, mut answers) = (&labels[..], Vec::new());
        for (size, &noise) in row_sizes.into_iter().zip(noise.iter()) {
            let row = labels.split_off(..size).ok_or(Failure::Argument("a row lacks labels"))?;
            answers.extend(encode(&zeph_report::answer(&shares, &round, row, noise)));
        }
        Ok(env.byte_array_from_slice(&answers)?)
    }

    fn rosterFree(_env, handle: jlong) -> () {
        // SAFETY: the handle is from `rosterNew`, and this is its last use.
        unsafe { free::<Roster>(handle) }
    }
}

fn device_key(env: &JNIEnv, secret: &JByteArray) -> Result<DeviceKey> {
    Ok(DeviceKey::new(&*exactly(env, secret)?))
}

fn point(bytes: &[u8]) -> Result<Point> {
    group::point(bytes).ok_or(Failure::Argument("a point is not canonical"))
}

fn scalar(bytes: &[u8]) -> Result<Scalar> {
    group::scalar(bytes).ok_or(Failure::Argument("a scalar is not canonical"))
}
