//! Points are compressed, and scalars little-endian. A program fixes how many there are of each, so
//! no length is written.

use group::CurveAffine;

use crate::curve::{Point, Scalar, TwistPoint};

pub(crate) trait Element: Sized {
    const LENGTH: usize;

    /// Accepts only the canonical encoding, and only points of the subgroup.
    fn decode(bytes: &[u8]) -> Option<Self>;

    fn write(&self, out: &mut Vec<u8>);
}

macro_rules! element {
    ($type:ty, $length:literal, $decode:ident, $encode:ident) => {
        impl Element for $type {
            const LENGTH: usize = $length;

            fn decode(bytes: &[u8]) -> Option<Self> {
                Self::$decode(bytes.try_into().ok()?).into()
            }

            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.$encode());
            }
        }
    };
}

element!(Point, 48, from_compressed, to_compressed);
element!(TwistPoint, 96, from_compressed, to_compressed);
element!(Scalar, 32, from_bytes_le, to_bytes_le);

pub(crate) fn write_all<'a, T: Element + 'a>(
    elements: impl IntoIterator<Item = &'a T>,
    out: &mut Vec<u8>,
) {
    elements.into_iter().for_each(|element| element.write(out));
}

pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    marked: usize,
}

impl<'a> Reader<'a> {
    /// Refuses any other length before anything is decoded.
    pub fn exactly(bytes: &'a [u8], length: usize) -> Option<Self> {
        (bytes.len() == length).then_some(Self {
            bytes,
            position: 0,
            marked: 0,
        })
    }

    pub fn one<T: Element>(&mut self) -> Option<T> {
        self.position += T::LENGTH;
        T::decode(self.bytes.get(self.position - T::LENGTH..self.position)?)
    }

    pub fn many<T: Element>(&mut self, count: usize) -> Option<Vec<T>> {
        (0..count).map(|_| self.one()).collect()
    }

    /// A point other than the identity, with which an equation could hold for any proof.
    pub fn proper<T: Element + CurveAffine>(&mut self) -> Option<T> {
        self.one()
            .filter(|point: &T| !bool::from(point.is_identity()))
    }

    pub fn many_proper<T: Element + CurveAffine>(&mut self, count: usize) -> Option<Vec<T>> {
        (0..count).map(|_| self.proper()).collect()
    }

    /// The bytes that were read since the last call, for the transcript.
    pub fn recent(&mut self) -> &'a [u8] {
        &self.bytes[std::mem::replace(&mut self.marked, self.position)..self.position]
    }

    pub fn is_done(&self) -> bool {
        self.position == self.bytes.len()
    }
}
