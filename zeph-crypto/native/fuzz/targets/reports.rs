//! No change to a report is accepted, and none harms the honest report beside it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{arbitrary, fuzz_target};
use zeph_report::{Constraint, DeviceKey, Linear, Statement, Submission, Variable, verify};

#[derive(arbitrary::Arbitrary, Debug)]
enum Change {
    Flip {
        at: u16,
        bits: u8,
    },
    /// Random bytes are rarely a point, but the report's own elements are.
    Copy {
        from: u16,
        to: u16,
    },
    Fill {
        at: u16,
        with: u8,
    },
    Resize(u16),
    Report(Vec<u8>),
    Commitment(Vec<u8>),
}

static HONEST: LazyLock<(Statement, Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let [x, y, product] = [0, 1, 2].map(Linear::variable);
    let variables = vec![
        Variable::Slot(vec![0]),
        Variable::Slot(vec![1]),
        Variable::Product(x, y),
    ];
    let statement = Statement::new(variables, vec![Constraint::Range(product, 3)]).unwrap();
    let key = DeviceKey::new(&[1; 32]);
    let report = key.report(&statement, b"round", b"", &[-300, -7]).unwrap();
    (statement, key.commitment().to_vec(), report)
});

fuzz_target!(|changes: Vec<Change>| {
    let (statement, honest_commitment, honest) = &*HONEST;
    let (mut commitment, mut report) = (honest_commitment.clone(), honest.clone());
    for change in changes {
        let length = report.len();
        let element = |at: u16| usize::from(at) % (length - 31);
        match change {
            Change::Resize(length) => report.resize(length.into(), 0),
            Change::Report(bytes) => report = bytes,
            Change::Commitment(bytes) => commitment = bytes,
            _ if length < 32 => {}
            Change::Flip { at, bits } => report[usize::from(at) % length] ^= bits,
            Change::Copy { from, to } => {
                report.copy_within(element(from)..element(from) + 32, element(to))
            }
            Change::Fill { at, with } => report[element(at)..][..32].fill(with),
        }
    }
    let batch =
        [(&commitment, &report), (honest_commitment, honest)].map(|(commitment, report)| {
            Submission {
                context: b"",
                commitment,
                report,
                weight: 1,
            }
        });
    let unchanged = commitment == *honest_commitment && report == *honest;
    assert_eq!(verify(statement, b"round", &batch).valid, [unchanged, true]);
});
