//! Scalar operations, each stored once and after its operands. Every operation has a value for all
//! operands, within its node's interval. What can fail is a `Demand` beside the graph.

use std::collections::HashMap;

use zeph_language::syntax::Clock;
use zeph_language::{Place, Result};

use crate::interval::Interval;

const MAX_NODES: usize = 1_000_000;
const MAX_STEPS: usize = 8_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

impl Node {
    pub(crate) fn at(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(i128),
    /// One of a parameter's numbers. The rows that a table lacks repeat its first.
    Parameter {
        parameter: usize,
        position: usize,
    },
    Clock(Clock, usize),
    /// Whether the period has this batch.
    Live(usize),
    Present {
        input: usize,
        tick: usize,
    },
    /// Zero if the tick is missing, or beyond the period's end.
    Reading {
        input: usize,
        tick: usize,
    },
    Add([Node; 2]),
    Subtract([Node; 2]),
    Multiply([Node; 2]),
    Sum(Box<[Node]>),
    /// The second if the first is 1, and else the third.
    Select([Node; 3]),
    NotNegative(Node),
    IsZero(Node),
    /// The greater of this and zero.
    Excess(Node),
    /// By a positive divisor.
    Quotient([Node; 2]),
    /// Of a number that is not negative.
    Root(Node),
    /// The position of a table's first row with these keys, or -1.
    Row(usize, Box<[Node]>),
    /// In that row, or else in the first.
    Cell {
        table: usize,
        column: usize,
        row: Node,
    },
}

impl Op {
    pub fn operands(&self) -> &[Node] {
        match self {
            Self::Add(two) | Self::Subtract(two) | Self::Multiply(two) | Self::Quotient(two) => two,
            Self::Select(three) => three,
            Self::Sum(many) | Self::Row(_, many) => many,
            Self::NotNegative(one)
            | Self::IsZero(one)
            | Self::Excess(one)
            | Self::Root(one)
            | Self::Cell { row: one, .. } => std::slice::from_ref(one),
            _ => &[],
        }
    }

    /// The same operation on other operands, of which there are as many.
    pub fn with(&self, others: &[Node]) -> Self {
        let two = || [others[0], others[1]];
        match *self {
            Self::Add(_) => Self::Add(two()),
            Self::Subtract(_) => Self::Subtract(two()),
            Self::Multiply(_) => Self::Multiply(two()),
            Self::Quotient(_) => Self::Quotient(two()),
            Self::Select(_) => Self::Select([others[0], others[1], others[2]]),
            Self::Sum(_) => Self::Sum(others.into()),
            Self::Row(table, _) => Self::Row(table, others.into()),
            Self::NotNegative(_) => Self::NotNegative(others[0]),
            Self::IsZero(_) => Self::IsZero(others[0]),
            Self::Excess(_) => Self::Excess(others[0]),
            Self::Root(_) => Self::Root(others[0]),
            Self::Cell { table, column, .. } => Self::Cell {
                table,
                column,
                row: others[0],
            },
            Self::Constant(_)
            | Self::Parameter { .. }
            | Self::Clock(..)
            | Self::Live(_)
            | Self::Present { .. }
            | Self::Reading { .. } => self.clone(),
        }
    }
}

/// Where in the source something comes from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub statement: usize,
    pub at: Place,
}

pub(crate) struct Entry {
    pub op: Op,
    pub interval: Interval,
    /// Whether it depends on no reading.
    pub public: bool,
    pub origin: Origin,
}

/// Of public nodes.
pub(crate) struct Table {
    pub keys: usize,
    pub rows: Vec<Vec<Node>>,
    pub columns: Vec<Interval>,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub entries: Vec<Entry>,
    pub tables: Vec<Table>,
    /// Of the nodes that are added next.
    pub origin: Origin,
    known: HashMap<Op, Node>,
    steps: usize,
}

impl std::ops::Index<Node> for Graph {
    type Output = Entry;

    fn index(&self, node: Node) -> &Entry {
        &self.entries[node.index()]
    }
}

impl Graph {
    /// An operation that can have only one value becomes that constant.
    pub fn insert(&mut self, op: Op, interval: Interval) -> Result<Node> {
        self.spend(1 + op.operands().len())?;
        self.origin.at.require(
            interval.is_allowed(),
            "this can grow beyond 2^126; narrow the bounds of what it uses, or limit it with min",
        )?;
        let op = if interval.min == interval.max {
            Op::Constant(interval.min)
        } else {
            op
        };
        if let Some(&node) = self.known.get(&op) {
            return Ok(node);
        }
        let public = !matches!(op, Op::Reading { .. })
            && op.operands().iter().all(|&node| self.is_public(node));
        let node = Node::at(self.len());
        self.known.insert(op.clone(), node);
        self.entries.push(Entry {
            op,
            interval,
            public,
            origin: self.origin,
        });
        Ok(node)
    }

    /// Notes bounds that hold for all inputs, though the node's operation does not show them.
    pub fn narrow(&mut self, node: Node, bounds: Interval) -> Result<Node> {
        let interval = self.interval(node).intersect(bounds);
        if interval.min == interval.max {
            return self.constant(interval.min);
        }
        self.entries[node.index()].interval = interval;
        Ok(node)
    }

    pub fn table(&mut self, keys: usize, rows: Vec<Vec<Node>>) -> Result<usize> {
        self.spend(rows.len() * rows[0].len())?;
        let column = |column: usize| {
            let cells = rows.iter().map(|row| self.interval(row[column]));
            cells.fold(self.interval(rows[0][column]), Interval::hull)
        };
        let columns = (0..rows[0].len()).map(column).collect();
        self.tables.push(Table {
            keys,
            rows,
            columns,
        });
        Ok(self.tables.len() - 1)
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        self.origin.at.require(
            self.steps <= MAX_STEPS && self.len() < MAX_NODES,
            "the function is too large to prove; simplify it, or shorten its period",
        )
    }

    /// For each node, whether some root uses it.
    pub fn needed_by(&self, roots: impl Iterator<Item = Node>) -> Vec<bool> {
        let mut needed = vec![false; self.len()];
        roots.for_each(|root| needed[root.index()] = true);
        for (index, entry) in self.entries.iter().enumerate().rev() {
            if needed[index] {
                entry
                    .op
                    .operands()
                    .iter()
                    .for_each(|operand| needed[operand.index()] = true);
            }
        }
        needed
    }

    /// Frees what only adding nodes needs.
    pub fn finish(&mut self) {
        self.known = HashMap::new();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn interval(&self, node: Node) -> Interval {
        self[node].interval
    }

    pub fn is_public(&self, node: Node) -> bool {
        self[node].public
    }

    pub fn as_constant(&self, node: Node) -> Option<i128> {
        match self[node].op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }
}
