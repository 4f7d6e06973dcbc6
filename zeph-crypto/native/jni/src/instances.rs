//! Reads and writes the messages of the Java class `ProofCodec`: numbers of 8 bytes, and lists
//! behind their lengths.

use zeph_proof::{Input, Instance, Parameters, Period, Proof, Shape};

use crate::boundary::{Failure, Result, unsigned};

const MALFORMED: Failure = Failure::Argument("a message to the native library is malformed");

pub struct Decoder<'a>(pub &'a [u8]);

impl Decoder<'_> {
    pub fn number(&mut self) -> Result<i64> {
        let (number, rest) = self.0.split_first_chunk().ok_or(MALFORMED)?;
        self.0 = rest;
        Ok(i64::from_be_bytes(*number))
    }

    pub fn size(&mut self) -> Result<usize> {
        unsigned(self.number()?)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        let length = self.size()?;
        Ok(self.0.split_off(..length).ok_or(MALFORMED)?.to_vec())
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.size()?).map(|_| item(self)).collect()
    }

    pub fn numbers(&mut self) -> Result<Vec<i64>> {
        self.list(Self::number)
    }

    fn text(&mut self) -> Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| MALFORMED)
    }

    pub fn shape(&mut self) -> Result<Shape> {
        Ok(Shape {
            source: self.text()?,
            inputs: self.list(|this| {
                Ok(Input {
                    name: this.text()?,
                    bounds: this.number()?..=this.number()?,
                })
            })?,
            batch_ticks: self.size()?,
            batches: self.size()?,
        })
    }

    pub fn parameters(&mut self) -> Result<Parameters> {
        Ok(self
            .list(|this| Ok((this.text()?, this.numbers()?)))?
            .into_iter()
            .collect())
    }

    pub fn instance(&mut self) -> Result<Instance> {
        let (context, parameters, local_seconds) =
            (self.bytes()?, self.parameters()?, self.numbers()?);
        let present =
            self.list(|this| Ok(this.bytes()?.into_iter().map(|tick| tick != 0).collect()))?;
        let commitments = self.list(|this| this.list(Self::bytes))?;
        Ok(Instance {
            context,
            period: Period {
                parameters,
                local_seconds,
                present,
            },
            commitments,
        })
    }

    pub fn proof(&mut self) -> Result<Proof> {
        Ok(Proof {
            outputs: self.numbers()?,
            bytes: self.bytes()?,
        })
    }
}

#[derive(Default)]
pub struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn number(&mut self, number: impl Into<i64>) -> &mut Self {
        self.0.extend(number.into().to_be_bytes());
        self
    }

    pub fn real(&mut self, real: f64) -> &mut Self {
        self.number(real.to_bits().cast_signed())
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len() as i64).0.extend(bytes);
        self
    }

    pub fn list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items: Vec<_> = items.collect();
        self.number(items.len() as i64);
        items.into_iter().fold(self, write)
    }

    pub fn numbers(&mut self, numbers: &[i64]) -> &mut Self {
        self.list(numbers.iter().copied(), Self::number)
    }
}
