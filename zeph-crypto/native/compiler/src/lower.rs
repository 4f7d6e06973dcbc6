//! Turns the graph's private nodes into constraints that leave the prover no choice of any value.

use std::collections::HashMap;

use zeph_language::Result;

use crate::forms::{Builder, Form};
use crate::graph::{Graph, Node, Op, Origin};
use crate::interval::Interval;
use crate::system::{Cell, Constraint, Linear, ONE, Source, System, Wire};
use crate::unroll::{Demand, Unrolled};

/// A back end may pack a row into one element of the field.
const MAX_ROW_BITS: u32 = 250;

pub(crate) fn lower(
    graph: &mut Graph,
    unrolled: &Unrolled,
    needed: &[bool],
    batch_ticks: usize,
) -> Result<System> {
    let mut lowering = Lowering {
        builder: Builder::new(graph, batch_ticks)?,
        forms: vec![None; needed.len()],
        tables: HashMap::new(),
    };
    for node in (0..needed.len())
        .filter(|&index| needed[index])
        .map(Node::at)
    {
        if !lowering.builder.graph.is_public(node) {
            lowering.node(node)?;
        }
    }
    for demand in &unrolled.demands {
        lowering.demand(demand)?;
    }
    for (position, output) in unrolled.outputs.iter().enumerate() {
        if !lowering.builder.graph.is_public(output.node) {
            lowering.builder.graph.origin = output.origin;
            let claimed = Linear::wire(lowering.builder.wire(Source::Output(position)));
            let value = lowering.linear(output.node)?;
            lowering.product_is(Linear::wire(ONE), value, claimed);
        }
    }
    Ok(lowering.builder.system)
}

struct Lowering<'a> {
    builder: Builder<'a>,
    /// For each private node that is done.
    forms: Vec<Option<Form>>,
    /// From the graph's tables to the system's.
    tables: HashMap<usize, usize>,
}

impl Lowering<'_> {
    fn node(&mut self, node: Node) -> Result<()> {
        let entry = &self.builder.graph[node];
        let (op, origin) = (entry.op.clone(), entry.origin);
        self.builder.graph.origin = origin;
        let form = match op {
            Op::Reading { input, tick } => {
                let wire = self.builder.wire(Source::Reading { input, tick, node });
                self.builder.form(wire)
            }
            Op::Add(_) | Op::Sum(_) => {
                let forms: Vec<_> = op.operands().iter().map(|&term| self.form(term)).collect();
                self.builder.sum(forms.iter())?
            }
            Op::Subtract([x, y]) => self.builder.subtract(&self.form(x), &self.form(y))?,
            Op::Multiply([x, y]) if self.builder.graph.is_public(x) => {
                self.builder.scale(&self.form(y), x)?
            }
            Op::Multiply([x, y]) if self.builder.graph.is_public(y) => {
                self.builder.scale(&self.form(x), y)?
            }
            Op::Multiply([x, y]) => self.multiply(x, &self.form(y))?,
            Op::Select([condition, yes, no]) => self.select(condition, yes, no)?,
            Op::Row(table, keys) => return self.lookup(node, table, &keys),
            // Its row has given it a wire.
            Op::Cell { .. } => return Ok(()),
            _ => {
                let wire = self.builder.wire(Source::Hint(node));
                self.pin(node, wire, &op)?;
                self.builder.form(wire)
            }
        };
        self.forms[node.index()] = Some(self.builder.tidy(form)?);
        Ok(())
    }

    fn multiply(&mut self, x: Node, y: &Form) -> Result<Form> {
        let (x, y) = (self.linear(x)?, self.builder.linear(y)?);
        let product = self.builder.product(x, y);
        Ok(self.builder.form(product))
    }

    fn select(&mut self, condition: Node, yes: Node, no: Node) -> Result<Form> {
        let graph = &mut *self.builder.graph;
        let change = if graph.is_public(condition) {
            return self
                .builder
                .select(condition, &self.form(yes), &self.form(no));
        } else if graph.is_public(yes) && graph.is_public(no) {
            let difference = graph.subtract(yes, no)?;
            self.builder.scale(&self.form(condition), difference)?
        } else {
            let difference = self.builder.subtract(&self.form(yes), &self.form(no))?;
            self.multiply(condition, &difference)?
        };
        self.builder.sum([self.form(no), change].iter())
    }

    /// Constrains a hint to be its operation's result.
    fn pin(&mut self, node: Node, wire: Wire, op: &Op) -> Result<()> {
        let operand = op.operands()[0];
        let (x, hint, one) = (self.linear(operand)?, Linear::wire(wire), Linear::wire(ONE));
        let (operands, results) = (self.interval(operand), self.interval(node));
        match *op {
            Op::IsZero(_) => self.builder.require(Constraint::IsZero {
                value: x,
                flag: wire,
            }),
            // The hint is 0 or x, so this is x or -x.
            Op::Excess(_) => {
                self.not_negative(hint.plus(1, &hint).plus(-1, &x), operands.magnitude());
                self.product_is(hint.clone(), hint.plus(-1, &x), Linear::default());
            }
            // The hint is 1 or 0, so this is x or -x - 1.
            Op::NotNegative(_) => {
                let kept = Linear::wire(self.builder.product(hint.clone(), x.clone()));
                let most = operands.max.max(-operands.min - 1).unsigned_abs();
                self.not_negative(hint.plus(2, &kept).plus(-1, &x).plus(-1, &one), most);
                self.product_is(hint.clone(), hint.clone(), hint);
            }
            Op::Quotient([_, divisor]) => {
                let most = (self.interval(divisor).max - 1).unsigned_abs();
                let (constant, divisor) = (
                    self.builder.graph.as_constant(divisor),
                    self.linear(divisor)?,
                );
                let remainder = match constant {
                    Some(constant) => x.plus(-constant, &hint),
                    None => x.plus(
                        -1,
                        &Linear::wire(self.builder.product(divisor.clone(), hint.clone())),
                    ),
                };
                self.not_negative(
                    hint.plus(-results.min, &one),
                    results.max.abs_diff(results.min),
                );
                self.not_negative(divisor.plus(-1, &one).plus(-1, &remainder), most);
                self.not_negative(remainder, most);
            }
            Op::Root(_) => {
                let most = results.max.unsigned_abs();
                let remainder = x.plus(
                    -1,
                    &Linear::wire(self.builder.product(hint.clone(), hint.clone())),
                );
                self.not_negative(hint.plus(1, &hint).plus(-1, &remainder), 2 * most);
                self.not_negative(remainder, 2 * most);
                self.not_negative(hint, most);
            }
            _ => unreachable!("the other operations need no hint"),
        }
        Ok(())
    }

    fn lookup(&mut self, row: Node, table: usize, keys: &[Node]) -> Result<()> {
        let columns = self.builder.graph.tables[table].columns.clone();
        let found = self.builder.graph.cells(table, row)?;
        let mut cells = Vec::new();
        for (column, (&node, bounds)) in keys.iter().chain(&found).zip(columns).enumerate() {
            let is_hint = column >= keys.len() && !self.builder.graph.is_public(node);
            if is_hint {
                let wire = self.builder.wire(Source::Hint(node));
                self.forms[node.index()] = Some(self.builder.form(wire));
            }
            let span = bounds.hull(self.interval(node));
            let bits = bits(span.max.abs_diff(span.min));
            cells.push(Cell {
                value: self.linear(node)?,
                bits,
                least: is_hint.then_some(span.min),
            });
        }
        self.builder.graph.origin.at.require(
            cells.iter().map(|cell| cell.bits).sum::<u32>() <= MAX_ROW_BITS,
            format_args!(
                "a key and its row take more than {MAX_ROW_BITS} bits; narrow their bounds"
            ),
        )?;
        let table = self.table(table);
        self.builder.require(Constraint::Lookup { table, cells });
        Ok(())
    }

    fn table(&mut self, table: usize) -> usize {
        *self.tables.entry(table).or_insert_with(|| {
            let rows = self.builder.graph.tables[table].rows.clone();
            let cells = |row: Vec<Node>| {
                row.into_iter()
                    .map(|cell| self.builder.public(cell))
                    .collect()
            };
            let rows = rows.into_iter().map(cells).collect();
            self.builder.system.tables.push(rows);
            self.builder.system.tables.len() - 1
        })
    }

    fn demand(
        &mut self,
        &Demand {
            node,
            exact,
            statement,
            at,
        }: &Demand,
    ) -> Result<()> {
        let graph = &mut *self.builder.graph;
        // The verifier checks what is public, and a row's lookup cannot miss.
        if graph.is_public(node) || matches!(graph[node].op, Op::Row(..)) {
            return Ok(());
        }
        graph.origin = Origin { statement, at };
        let value = self.linear(node)?;
        if exact {
            self.product_is(Linear::wire(ONE), value, Linear::default());
        } else {
            self.not_negative(value, self.interval(node).max.unsigned_abs());
        }
        Ok(())
    }

    fn product_is(&mut self, left: Linear, right: Linear, result: Linear) {
        self.builder.require(Constraint::Product {
            left,
            right,
            result,
        });
    }

    fn not_negative(&mut self, value: Linear, most: u128) {
        self.builder.require(Constraint::NotNegative {
            value,
            bits: bits(most),
        });
    }

    fn form(&self, node: Node) -> Form {
        match self.builder.graph.is_public(node) {
            true => Form::public(node),
            false => self.forms[node.index()]
                .clone()
                .expect("operands come first"),
        }
    }

    fn linear(&mut self, node: Node) -> Result<Linear> {
        self.builder.linear(&self.form(node))
    }

    fn interval(&self, node: Node) -> Interval {
        self.builder.graph.interval(node)
    }
}

fn bits(most: u128) -> u32 {
    most.max(1).ilog2() + 1
}
