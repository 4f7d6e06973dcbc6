//! Every kernel gives the portable kernel's pads, whatever was asked for before.

#![no_main]

use libfuzzer_sys::{arbitrary, fuzz_target};
use zeph_core::{Block, Nonce, PadId, Pads, Purpose, kernel};

#[derive(arbitrary::Arbitrary, Clone, Copy, Debug)]
struct Node {
    leaf: u64,
    shift: u8,
    purpose: u8,
    nonce: Nonce,
}

#[derive(arbitrary::Arbitrary, Debug)]
struct Input {
    steps: [(Node, Node, bool); 3],
    columns: Vec<(Block, u8)>,
}

fn pad_id(node: Node) -> PadId {
    PadId {
        leaf: node.leaf >> (node.shift % 64),
        purpose: [Purpose::Open, Purpose::Close, Purpose::Inner][usize::from(node.purpose % 3)],
        nonce: node.nonce,
    }
}

fuzz_target!(|input: Input| {
    let columns = input.columns.iter();
    let (roots, widths): (Vec<_>, Vec<_>) = columns.map(|c| (c.0, usize::from(c.1))).unzip();
    let open = |kernel| Pads::new(kernel, &roots, &widths).unwrap();
    let mut kept: Vec<_> = kernel::all().into_iter().map(open).collect();
    for (from, to, subtract) in input.steps {
        let apply = |pads: &mut Pads| {
            let mut values = vec![1; widths.iter().sum()];
            let outcome = pads.apply(pad_id(from), pad_id(to), subtract, &mut values);
            outcome.ok().map(|()| values)
        };
        let expected = apply(&mut open(&kernel::Portable));
        for pads in &mut kept {
            assert_eq!(apply(pads), expected);
        }
    }
});
