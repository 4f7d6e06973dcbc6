//! Runs a function on readings. A proof must give the same outputs, and exist only if this succeeds.

use std::collections::HashMap;

use crate::syntax::{Expression, Kind, Layout, Operator, Pattern, Role};
use crate::{Function, Period, Place, Result, Scope};

type Value = crate::Value<i128>;

impl Function {
    /// Takes one reading for each input and tick, and returns the outputs.
    pub fn run(&self, period: &Period, readings: &[Vec<i64>]) -> Result<Vec<i64>> {
        self.check_readings(period, readings)?;
        let mut run = Run::new(self, period, readings);
        let mut outputs = Vec::new();
        for statement in &self.syntax().statements {
            let (at, value) = (statement.at, run.evaluate(&statement.value)?);
            match &statement.role {
                Role::Let(pattern) => run.scope.bind(pattern, &value),
                Role::Check => at.require(value.scalar() == 1, "this check fails")?,
                Role::Output(name, bounds) => {
                    let allowed =
                        |output: &i64| bounds.as_ref().is_none_or(|bounds| bounds.contains(output));
                    let output = i64::try_from(value.scalar()).ok().filter(allowed);
                    outputs
                        .push(output.ok_or_else(|| at.fault("this output is outside its range"))?);
                    run.scope.push(*name, value);
                }
            }
        }
        Ok(outputs)
    }
}

struct Run<'a> {
    period: &'a Period,
    readings: &'a [Vec<i64>],
    scope: Scope<Value>,
    tables: Vec<HashMap<Vec<i128>, Value>>,
}

impl<'a> Run<'a> {
    fn new(function: &Function, period: &'a Period, readings: &'a [Vec<i64>]) -> Self {
        let syntax = function.syntax();
        let (mut scope, mut tables) = (Scope::new(syntax.names.len()), Vec::new());
        for (input, readings) in readings.iter().enumerate() {
            scope.push(
                input,
                Value::per_tick(readings.iter().map(|&reading| reading.into())),
            );
        }
        for (name, clock) in &syntax.clocks {
            let times = period.local_seconds.iter().enumerate();
            scope.push(
                *name,
                Value::per_tick(times.map(|(tick, &time)| clock.read(tick, time).into())),
            );
        }
        for parameter in &syntax.parameters {
            let numbers: Vec<i128> = function
                .numbers(parameter, period)
                .iter()
                .map(|&n| n.into())
                .collect();
            let rows = numbers.chunks(parameter.columns.len());
            let value = match parameter.layout {
                Layout::Number => Value::Scalar(numbers[0]),
                Layout::List => Value::List(rows.map(Value::row).collect(), None),
                Layout::Table { keys } => {
                    tables.push(
                        rows.map(|row| (row[..keys].to_vec(), Value::row(&row[keys..])))
                            .collect(),
                    );
                    Value::Table(tables.len() - 1)
                }
            };
            scope.push(parameter.name, value);
        }
        Self {
            period,
            readings,
            scope,
            tables,
        }
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        match &expression.kind {
            Kind::Number(number) => Ok(Value::Scalar(*number)),
            Kind::Truth(holds) => Ok(truth(*holds)),
            Kind::Name(name) => Ok(self.scope.value(*name)),
            Kind::Apply(operator, operands) => self.apply(expression.at, *operator, operands),
            Kind::Let(pattern, parts) => {
                let value = self.evaluate(&parts[0])?;
                self.call((pattern, &parts[1]), &value)
            }
            Kind::Lambda(..) => unreachable!("a lambda is only ever called"),
        }
    }

    fn call(&mut self, (pattern, body): (&Pattern, &Expression), given: &Value) -> Result<Value> {
        self.scope.bind(pattern, given);
        let result = self.evaluate(body);
        self.scope.unbind(pattern);
        result
    }

    fn holds(&mut self, condition: &Expression) -> Result<bool> {
        Ok(self.evaluate(condition)?.scalar() == 1)
    }

    /// Starts with the operators that do not simply evaluate each operand once.
    fn apply(&mut self, at: Place, operator: Operator, operands: &[Expression]) -> Result<Value> {
        Ok(match (operator, operands) {
            (Operator::And, [left, right]) => truth(self.holds(left)? && self.holds(right)?),
            (Operator::Or, [left, right]) => truth(self.holds(left)? || self.holds(right)?),
            (Operator::If, [condition, yes, no]) => {
                let taken = if self.holds(condition)? { yes } else { no };
                self.evaluate(taken)?
            }
            (Operator::Map, [list, lambda]) => {
                let list = self.evaluate(list)?;
                let items = list
                    .items()
                    .iter()
                    .map(|item| self.call(lambda.lambda(), item));
                Value::List(items.collect::<Result<_>>()?, list.fewer())
            }
            (Operator::Fold, [list, first, lambda]) => {
                let (list, mut state) = (self.evaluate(list)?, self.evaluate(first)?);
                for item in list.items() {
                    state = self.call(lambda.lambda(), &Value::pair(state, item.clone()))?;
                }
                state
            }
            (Operator::Present, [input]) => Value::per_tick(
                self.period.present[input.input()]
                    .iter()
                    .map(|&present| present.into()),
            ),
            (Operator::OrElse, [input, substitute]) => {
                let substitute = self.evaluate(substitute)?.scalar();
                let ticks = self.readings[input.input()]
                    .iter()
                    .zip(&self.period.present[input.input()]);
                Value::per_tick(
                    ticks.map(
                        |(&reading, &present)| if present { reading.into() } else { substitute },
                    ),
                )
            }
            _ => {
                let values = operands.iter().map(|operand| self.evaluate(operand));
                let values = values.collect::<Result<_>>()?;
                self.combine(at, operator, values)?
            }
        })
    }

    fn combine(&self, at: Place, operator: Operator, values: Vec<Value>) -> Result<Value> {
        let first = &values[0];
        let mut scalars = first.items().iter().map(Value::scalar);
        Ok(match (operator, &values[..]) {
            (Operator::Tuple, _) => Value::Tuple(values.into()),
            (Operator::List, _) => Value::List(values.into(), None),
            (Operator::Zip, lists) => Value::zip(lists),
            (Operator::Pairs, _) => first.pairs(),
            (Operator::Size, _) => Value::Scalar(first.items().len() as i128),
            (Operator::Any, _) => truth(scalars.any(|item| item == 1)),
            (Operator::All, _) => truth(scalars.all(|item| item == 1)),
            (Operator::Sum | Operator::Count, _) => Value::Scalar(
                scalars.try_fold(0, |sum, item| arithmetic(at, Operator::Add, sum, item))?,
            ),
            (Operator::Index, [list, index]) => {
                let item = usize::try_from(index.scalar())
                    .ok()
                    .and_then(|index| list.items().get(index));
                item.ok_or_else(|| at.fault("this index is outside its list"))?
                    .clone()
            }
            (Operator::Find, [Value::Table(table), key]) => {
                let row = self.tables[*table].get(&key.scalars());
                row.ok_or_else(|| at.fault("the table has no row with this key"))?
                    .clone()
            }
            _ => Value::Scalar(arithmetic(
                at,
                operator,
                first.scalar(),
                values.get(1).map_or(0, Value::scalar),
            )?),
        })
    }
}

/// An operator with one operand ignores `y`.
fn arithmetic(at: Place, operator: Operator, x: i128, y: i128) -> Result<i128> {
    use Operator::*;
    let result = match operator {
        Divide | Remainder if y < 1 => return Err(at.fault("this divisor is not positive")),
        Sqrt if x < 0 => return Err(at.fault("this is the root of a negative number")),
        Add => x.checked_add(y),
        Subtract => x.checked_sub(y),
        Multiply => x.checked_mul(y),
        Divide => x.checked_div_euclid(y),
        Remainder => x.checked_rem_euclid(y),
        Negate => x.checked_neg(),
        Abs => x.checked_abs(),
        Sqrt => x.checked_isqrt(),
        Min => Some(x.min(y)),
        Max => Some(x.max(y)),
        Not => Some(1 - x),
        Less => Some((x < y).into()),
        LessOrEqual => Some((x <= y).into()),
        Greater => Some((x > y).into()),
        GreaterOrEqual => Some((x >= y).into()),
        Equal => Some((x == y).into()),
        NotEqual => Some((x != y).into()),
        _ => unreachable!("the other operators are not on scalars"),
    };
    result.ok_or_else(|| at.fault("this value is too large"))
}

fn truth(holds: bool) -> Value {
    Value::Scalar(holds.into())
}
