//! Runs a function on nodes in place of numbers, for the longest period and through both branches
//! of every condition.

use std::collections::HashMap;

use zeph_language::syntax::{Bounds, Clock, Expression, Kind, Layout, Operator, Pattern, Role};
use zeph_language::{Function, Place, Result, Scope};

use crate::graph::{Graph, Node, Op, Origin};
use crate::interval::Interval;

type Value = zeph_language::Value<Node>;

#[derive(Default)]
pub(crate) struct Unrolled {
    pub outputs: Vec<Output>,
    pub demands: Vec<Demand>,
    /// For each statement, whether its value or its success depends on a reading.
    pub private: Vec<bool>,
}

pub(crate) struct Output {
    pub node: Node,
    pub range: Bounds,
    pub origin: Origin,
}

/// A run succeeds only if this node is not negative, or if `exact`, is zero.
pub(crate) struct Demand {
    pub node: Node,
    pub exact: bool,
    pub statement: usize,
    pub at: Place,
}

impl Demand {
    pub fn is_met_by(&self, value: i128) -> bool {
        if self.exact { value == 0 } else { value >= 0 }
    }
}

impl Unrolled {
    /// All that a run reveals.
    pub fn roots(&self) -> impl Iterator<Item = Node> {
        let outputs = self.outputs.iter().map(|output| output.node);
        outputs.chain(self.demands.iter().map(|demand| demand.node))
    }
}

pub(crate) fn unroll(function: &Function, graph: &mut Graph) -> Result<Unrolled> {
    let mut unroller = Unroller {
        function,
        graph,
        scope: Scope::new(function.syntax().names.len()),
        guards: Vec::new(),
        list_tables: HashMap::new(),
        unrolled: Unrolled::default(),
    };
    unroller.declare_inputs()?;
    unroller.declare_parameters()?;
    unroller.statements()?;
    Ok(unroller.unrolled)
}

struct Unroller<'a> {
    function: &'a Function,
    graph: &'a mut Graph,
    scope: Scope<Value>,
    /// The conditions under which the interpreter would get here. Only then may anything fail.
    guards: Vec<Node>,
    /// The tables of public lists that have been indexed, by address. Each keeps its list alive.
    list_tables: HashMap<*const Value, (usize, Value)>,
    unrolled: Unrolled,
}

impl Unroller<'_> {
    fn declare_inputs(&mut self) -> Result<()> {
        let shape = self.function.shape();
        let can_lack_ticks = shape.batches > 1 || self.function.prices_missing();
        for (input, declared) in shape.inputs.iter().enumerate() {
            let bounds = Interval::of(&declared.bounds);
            let bounds = if can_lack_ticks {
                bounds.hull(Interval::point(0))
            } else {
                bounds
            };
            let readings =
                self.per_tick(|graph, tick| graph.insert(Op::Reading { input, tick }, bounds))?;
            self.scope.push(input, readings);
        }
        for &(name, clock) in &self.function.syntax().clocks {
            let times = self.per_tick(|graph, tick| match clock {
                Clock::Tick => graph.constant(tick as i128),
                Clock::TimeOfDay => graph.insert(Op::Clock(clock, tick), Interval::new(0, 86_399)),
                Clock::Weekday => graph.insert(Op::Clock(clock, tick), Interval::new(1, 7)),
            })?;
            self.scope.push(name, times);
        }
        Ok(())
    }

    fn declare_parameters(&mut self) -> Result<()> {
        for (parameter, declared) in self.function.syntax().parameters.iter().enumerate() {
            let width = declared.columns.len();
            let number = |position: usize| {
                let bounds = Interval::of(&declared.columns[position % width]);
                self.graph.insert(
                    Op::Parameter {
                        parameter,
                        position,
                    },
                    bounds,
                )
            };
            let numbers = (0..declared.rows * width)
                .map(number)
                .collect::<Result<Vec<_>>>()?;
            let rows = numbers.chunks(width);
            let value = match declared.layout {
                Layout::Number => Value::Scalar(numbers[0]),
                Layout::List => Value::List(rows.map(Value::row).collect(), None),
                Layout::Table { keys } => {
                    Value::Table(self.graph.table(keys, rows.map(<[_]>::to_vec).collect())?)
                }
            };
            self.scope.push(declared.name, value);
        }
        Ok(())
    }

    fn statements(&mut self) -> Result<()> {
        for (index, statement) in self.function.syntax().statements.iter().enumerate() {
            let origin = Origin {
                statement: index,
                at: statement.at,
            };
            let demands_before = self.unrolled.demands.len();
            self.graph.origin = origin;
            let value = self.evaluate(&statement.value)?;
            self.graph.origin = origin;
            match &statement.role {
                Role::Let(pattern) => self.scope.bind(pattern, &value),
                Role::Check => self.check(value.scalar())?,
                Role::Output(name, declared) => {
                    let range = self.output_range(value.scalar(), declared.as_ref())?;
                    self.unrolled.outputs.push(Output {
                        node: value.scalar(),
                        range,
                        origin,
                    });
                    self.scope.push(*name, value.clone());
                }
            }
            let mut nodes = value.scalars();
            self.graph.spend(nodes.len())?;
            nodes.extend(
                self.unrolled.demands[demands_before..]
                    .iter()
                    .map(|demand| demand.node),
            );
            self.unrolled.private.push(!self.are_public(&nodes));
        }
        Ok(())
    }

    fn output_range(&self, node: Node, declared: Option<&Bounds>) -> Result<Bounds> {
        let (at, possible) = (self.graph.origin.at, self.graph.interval(node));
        let Interval { min, max } =
            declared.map_or(possible, |bounds| possible.intersect(Interval::of(bounds)));
        at.require(min <= max, "this output is never within its range")?;
        match (i64::try_from(min), i64::try_from(max)) {
            (Ok(min), Ok(max)) => Ok(min..=max),
            _ => Err(at.fault("this output can grow beyond 64 bits; give it a range, as in: output x: 0..1000 = ...")),
        }
    }

    fn evaluate(&mut self, expression: &Expression) -> Result<Value> {
        self.graph.origin.at = expression.at;
        self.graph.spend(1)?;
        match &expression.kind {
            Kind::Number(number) => self.graph.constant(*number).map(Value::Scalar),
            Kind::Truth(holds) => self.graph.constant((*holds).into()).map(Value::Scalar),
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

    fn guarded(
        &mut self,
        guard: Node,
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.guards.push(guard);
        let result = body(self);
        self.guards.pop();
        result
    }

    fn apply(&mut self, at: Place, operator: Operator, operands: &[Expression]) -> Result<Value> {
        let truth = |holds| Expression::truth(at, holds);
        match (operator, operands) {
            (Operator::And, [left, right]) => self.branch(left, right, &truth(false)),
            (Operator::Or, [left, right]) => self.branch(left, &truth(true), right),
            (Operator::If, [condition, yes, no]) => self.branch(condition, yes, no),
            (Operator::Map, [list, lambda]) => {
                let list = self.evaluate(list)?;
                let items = list.items().iter().enumerate().map(|(position, item)| {
                    let live = self.live(&list, position)?;
                    self.guarded(live, |this| this.call(lambda.lambda(), item))
                });
                Ok(Value::List(items.collect::<Result<_>>()?, list.fewer()))
            }
            (Operator::Fold, [list, first, lambda]) => {
                let (list, mut state) = (self.evaluate(list)?, self.evaluate(first)?);
                for (position, item) in list.items().iter().enumerate() {
                    let (live, given) = (
                        self.live(&list, position)?,
                        Value::pair(state.clone(), item.clone()),
                    );
                    let next = self.guarded(live, |this| this.call(lambda.lambda(), &given))?;
                    state = self.select(live, &next, &state)?;
                }
                Ok(state)
            }
            (Operator::Present, [input]) => {
                self.per_tick(|graph, tick| present(graph, input.input(), tick))
            }
            (Operator::OrElse, [input, substitute]) => {
                let (readings, substitute) =
                    (self.evaluate(input)?, self.evaluate(substitute)?.scalar());
                let bounds = Interval::of(&self.function.shape().inputs[input.input()].bounds);
                self.per_tick(|graph, tick| {
                    let present = present(graph, input.input(), tick)?;
                    let value =
                        graph.select(present, readings.items()[tick].scalar(), substitute)?;
                    graph.narrow(value, bounds.hull(graph.interval(substitute)))
                })
            }
            _ => {
                let values = operands.iter().map(|operand| self.evaluate(operand));
                let values = values.collect::<Result<_>>()?;
                self.graph.origin.at = at;
                self.combine(operator, values)
            }
        }
    }

    fn branch(
        &mut self,
        condition: &Expression,
        yes: &Expression,
        no: &Expression,
    ) -> Result<Value> {
        let holds = self.evaluate(condition)?.scalar();
        if let Some(constant) = self.graph.as_constant(holds) {
            return self.evaluate(if constant == 1 { yes } else { no });
        }
        let fails = self.graph.not(holds)?;
        let yes = self.guarded(holds, |this| this.evaluate(yes))?;
        let no = self.guarded(fails, |this| this.evaluate(no))?;
        self.select(holds, &yes, &no)
    }

    fn combine(&mut self, operator: Operator, values: Vec<Value>) -> Result<Value> {
        let first = &values[0];
        Ok(match (operator, &values[..]) {
            (Operator::Tuple, _) => Value::Tuple(values.into()),
            (Operator::List, _) => Value::List(values.into(), None),
            (Operator::Zip, lists) => Value::zip(lists),
            (Operator::Pairs, _) => first.pairs(),
            (Operator::Index, [list, index]) => self.index(list, index.scalar())?,
            (Operator::Find, [Value::Table(table), key]) => self.find(*table, key.scalars())?,
            (
                Operator::Sum | Operator::Count | Operator::Size | Operator::Any | Operator::All,
                _,
            ) => Value::Scalar(self.total(operator, first)?),
            (_, [x, rest @ ..]) => Value::Scalar(self.arithmetic(
                operator,
                x.scalar(),
                rest.first().unwrap_or(x).scalar(),
            )?),
            (_, []) => unreachable!("every operator has an operand"),
        })
    }

    fn total(&mut self, operator: Operator, list: &Value) -> Result<Node> {
        let (zero, one) = (self.graph.constant(0)?, self.graph.constant(1)?);
        let terms = list.items().iter().enumerate().map(|(position, item)| {
            let term = match operator {
                Operator::Size => one,
                Operator::All => self.graph.not(item.scalar())?,
                _ => item.scalar(),
            };
            let live = self.live(list, position)?;
            self.graph.select(live, term, zero)
        });
        let terms = terms.collect::<Result<_>>()?;
        let total = self.graph.sum(terms)?;
        match operator {
            Operator::All => self.graph.equal(total, zero),
            Operator::Any => self.arithmetic(Operator::NotEqual, total, zero),
            _ => Ok(total),
        }
    }

    /// An operator with one operand ignores `y`.
    fn arithmetic(&mut self, operator: Operator, x: Node, y: Node) -> Result<Node> {
        let graph = &mut *self.graph;
        match operator {
            Operator::Add => graph.add(x, y),
            Operator::Subtract => graph.subtract(x, y),
            Operator::Multiply => graph.multiply(x, y),
            Operator::Negate => graph.subtract_from(0, x),
            Operator::Abs => graph.abs(x),
            Operator::Min => graph.min(x, y),
            Operator::Max => graph.max(x, y),
            Operator::Not => graph.not(x),
            Operator::Less => graph.greater(y, x),
            Operator::LessOrEqual => graph.at_least(y, x),
            Operator::Greater => graph.greater(x, y),
            Operator::GreaterOrEqual => graph.at_least(x, y),
            Operator::Equal => graph.equal(x, y),
            Operator::NotEqual => graph.equal(x, y).and_then(|equal| graph.not(equal)),
            Operator::Divide | Operator::Remainder => {
                let divisor = self.at_least(y, 1, "this divisor is never positive")?;
                let [quotient, remainder] = self.graph.divide(x, divisor)?;
                Ok(if operator == Operator::Divide {
                    quotient
                } else {
                    remainder
                })
            }
            Operator::Sqrt => {
                let square = self.at_least(x, 0, "this is always the root of a negative number")?;
                self.graph.root(square)
            }
            _ => unreachable!("the other operators are not on scalars"),
        }
    }

    fn index(&mut self, list: &Value, index: Node) -> Result<Value> {
        const OUTSIDE: &str = "this index is always outside its list";
        let items = list.items();
        let index = self.at_least(index, 0, OUTSIDE)?;
        let last = self.graph.constant(items.len() as i128 - 1)?;
        let room = self.graph.subtract(last, index)?;
        self.demand(room, false, OUTSIDE)?;
        let index = self.graph.min(index, last)?;
        if let Some(position) = self.graph.as_constant(index) {
            return Ok(items[position as usize].clone());
        }
        if let Some(table) = self.table_of(list)? {
            let row = self.graph.row(table, &[index])?;
            return Ok(arrange(
                &items[0],
                &mut self.graph.cells(table, row)?.into_iter(),
            ));
        }
        items
            .iter()
            .enumerate()
            .skip(1)
            .try_fold(items[0].clone(), |chosen, (position, item)| {
                let position = self.graph.constant(position as i128)?;
                let is_here = self.graph.equal(index, position)?;
                self.select(is_here, item, &chosen)
            })
    }

    /// From positions to items, if they are all public.
    fn table_of(&mut self, list: &Value) -> Result<Option<usize>> {
        let address = list.items().as_ptr();
        if let Some((table, _)) = self.list_tables.get(&address) {
            return Ok(Some(*table));
        }
        let mut rows = Vec::new();
        for (position, item) in list.items().iter().enumerate() {
            let cells = item.scalars();
            if !self.are_public(&cells) {
                return Ok(None);
            }
            rows.push([vec![self.graph.constant(position as i128)?], cells].concat());
        }
        let table = self.graph.table(1, rows)?;
        self.list_tables.insert(address, (table, list.clone()));
        Ok(Some(table))
    }

    fn find(&mut self, table: usize, mut keys: Vec<Node>) -> Result<Value> {
        let row = if self.are_public(&keys) {
            let row = self.graph.row(table, &keys)?;
            self.demand(row, false, "this key is never found")?;
            row
        } else {
            // The constraints cannot miss, so where the interpreter would not look, they seek the first row.
            let guard = self.guard()?;
            for (column, key) in keys.iter_mut().enumerate() {
                *key = self
                    .graph
                    .select(guard, *key, self.graph.tables[table].rows[0][column])?;
            }
            let row = self.graph.row(table, &keys)?;
            self.push_demand(row, false);
            row
        };
        Ok(Value::row(&self.graph.cells(table, row)?))
    }

    fn check(&mut self, condition: Node) -> Result<()> {
        const NEVER: &str = "this check always fails";
        match self.graph[condition].op {
            Op::NotNegative(node) => self.demand(node, false, NEVER),
            Op::IsZero(node) => self.demand(node, true, NEVER),
            _ => self
                .graph
                .not(condition)
                .and_then(|fails| self.demand(fails, true, NEVER)),
        }
    }

    /// Fails if `x` is below `least`, and returns a node that never is.
    fn at_least(&mut self, x: Node, least: i128, never: &str) -> Result<Node> {
        let least = self.graph.constant(least)?;
        let room = self.graph.subtract(x, least)?;
        self.demand(room, false, never)?;
        self.graph.max(x, least)
    }

    fn demand(&mut self, node: Node, exact: bool, never: &str) -> Result<()> {
        let Interval { min, max } = self.graph.interval(node);
        if min >= 0 && (!exact || max == 0) {
            return Ok(());
        }
        let (guard, zero) = (self.guard()?, self.graph.constant(0)?);
        let node = self.graph.select(guard, node, zero)?;
        let Interval { min, max } = self.graph.interval(node);
        self.graph
            .origin
            .at
            .require(max >= 0 && (!exact || min <= 0), never)?;
        self.push_demand(node, exact);
        Ok(())
    }

    fn push_demand(&mut self, node: Node, exact: bool) {
        let Origin { statement, at } = self.graph.origin;
        self.unrolled.demands.push(Demand {
            node,
            exact,
            statement,
            at,
        });
    }

    fn guard(&mut self) -> Result<Node> {
        self.graph.spend(self.guards.len())?;
        let (zero, one) = (self.graph.constant(0)?, self.graph.constant(1)?);
        self.guards
            .iter()
            .try_fold(one, |outer, &inner| self.graph.select(outer, inner, zero))
    }

    /// Whether the period is long enough for a list to have this item.
    fn live(&mut self, list: &Value, position: usize) -> Result<Node> {
        match list
            .fewer()
            .map(|fewer| (position + fewer) / self.function.shape().batch_ticks)
        {
            None | Some(0) => self.graph.constant(1),
            Some(batch) => self.graph.insert(Op::Live(batch), Interval::CONDITION),
        }
    }

    fn select(&mut self, condition: Node, yes: &Value, no: &Value) -> Result<Value> {
        self.graph.spend(1)?;
        if let Value::Scalar(yes) = yes {
            return self
                .graph
                .select(condition, *yes, no.scalar())
                .map(Value::Scalar);
        }
        let parts = yes.items().iter().zip(no.items());
        parts
            .map(|(yes, no)| self.select(condition, yes, no))
            .collect::<Result<_>>()
            .map(Value::Tuple)
    }

    fn per_tick(
        &mut self,
        mut node: impl FnMut(&mut Graph, usize) -> Result<Node>,
    ) -> Result<Value> {
        let nodes = (0..self.function.shape().ticks()).map(|tick| node(self.graph, tick));
        Ok(Value::per_tick(
            nodes.collect::<Result<Vec<_>>>()?.into_iter(),
        ))
    }

    fn are_public(&self, nodes: &[Node]) -> bool {
        nodes.iter().all(|&node| self.graph.is_public(node))
    }
}

fn present(graph: &mut Graph, input: usize, tick: usize) -> Result<Node> {
    graph.insert(Op::Present { input, tick }, Interval::CONDITION)
}

/// A value with the tuples of `like`, and other scalars.
fn arrange(like: &Value, scalars: &mut impl Iterator<Item = Node>) -> Value {
    match like {
        Value::Scalar(scalar) => Value::Scalar(scalars.next().unwrap_or(*scalar)),
        _ => Value::Tuple(
            like.items()
                .iter()
                .map(|part| arrange(part, scalars))
                .collect(),
        ),
    }
}
