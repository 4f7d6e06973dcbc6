//! Every kernel against the vectors that the Java path passes too.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use zeph_core::kernel::{self, Effect};
use zeph_core::{Masks, PadId, Pads, Purpose, Round, primitives};

#[derive(Debug)]
struct Vector(HashMap<&'static str, &'static str>);

fn vectors(kind: &str) -> Vec<Vector> {
    let field = |line: &'static str| line.split_once(" =").map(|(k, v)| (k, v.trim()));
    let found: Vec<_> = include_str!("../../../vectors/vectors.txt")
        .split("\n[")
        .filter(|section| section.starts_with(&format!("{kind}]")))
        .map(|section| Vector(section.lines().filter_map(field).collect()))
        .collect();
    assert!(!found.is_empty(), "no vectors of kind {kind}");
    found
}

fn array<const N: usize>(text: &str) -> [u8; N] {
    hex::decode(text).unwrap().try_into().unwrap()
}

impl Vector {
    fn is_valid(&self) -> bool {
        !self.0.contains_key("invalid")
    }

    fn array<const N: usize>(&self, name: &str) -> [u8; N] {
        array(self.0[name])
    }

    fn chunks<const N: usize>(&self, name: &str) -> Vec<[u8; N]> {
        hex::decode(self.0[name]).unwrap().as_chunks().0.to_vec()
    }

    fn numbers<T: FromStr<Err: Debug>>(&self, name: &str) -> Vec<T> {
        let parse = |number: &str| number.parse().unwrap();
        self.0[name].split(' ').map(parse).collect()
    }

    fn number<T: FromStr<Err: Debug>>(&self, name: &str) -> T {
        self.numbers(name).remove(0)
    }

    /// None for an invalid vector.
    fn words(&self) -> Option<Vec<i64>> {
        self.is_valid().then(|| {
            let words = self.chunks("words").into_iter();
            words.map(i64::from_le_bytes).collect()
        })
    }

    fn pad_id(&self, name: &str) -> PadId {
        let parts: Vec<_> = self.0[name].split(' ').collect();
        PadId {
            leaf: parts[0].parse().unwrap(),
            purpose: match parts[1] {
                "open" => Purpose::Open,
                "close" => Purpose::Close,
                "inner" => Purpose::Inner,
                other => panic!("unknown purpose {other}"),
            },
            nonce: array(parts[2]),
        }
    }
}

#[test]
fn aes() {
    for kernel in kernel::all() {
        println!("kernel: {}", kernel.name());
        for v in vectors("aes") {
            let mut keys = [v.array("key")];
            kernel.derive(&mut keys, &v.chunks("blocks"));
            assert_eq!(keys, [v.array("output")], "{} {v:?}", kernel.name());
        }
    }
}

#[test]
fn keystream() {
    for kernel in kernel::all() {
        for v in vectors("keystream") {
            let expected = v.words().unwrap();
            let mut words = vec![0; expected.len()];
            kernel.keystreams(
                &[v.array("key")],
                &v.array("nonce"),
                Effect::Add,
                &mut words,
            );
            assert_eq!(words, expected, "{} {v:?}", kernel.name());
        }
    }
}

#[test]
fn gmac() {
    for library in primitives::all() {
        for v in vectors("gmac") {
            let data = v.chunks::<1>("data").concat();
            let tag = library.gmac(&v.array("key"), &v.array("nonce"), &data);
            let matches = tag == v.array("tag");
            assert_eq!(matches, v.is_valid(), "{} {v:?}", library.name());
        }
    }
}

#[test]
fn x25519() {
    for library in primitives::all() {
        for v in vectors("x25519") {
            let shared = library.x25519(&v.array("private"), &v.array("public"));
            assert_eq!(shared, v.array("shared"), "{} {v:?}", library.name());
        }
    }
}

#[test]
fn x25519_public_key() {
    for library in primitives::all() {
        for v in vectors("hpke") {
            let public = library.x25519_public_key(&v.array("private"));
            assert_eq!(public, v.array("public"), "{}", library.name());
        }
    }
}

#[test]
fn pads() {
    for kernel in kernel::all() {
        for v in vectors("pads") {
            let widths = v.numbers("widths");
            let mut words = vec![0; widths.iter().sum()];
            let mut pads = Pads::new(kernel, &v.chunks("roots"), &widths).unwrap();
            let outcome = pads.apply(v.pad_id("tail"), v.pad_id("head"), false, &mut words);
            let words = outcome.ok().map(|()| words);
            assert_eq!(words, v.words(), "{} {v:?}", kernel.name());
        }
    }
}

#[test]
fn masks() {
    for kernel in kernel::all() {
        for v in vectors("masks") {
            let round = Round {
                number: v.number("round"),
                window_start: v.number("window"),
                bits: v.number("bits"),
                set_hash: &v.array("set_hash"),
                present: &[v.numbers::<u32>("present").iter().map(|i| 1 << i).sum()],
            };
            let mut words = vec![0; v.words().map_or(1, |words| words.len())];
            let mut masks = Masks::new(kernel, &v.chunks("pair_keys"), v.number("own")).unwrap();
            let words = masks.add(&round, &mut words).ok().map(|()| words);
            assert_eq!(words, v.words(), "{} {v:?}", kernel.name());
        }
    }
}
