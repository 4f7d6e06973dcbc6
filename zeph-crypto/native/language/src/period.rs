//! What one run of a function is given, and whether that fits the function.

use std::collections::{BTreeMap, HashSet};

use crate::syntax::{Layout, Parameter};
use crate::{Fault, Function, Result};

/// By name. A number is a list of one, and a table is its rows in turn.
pub type Parameters = BTreeMap<String, Vec<i64>>;

/// All that is public about one run.
#[derive(Clone, Debug, Default)]
pub struct Period {
    pub parameters: Parameters,
    /// Each tick's start, in seconds since 1970 on the local clock.
    pub local_seconds: Vec<i64>,
    /// For each input, whether each tick has a reading.
    pub present: Vec<Vec<bool>>,
}

impl Period {
    pub fn ticks(&self) -> usize {
        self.local_seconds.len()
    }
}

impl Function {
    pub fn check_parameters(&self, values: &Parameters) -> Result<()> {
        let syntax = self.syntax();
        let declared: HashSet<_> = syntax
            .parameters
            .iter()
            .map(|p| &syntax.names[p.name])
            .collect();
        if let Some(name) = values.keys().find(|name| !declared.contains(name)) {
            return Err(Fault::new(format!("the function has no parameter {name}")));
        }
        syntax.parameters.iter().try_for_each(|parameter| {
            let name = &syntax.names[parameter.name];
            let numbers = values.get(name).ok_or_else(|| "has no value".to_owned());
            numbers
                .and_then(|numbers| fits(parameter, numbers))
                .map_err(|why| parameter.at.fault(format!("the parameter {name} {why}")))
        })
    }

    pub fn check_period(&self, period: &Period) -> Result<()> {
        let (shape, ticks) = (self.shape(), period.ticks());
        Fault::unless(
            (1..=shape.ticks()).contains(&ticks) && ticks.is_multiple_of(shape.batch_ticks),
            format_args!(
                "a period has 1 to {} batches of {} ticks",
                shape.batches, shape.batch_ticks
            ),
        )?;
        Fault::unless(
            self.has_all_ticks(&period.present, ticks),
            "the period must say for each attribute and tick whether it has a reading",
        )?;
        Fault::unless(
            self.prices_missing() || !period.present.iter().any(|ticks| ticks.contains(&false)),
            "a reading is missing, and the function does not say what that means",
        )?;
        self.check_parameters(&period.parameters)
    }

    /// Checks the period too. What stands at a missing tick is ignored.
    pub fn check_readings(&self, period: &Period, readings: &[Vec<i64>]) -> Result<()> {
        self.check_period(period)?;
        Fault::unless(
            self.has_all_ticks(readings, period.ticks()),
            "each attribute needs one reading for each tick",
        )?;
        for ((input, readings), present) in self
            .shape()
            .inputs
            .iter()
            .zip(readings)
            .zip(&period.present)
        {
            let allowed =
                |(reading, present): (&i64, &bool)| !present || input.bounds.contains(reading);
            Fault::unless(
                readings.iter().zip(present).all(allowed),
                format_args!("a reading of {} is outside its bounds", input.name),
            )?;
        }
        Ok(())
    }

    /// The numbers of one of the parameters, from a period that has been checked.
    pub fn numbers<'a>(&self, parameter: &Parameter, period: &'a Period) -> &'a [i64] {
        &period.parameters[&self.syntax().names[parameter.name]]
    }

    fn has_all_ticks<T>(&self, lists: &[Vec<T>], ticks: usize) -> bool {
        lists.len() == self.shape().inputs.len() && lists.iter().all(|list| list.len() == ticks)
    }
}

fn fits(parameter: &Parameter, numbers: &[i64]) -> std::result::Result<(), String> {
    let (rows, width, given) = (parameter.rows, parameter.columns.len(), numbers.len());
    if let Layout::Table { keys } = parameter.layout {
        if !(1..=rows * width).contains(&given) || !given.is_multiple_of(width) {
            return Err(format!(
                "needs 1 to {rows} rows of {width} numbers, but has {given} numbers"
            ));
        }
        let mut seen = HashSet::new();
        if let Some(row) = numbers
            .chunks(width)
            .position(|row| !seen.insert(&row[..keys]))
        {
            return Err(format!("repeats a key in row {}", row + 1));
        }
    } else if given != rows * width {
        let needed = if rows * width == 1 {
            "one number".into()
        } else {
            format!("{} numbers", rows * width)
        };
        return Err(format!("needs {needed}, but has {given}"));
    }
    let mut cells = numbers.iter().zip(parameter.columns.iter().cycle());
    match cells.find(|(number, bounds)| !bounds.contains(number)) {
        Some((number, bounds)) => Err(format!(
            "has the value {number}, outside {}..{}",
            bounds.start(),
            bounds.end()
        )),
        None => Ok(()),
    }
}
