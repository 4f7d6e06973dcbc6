//! Computes the graph's nodes for one period.

use std::collections::HashMap;

use zeph_language::{Function, Period};

use crate::graph::{Graph, Node, Op};

impl Graph {
    /// Without readings, private nodes get 0. The period and the readings must have been checked,
    /// and the intervals then rule out overflow.
    pub fn evaluate(
        &self,
        function: &Function,
        period: &Period,
        readings: Option<&[Vec<i64>]>,
    ) -> Vec<i128> {
        let declared = &function.syntax().parameters;
        let parameters: Vec<_> = declared
            .iter()
            .map(|each| function.numbers(each, period))
            .collect();
        let present = |input: usize, tick: usize| period.present[input].get(tick) == Some(&true);
        let mut indexes: Vec<Option<HashMap<Vec<i128>, usize>>> = vec![None; self.tables.len()];
        let (mut values, mut key) = (Vec::<i128>::with_capacity(self.len()), Vec::new());
        for entry in &self.entries {
            let of = |node: &Node| values[node.index()];
            let value = match &entry.op {
                _ if !entry.public && readings.is_none() => 0,
                Op::Constant(value) => *value,
                &Op::Parameter {
                    parameter,
                    position,
                } => {
                    let numbers = parameters[parameter];
                    let in_first_row = position % declared[parameter].columns.len();
                    (*numbers.get(position).unwrap_or(&numbers[in_first_row])).into()
                }
                &Op::Clock(clock, tick) => clock
                    .read(tick, *period.local_seconds.get(tick).unwrap_or(&0))
                    .into(),
                Op::Live(batch) => (batch * function.shape().batch_ticks < period.ticks()).into(),
                &Op::Present { input, tick } => present(input, tick).into(),
                &Op::Reading { input, tick } => readings
                    .filter(|_| present(input, tick))
                    .map_or(0, |readings| readings[input][tick].into()),
                Op::Add([x, y]) => of(x) + of(y),
                Op::Subtract([x, y]) => of(x) - of(y),
                Op::Multiply([x, y]) => of(x) * of(y),
                Op::Sum(terms) => terms.iter().map(of).sum(),
                Op::Select([condition, yes, no]) => of(if of(condition) == 1 { yes } else { no }),
                Op::NotNegative(x) => (of(x) >= 0).into(),
                Op::IsZero(x) => (of(x) == 0).into(),
                Op::Excess(x) => of(x).max(0),
                Op::Quotient([x, divisor]) => of(x).div_euclid(of(divisor)),
                Op::Root(x) => of(x).isqrt(),
                Op::Row(table, keys) => {
                    let index = indexes[*table].get_or_insert_with(|| {
                        let rows = self.tables[*table].rows.iter().enumerate().rev();
                        rows.map(|(row, cells)| (cells[..keys.len()].iter().map(of).collect(), row))
                            .collect()
                    });
                    key.clear();
                    key.extend(keys.iter().map(of));
                    index.get(&key).map_or(-1, |&row| row as i128)
                }
                Op::Cell { table, column, row } => {
                    of(&self.tables[*table].rows[of(row).max(0) as usize][*column])
                }
            };
            debug_assert!(
                !entry.public && readings.is_none()
                    || (entry.interval.min..=entry.interval.max).contains(&value),
                "a value is outside its interval"
            );
            values.push(value);
        }
        values
    }
}
