//! One back end's share of a program, as the verifier sees it: public wires, and commitments.

use std::iter::Sum;

use zeph_compiler::Circuit;
use zeph_compiler::system::{Source, Wire};

use crate::plan::{Statements, Usage};

pub(crate) struct Part {
    pub statements: Statements,
    /// The constant 1 comes first.
    pub public: Vec<Wire>,
    /// The commitments that it shares with sensors and with the other back end.
    pub openings: Vec<Opening>,
    /// For each input, whether this part opens only the sum of its batches.
    pub summed: Vec<bool>,
}

pub(crate) struct Opening {
    pub commitment: Commitment,
    /// On the bases `G_0`, `G_1` and so on.
    pub wires: Vec<Wire>,
}

#[derive(Clone, Copy)]
pub(crate) enum Commitment {
    Batch {
        input: usize,
        batch: usize,
    },
    /// The sum of an input's batches.
    Total {
        input: usize,
    },
    Crossing,
}

/// After the system's wires, each input has one for each reading, and then one for each position
/// in the sum of its batches.
#[derive(Clone, Copy)]
pub(crate) struct Wiring {
    first: Wire,
    inputs: usize,
    pub batch_ticks: usize,
    pub batches: usize,
}

impl Wiring {
    pub fn of(circuit: &Circuit) -> Self {
        let shape = circuit.function().shape();
        Self {
            first: circuit.system().wires.len(),
            inputs: shape.inputs.len(),
            batch_ticks: shape.batch_ticks,
            batches: shape.batches,
        }
    }

    pub fn reading(self, input: usize, tick: usize) -> Wire {
        self.first + input * (self.batches + 1) * self.batch_ticks + tick
    }

    pub fn total(self, input: usize, position: usize) -> Wire {
        self.reading(input, self.batches * self.batch_ticks + position)
    }

    pub fn end(self) -> Wire {
        self.reading(self.inputs, 0)
    }
}

impl Part {
    /// None without statements.
    pub fn new(
        circuit: &Circuit,
        usage: &Usage,
        statements: Statements,
        crossing: &[Wire],
    ) -> Option<Self> {
        let wiring = Wiring::of(circuit);
        let summed: Vec<_> = usage
            .apart
            .iter()
            .map(|users| users & statements == 0)
            .collect();
        let batch = |commitment, first: Wire| Opening {
            commitment,
            wires: (first..first + wiring.batch_ticks).collect(),
        };
        let mut openings = Vec::new();
        for input in (0..summed.len()).filter(|&input| usage.inputs[input] & statements != 0) {
            if summed[input] {
                openings.push(batch(Commitment::Total { input }, wiring.total(input, 0)));
            } else {
                openings.extend((0..wiring.batches).map(|number| {
                    batch(
                        Commitment::Batch {
                            input,
                            batch: number,
                        },
                        wiring.reading(input, number * wiring.batch_ticks),
                    )
                }));
            }
        }
        if !crossing.is_empty() {
            openings.push(Opening {
                commitment: Commitment::Crossing,
                wires: crossing.to_vec(),
            });
        }
        let public = wires_where(circuit, usage, |source, users| {
            source.is_public() && users & statements != 0
        });
        (statements != 0).then_some(Self {
            statements,
            public,
            openings,
            summed,
        })
    }

    /// The openings' commitments or blindings, from those of the period's batches. A batch beyond
    /// the period's end has the empty sum.
    pub fn gather<T: Copy + Sum>(&self, batches: &[Vec<T>], crossing: T) -> Vec<T> {
        let gather = |opening: &Opening| match opening.commitment {
            Commitment::Batch { input, batch } => {
                batches[input].get(batch).copied().into_iter().sum()
            }
            Commitment::Total { input } => batches[input].iter().copied().sum(),
            Commitment::Crossing => crossing,
        };
        self.openings.iter().map(gather).collect()
    }

    pub fn opened_wires(&self) -> impl Iterator<Item = Wire> {
        self.openings
            .iter()
            .flat_map(|opening| &opening.wires)
            .copied()
    }
}

/// The private wires that both back ends use, other than readings.
pub(crate) fn crossing(circuit: &Circuit, usage: &Usage, groth: Statements) -> Vec<Wire> {
    wires_where(circuit, usage, |source, users| {
        matches!(source, Source::Hint(_) | Source::Defined)
            && users & groth != 0
            && users & !groth != 0
    })
}

fn wires_where(
    circuit: &Circuit,
    usage: &Usage,
    wanted: impl Fn(Source, Statements) -> bool,
) -> Vec<Wire> {
    let sources = &circuit.system().wires;
    (0..sources.len())
        .filter(|&wire| wanted(sources[wire], usage.wires[wire]))
        .collect()
}
