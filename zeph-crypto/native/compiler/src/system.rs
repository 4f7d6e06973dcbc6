//! The constraint system that both back ends read. Its equations hold in a prime field of more
//! than 2^254 elements. Each back end has its own way to make products of its other constraints.

use crate::graph::Node;

pub type Wire = usize;

/// The wire whose value is 1.
pub const ONE: Wire = 0;

#[derive(Clone, Copy)]
pub enum Source {
    One,
    /// The verifier computes it.
    Public(Node),
    /// The prover claims it, and the verifier checks its range.
    Output(usize),
    /// A sensor has committed to it.
    Reading {
        input: usize,
        tick: usize,
        node: Node,
    },
    /// The prover computes it, and the constraints allow no other value.
    Hint(Node),
    /// By a [`Constraint::Define`].
    Defined,
}

impl Source {
    pub fn is_public(self) -> bool {
        matches!(self, Self::One | Self::Public(_) | Self::Output(_))
    }
}

/// A sum of multiples of wires, in their order, with each wire once and no zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear(Vec<(Wire, i128)>);

impl Linear {
    pub fn wire(wire: Wire) -> Self {
        Self(vec![(wire, 1)])
    }

    pub(crate) fn constant(value: i128) -> Self {
        Self::of(vec![(ONE, value)])
    }

    pub(crate) fn of(mut terms: Vec<(Wire, i128)>) -> Self {
        terms.sort_by_key(|term| term.0);
        let merge = |same: &[(Wire, i128)]| (same[0].0, same.iter().map(|term| term.1).sum());
        Self(
            terms
                .chunk_by(|x, y| x.0 == y.0)
                .map(merge)
                .filter(|term| term.1 != 0)
                .collect(),
        )
    }

    pub(crate) fn plus(&self, factor: i128, other: &Self) -> Self {
        let scaled = other
            .0
            .iter()
            .map(|&(wire, coefficient)| (wire, factor * coefficient));
        Self::of(self.0.iter().copied().chain(scaled).collect())
    }

    pub fn terms(&self) -> &[(Wire, i128)] {
        &self.0
    }
}

pub enum Constraint {
    /// `left * right = result`
    Product {
        left: Linear,
        right: Linear,
        result: Linear,
    },
    /// A product that gives a new wire its value. If only one factor is public, it is the left.
    Define {
        left: Linear,
        right: Linear,
        wire: Wire,
    },
    /// `value` is not negative. An honest one is below `2^bits`, and a back end may allow up to
    /// `2^(bits + 6)`.
    NotNegative { value: Linear, bits: u32 },
    /// `flag` is 1 if `value` is zero, and else 0.
    IsZero { value: Linear, flag: Wire },
    /// `cells` are a row of the table.
    Lookup { table: usize, cells: Vec<Cell> },
}

pub struct Cell {
    pub value: Linear,
    /// It differs from each of its column's by less than `2^bits`. A row has at most 250 such bits.
    pub bits: u32,
    /// For a hint, which only the lookup bounds: its least value. `bits` holds for an honest one.
    pub least: Option<i128>,
}

impl Constraint {
    /// All sums of wires in it, except for a table's rows.
    pub fn sums(&self) -> Vec<Linear> {
        match self {
            Self::Product {
                left,
                right,
                result,
            } => vec![left.clone(), right.clone(), result.clone()],
            Self::Define { left, right, wire } => {
                vec![left.clone(), right.clone(), Linear::wire(*wire)]
            }
            Self::NotNegative { value, .. } => vec![value.clone()],
            Self::IsZero { value, flag } => vec![value.clone(), Linear::wire(*flag)],
            Self::Lookup { cells, .. } => cells.iter().map(|cell| cell.value.clone()).collect(),
        }
    }
}

#[derive(Default)]
pub struct System {
    pub wires: Vec<Source>,
    /// Each with the position of its statement. A wire is defined before it is used.
    pub constraints: Vec<(usize, Constraint)>,
    /// Rows of public cells. Two rows with the same keys are equal.
    pub tables: Vec<Vec<Vec<Linear>>>,
}

impl System {
    pub fn is_public(&self, sum: &Linear) -> bool {
        sum.terms()
            .iter()
            .all(|term| self.wires[term.0].is_public())
    }
}
