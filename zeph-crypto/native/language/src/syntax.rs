//! A function's syntax tree.

use std::ops::RangeInclusive;

use crate::Place;

/// A name's number. The inputs have the first numbers, in their order.
pub type Symbol = usize;

pub type Bounds = RangeInclusive<i64>;

pub struct Syntax {
    pub names: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub statements: Vec<Statement>,
    /// The lists of the clock that the source names, and that no input hides.
    pub clocks: Vec<(Symbol, Clock)>,
}

/// A list with a public number for each tick.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clock {
    /// Its position in the period, from 0.
    Tick,
    /// Seconds since local midnight.
    TimeOfDay,
    /// From 1 for Monday to 7.
    Weekday,
}

impl Clock {
    pub(crate) const NAMED: [(&str, Self); 3] = [
        ("tick", Self::Tick),
        ("time_of_day", Self::TimeOfDay),
        ("weekday", Self::Weekday),
    ];

    pub fn read(self, tick: usize, local_seconds: i64) -> i64 {
        const DAY: i64 = 86_400;
        match self {
            Self::Tick => tick as i64,
            Self::TimeOfDay => local_seconds.rem_euclid(DAY),
            // The first day of 1970 was a Thursday.
            Self::Weekday => (local_seconds.div_euclid(DAY) + 3).rem_euclid(7) + 1,
        }
    }
}

pub struct Parameter {
    pub at: Place,
    pub name: Symbol,
    pub layout: Layout,
    /// A list has exactly so many, and a table at most.
    pub rows: usize,
    pub columns: Vec<Bounds>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Number,
    List,
    /// The first `keys` columns tell its rows apart.
    Table {
        keys: usize,
    },
}

pub struct Statement {
    pub at: Place,
    pub role: Role,
    pub value: Expression,
}

pub enum Role {
    Let(Pattern),
    Check,
    Output(Symbol, Option<Bounds>),
}

pub enum Pattern {
    Ignored,
    Name(Place, Symbol),
    Tuple(Place, Vec<Pattern>),
}

pub struct Expression {
    pub at: Place,
    pub kind: Kind,
    /// Of its tree. The parser bounds it, so that no walk overflows the stack.
    pub(crate) height: usize,
}

pub enum Kind {
    Number(i128),
    Truth(bool),
    Name(Symbol),
    Apply(Operator, Vec<Expression>),
    /// `let pattern = first in second`
    Let(Pattern, Box<[Expression; 2]>),
    /// Only ever the last operand of `map` or `fold`.
    Lambda(Pattern, Box<Expression>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Not,
    If,
    Tuple,
    List,
    Index,
    Abs,
    Min,
    Max,
    Sqrt,
    Map,
    Fold,
    Zip,
    Pairs,
    Sum,
    Count,
    Any,
    All,
    Size,
    Find,
    OrElse,
    Present,
}

impl Operator {
    /// Those that are called by name, each with an example for messages.
    pub(crate) const NAMED: [(&str, Self, &str); 16] = [
        ("abs", Self::Abs, "abs(x)"),
        ("all", Self::All, "conditions.all()"),
        ("any", Self::Any, "conditions.any()"),
        ("count", Self::Count, "conditions.count()"),
        ("find", Self::Find, "table.find(key)"),
        ("fold", Self::Fold, "list.fold(0, (total, x) -> total + x)"),
        ("map", Self::Map, "list.map(x -> 2 * x)"),
        ("max", Self::Max, "max(x, y)"),
        ("min", Self::Min, "min(x, y)"),
        ("or_else", Self::OrElse, "attribute.or_else(0)"),
        ("pairs", Self::Pairs, "list.pairs()"),
        ("present", Self::Present, "attribute.present()"),
        ("size", Self::Size, "list.size()"),
        ("sqrt", Self::Sqrt, "sqrt(x)"),
        ("sum", Self::Sum, "numbers.sum()"),
        ("zip", Self::Zip, "zip(list, other)"),
    ];
}

impl Expression {
    pub fn truth(at: Place, holds: bool) -> Self {
        Self {
            at,
            kind: Kind::Truth(holds),
            height: 1,
        }
    }

    /// The parts of an operand that the type check has found to be a lambda.
    pub fn lambda(&self) -> (&Pattern, &Expression) {
        match &self.kind {
            Kind::Lambda(pattern, body) => (pattern, body),
            _ => unreachable!("the type check requires a lambda"),
        }
    }

    /// The position of an operand that the type check has found to be an input.
    pub fn input(&self) -> usize {
        match self.kind {
            Kind::Name(symbol) => symbol,
            _ => unreachable!("the type check requires an input"),
        }
    }
}
