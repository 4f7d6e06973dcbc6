//! The type check. A list's type has its length, so the check also bounds the work of a run.

use std::collections::HashSet;
use std::fmt;

use crate::syntax::{Expression, Kind, Layout, Operator, Parameter, Pattern, Role, Symbol, Syntax};
use crate::{Fault, Place, Result, Scope, Shape};

const MAX_STATEMENTS: usize = 128;
const MAX_PARAMETER_NUMBERS: usize = 1 << 14;
const MAX_TUPLE_SCALARS: usize = 32;
const MAX_STEPS: usize = 4_000_000;

#[derive(Clone, PartialEq)]
enum Type {
    Number,
    Condition,
    Tuple(Vec<Type>),
    List(Box<Type>, Length),
    /// From keys to values.
    Table(Box<[Type; 2]>),
    /// Only in the scope. Where it is used, it is a list.
    Input,
}

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Fixed(usize),
    /// The period's ticks, less so many.
    Ticks(usize),
}

impl Type {
    fn row(columns: usize) -> Self {
        if columns == 1 {
            Self::Number
        } else {
            Self::Tuple(vec![Self::Number; columns])
        }
    }

    fn per_tick(item: Self) -> Self {
        Self::List(item.into(), Length::Ticks(0))
    }

    fn scalars(&self) -> usize {
        match self {
            Self::Tuple(parts) => parts.iter().map(Self::scalars).sum(),
            _ => 1,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number => write!(f, "number"),
            Self::Condition => write!(f, "condition"),
            Self::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(Self::to_string).collect();
                write!(f, "tuple ({})", parts.join(", "))
            }
            Self::List(item, Length::Fixed(length)) => write!(f, "list[{length}] of {item}"),
            Self::List(item, Length::Ticks(0)) => write!(f, "list[ticks] of {item}"),
            Self::List(item, Length::Ticks(fewer)) => write!(f, "list[ticks - {fewer}] of {item}"),
            Self::Table(_) => write!(f, "table"),
            Self::Input => write!(f, "attribute"),
        }
    }
}

/// Returns whether the function prices missing readings.
pub(crate) fn check(shape: &Shape, syntax: &Syntax) -> Result<bool> {
    let mut checker = Checker {
        syntax,
        ticks: shape.ticks(),
        scope: Scope::new(syntax.names.len()),
        defined: (0..shape.inputs.len()).collect(),
        steps: 0,
        repeats: 1,
        prices_missing: false,
        unpriced: None,
    };
    for input in 0..shape.inputs.len() {
        checker.scope.push(input, Type::Input);
    }
    for (name, _) in &syntax.clocks {
        checker.scope.push(*name, Type::per_tick(Type::Number));
    }
    checker.parameters()?;
    checker.statements()?;
    match checker.unpriced {
        Some((at, input)) if checker.prices_missing => Err(at.fault(format!(
            "this function accepts missing readings, so say what one of {0} counts as: {0}.or_else(...)",
            syntax.names[input]
        ))),
        _ => Ok(checker.prices_missing),
    }
}

struct Checker<'a> {
    syntax: &'a Syntax,
    ticks: usize,
    scope: Scope<Type>,
    /// The names that no statement may take again.
    defined: HashSet<Symbol>,
    steps: usize,
    /// How often the lambdas around the current expression run it.
    repeats: usize,
    prices_missing: bool,
    /// The first use of an input that would take a missing reading for zero.
    unpriced: Option<(Place, Symbol)>,
}

impl Checker<'_> {
    fn parameters(&mut self) -> Result<()> {
        let mut numbers = 0usize;
        for &Parameter {
            at,
            name,
            layout,
            rows,
            ref columns,
        } in &self.syntax.parameters
        {
            let width = columns.len();
            numbers = numbers.saturating_add(rows.saturating_mul(width));
            at.require(rows > 0, "a list or table needs at least one row")?;
            at.require(
                width <= MAX_TUPLE_SCALARS,
                format_args!("a row has at most {MAX_TUPLE_SCALARS} numbers"),
            )?;
            at.require(
                numbers <= MAX_PARAMETER_NUMBERS,
                format_args!(
                    "all parameters together have at most {MAX_PARAMETER_NUMBERS} numbers"
                ),
            )?;
            let declared = match layout {
                Layout::Number => Type::Number,
                Layout::List => Type::List(Type::row(width).into(), Length::Fixed(rows)),
                Layout::Table { keys } => Type::Table([keys, width - keys].map(Type::row).into()),
            };
            self.define(&Pattern::Name(at, name), declared)?;
        }
        Ok(())
    }

    fn statements(&mut self) -> Result<()> {
        let statements = &self.syntax.statements;
        if let Some(extra) = statements.get(MAX_STATEMENTS) {
            return Err(extra.at.fault(format!(
                "a function has at most {MAX_STATEMENTS} statements"
            )));
        }
        for statement in statements {
            let value = &statement.value;
            match &statement.role {
                Role::Let(pattern) => {
                    let found = self.infer(value)?;
                    self.define(pattern, found)?;
                }
                Role::Check => self.expect(value, &Type::Condition)?,
                Role::Output(name, _) => {
                    let found = self.scalar(value)?;
                    self.define(&Pattern::Name(statement.at, *name), found)?;
                }
            }
        }
        Fault::unless(
            statements
                .iter()
                .any(|statement| matches!(statement.role, Role::Output(..))),
            "a function needs an output, such as: output total = ...",
        )
    }

    fn define(&mut self, pattern: &Pattern, found: Type) -> Result<()> {
        let mut taken = std::mem::take(&mut self.defined);
        self.bind(pattern, found, &mut taken)?;
        self.defined = taken;
        Ok(())
    }

    fn bind(&mut self, pattern: &Pattern, found: Type, taken: &mut HashSet<Symbol>) -> Result<()> {
        match (pattern, found) {
            (Pattern::Ignored, _) => Ok(()),
            (Pattern::Name(at, name), found) => {
                self.scope.push(*name, found);
                self.spend(*at, 1)?;
                at.require(
                    taken.insert(*name),
                    format_args!("the name {} is taken", self.syntax.names[*name]),
                )
            }
            (Pattern::Tuple(_, parts), Type::Tuple(types)) if parts.len() == types.len() => parts
                .iter()
                .zip(types)
                .try_for_each(|(part, found)| self.bind(part, found, taken)),
            (Pattern::Tuple(at, parts), found) => Err(at.fault(format!(
                "this names {} parts, but is given a {found}",
                parts.len()
            ))),
        }
    }

    fn infer(&mut self, expression: &Expression) -> Result<Type> {
        let at = expression.at;
        self.spend(at, 1)?;
        match &expression.kind {
            Kind::Number(_) => Ok(Type::Number),
            Kind::Truth(_) => Ok(Type::Condition),
            Kind::Name(name) => match self.scope.get(*name) {
                Some(Type::Input) => {
                    self.unpriced.get_or_insert((at, *name));
                    Ok(Type::per_tick(Type::Number))
                }
                Some(found) => Ok(found.clone()),
                None => Err(at.fault(format!(
                    "{} is not defined here, and is no attribute that the function reads",
                    self.syntax.names[*name]
                ))),
            },
            Kind::Apply(operator, operands) => self.apply(at, *operator, operands),
            Kind::Let(pattern, parts) => {
                let found = self.infer(&parts[0])?;
                self.within(pattern, found, &parts[1])
            }
            Kind::Lambda(..) => {
                Err(at.fault("only map and fold take a lambda, as their last argument"))
            }
        }
    }

    fn apply(&mut self, at: Place, operator: Operator, operands: &[Expression]) -> Result<Type> {
        use Operator::*;
        use Type::{Condition, Number};
        match (operator, operands) {
            (Add | Subtract | Multiply | Divide | Remainder | Min | Max, [_, _])
            | (Negate | Abs | Sqrt, [_]) => self.expect_all(operands, &Number).map(|()| Number),
            (Less | LessOrEqual | Greater | GreaterOrEqual, _) => {
                self.expect_all(operands, &Number).map(|()| Condition)
            }
            (And | Or | Not, _) => self.expect_all(operands, &Condition).map(|()| Condition),
            (Equal | NotEqual, [left, right]) => {
                let found = self.scalar(left)?;
                self.expect(right, &found).map(|()| Condition)
            }
            (If, [condition, yes, no]) => {
                self.expect(condition, &Condition)?;
                let found = self.item(yes)?;
                self.expect(no, &found).map(|()| found)
            }
            (Tuple, _) => tuple(
                at,
                operands
                    .iter()
                    .map(|part| self.item(part))
                    .collect::<Result<_>>()?,
            ),
            (List, [first, rest @ ..]) => {
                let item = self.item(first)?;
                self.expect_all(rest, &item)?;
                Ok(Type::List(item.into(), Length::Fixed(operands.len())))
            }
            (Find, [table, key]) => match self.infer(table)? {
                Type::Table(types) => self.expect(key, &types[0]).map(|()| types[1].clone()),
                found => Err(mismatch(table, "table", &found)),
            },
            (OrElse, [input, substitute]) => {
                self.priced(input)?;
                self.expect(substitute, &Number)
                    .map(|()| Type::per_tick(Number))
            }
            (Present, [input]) => self.priced(input).map(|()| Type::per_tick(Condition)),
            _ => self.over_lists(at, operator, operands),
        }
    }

    fn over_lists(
        &mut self,
        at: Place,
        operator: Operator,
        operands: &[Expression],
    ) -> Result<Type> {
        use Operator::*;
        let misused = || {
            let named = Operator::NAMED.iter().find(|named| named.1 == operator);
            at.fault(format!(
                "write this as in {}",
                named.map_or("list[0]", |named| named.2)
            ))
        };
        let [list, rest @ ..] = operands else {
            return Err(misused());
        };
        if !matches!(
            (operator, rest.len()),
            (Map | Index, 1) | (Fold, 2) | (Zip, 1..) | (Pairs | Sum | Count | Any | All | Size, 0)
        ) {
            return Err(misused());
        }
        let (item, length) = self.list(list)?;
        if operator != Index {
            self.spend(at, self.most(length) * operands.len())?;
        }
        let of = |needed: Type, result: Type| match item == needed {
            true => Ok(result),
            false => Err(at.fault(format!(
                "this needs a list of {needed}, but is given one of {item}"
            ))),
        };
        match operator {
            Sum => of(Type::Number, Type::Number),
            Count => of(Type::Condition, Type::Number),
            Any | All => of(Type::Condition, Type::Condition),
            Size => Ok(Type::Number),
            Index => {
                at.require(
                    matches!(length, Length::Fixed(_)),
                    "a list of ticks has no fixed length, so use map or fold",
                )?;
                self.expect(&rest[0], &Type::Number).map(|()| item)
            }
            Map => Ok(Type::List(
                self.lambda(&rest[0], item, length)?.into(),
                length,
            )),
            Fold => {
                let state = self.item(&rest[0])?;
                let next = self.lambda(&rest[1], Type::Tuple(vec![state.clone(), item]), length)?;
                if next == state {
                    Ok(state)
                } else {
                    Err(mismatch(rest[1].lambda().1, &state, &next))
                }
            }
            Pairs => {
                let length = match length {
                    Length::Fixed(1) => return Err(at.fault("a list of one has no pairs")),
                    Length::Fixed(length) => Length::Fixed(length - 1),
                    Length::Ticks(fewer) => Length::Ticks(fewer + 1),
                };
                Ok(Type::List(
                    tuple(at, vec![item.clone(), item])?.into(),
                    length,
                ))
            }
            _ => {
                let mut items = vec![item];
                for other in rest {
                    let (item, other_length) = self.list(other)?;
                    other
                        .at
                        .require(other_length == length, "zip needs lists of the same length")?;
                    items.push(item);
                }
                Ok(Type::List(tuple(at, items)?.into(), length))
            }
        }
    }

    fn lambda(&mut self, lambda: &Expression, given: Type, length: Length) -> Result<Type> {
        let Kind::Lambda(pattern, body) = &lambda.kind else {
            return Err(lambda.at.fault("expected a lambda, such as x -> 2 * x"));
        };
        let outside = self.repeats;
        self.repeats = outside.saturating_mul(self.most(length));
        let found = self.within(pattern, given, body)?;
        self.repeats = outside;
        not_a_collection(body, found)
    }

    fn within(&mut self, pattern: &Pattern, given: Type, body: &Expression) -> Result<Type> {
        self.bind(pattern, given, &mut HashSet::new())?;
        let found = self.infer(body)?;
        self.scope.unbind(pattern);
        Ok(found)
    }

    fn priced(&mut self, input: &Expression) -> Result<()> {
        self.prices_missing = true;
        let is_input =
            matches!(input.kind, Kind::Name(name) if self.scope.get(name) == Some(&Type::Input));
        input.at.require(
            is_input,
            "only an attribute that the function reads can have missing readings",
        )?;
        self.spend(input.at, self.ticks)
    }

    fn expect(&mut self, expression: &Expression, needed: &Type) -> Result<()> {
        let found = self.infer(expression)?;
        if found == *needed {
            Ok(())
        } else {
            Err(mismatch(expression, needed, &found))
        }
    }

    fn expect_all(&mut self, expressions: &[Expression], needed: &Type) -> Result<()> {
        expressions
            .iter()
            .try_for_each(|each| self.expect(each, needed))
    }

    fn scalar(&mut self, expression: &Expression) -> Result<Type> {
        match self.infer(expression)? {
            found @ (Type::Number | Type::Condition) => Ok(found),
            found => Err(mismatch(expression, "number or condition", &found)),
        }
    }

    fn item(&mut self, expression: &Expression) -> Result<Type> {
        not_a_collection(expression, self.infer(expression)?)
    }

    fn list(&mut self, expression: &Expression) -> Result<(Type, Length)> {
        match self.infer(expression)? {
            Type::List(item, length) => Ok((*item, length)),
            found => Err(mismatch(expression, "list", &found)),
        }
    }

    fn most(&self, length: Length) -> usize {
        match length {
            Length::Fixed(length) => length,
            Length::Ticks(fewer) => self.ticks.saturating_sub(fewer),
        }
    }

    fn spend(&mut self, at: Place, steps: usize) -> Result<()> {
        self.steps = self
            .steps
            .saturating_add(steps.saturating_mul(self.repeats));
        at.require(
            self.steps <= MAX_STEPS,
            format_args!(
                "the function takes more than {MAX_STEPS} steps; simplify it, or shorten its period"
            ),
        )
    }
}

fn tuple(at: Place, parts: Vec<Type>) -> Result<Type> {
    let tuple = Type::Tuple(parts);
    at.require(
        tuple.scalars() <= MAX_TUPLE_SCALARS,
        format_args!("a tuple has at most {MAX_TUPLE_SCALARS} values"),
    )?;
    Ok(tuple)
}

fn not_a_collection(expression: &Expression, found: Type) -> Result<Type> {
    match found {
        Type::List(..) | Type::Table(_) => {
            Err(mismatch(expression, "number, condition or tuple", &found))
        }
        _ => Ok(found),
    }
}

fn mismatch(expression: &Expression, needed: impl fmt::Display, found: &Type) -> Fault {
    expression
        .at
        .fault(format!("expected a {needed}, but this is a {found}"))
}
