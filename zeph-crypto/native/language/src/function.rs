//! A function that has been parsed and has passed the type check.

use std::collections::HashSet;

use crate::syntax::{Bounds, Role, Syntax};
use crate::{Fault, Result, grammar, types};

const MAX_SOURCE_BYTES: usize = 1 << 16;
const MAX_READINGS: usize = 1 << 15;
const MAX_INPUTS: usize = 64;

/// A list of readings, which the source uses by this name. Its sensor enforces the bounds.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub bounds: Bounds,
}

/// All that a function's constraints depend on.
#[derive(Clone, Debug)]
pub struct Shape {
    pub source: String,
    pub inputs: Vec<Input>,
    pub batch_ticks: usize,
    /// A period has from one to so many batches.
    pub batches: usize,
}

impl Shape {
    /// Of the longest period.
    pub fn ticks(&self) -> usize {
        self.batch_ticks.saturating_mul(self.batches)
    }

    fn check(&self) -> Result<()> {
        let inputs = self.inputs.len();
        let names: HashSet<_> = self.inputs.iter().map(|input| &input.name).collect();
        Fault::unless(
            self.source.len() <= MAX_SOURCE_BYTES,
            format_args!("a function has at most {MAX_SOURCE_BYTES} bytes"),
        )?;
        Fault::unless(
            (1..=MAX_INPUTS).contains(&inputs) && names.len() == inputs,
            format_args!("a function reads 1 to {MAX_INPUTS} different attributes"),
        )?;
        Fault::unless(
            (1..=MAX_READINGS).contains(&self.ticks().saturating_mul(inputs)),
            format_args!("a period has 1 to {MAX_READINGS} readings"),
        )?;
        Fault::unless(
            self.inputs.iter().all(|input| !input.bounds.is_empty()),
            "an attribute's lower bound is above its upper one",
        )
    }
}

pub struct Function {
    shape: Shape,
    syntax: Syntax,
    prices_missing: bool,
}

impl Function {
    pub fn new(shape: Shape) -> Result<Self> {
        shape.check()?;
        let syntax = grammar::parse(&shape.source, &shape.inputs)?;
        let prices_missing = types::check(&shape, &syntax)?;
        Ok(Self {
            shape,
            syntax,
            prices_missing,
        })
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn syntax(&self) -> &Syntax {
        &self.syntax
    }

    /// Whether the source says what a missing reading means.
    pub fn prices_missing(&self) -> bool {
        self.prices_missing
    }

    pub fn output_names(&self) -> impl Iterator<Item = &str> {
        self.syntax
            .statements
            .iter()
            .filter_map(|statement| match statement.role {
                Role::Output(name, _) => Some(self.syntax.names[name].as_str()),
                _ => None,
            })
    }
}
