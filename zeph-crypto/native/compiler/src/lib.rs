//! Compiles a function to one constraint system, in two steps. `unroll` turns it into a graph of
//! scalar operations, and `lower` turns the nodes that depend on readings into constraints. The
//! verifier computes all other nodes itself.

#![forbid(unsafe_code)]

mod classes;
mod evaluate;
mod forms;
mod graph;
mod interval;
mod lower;
mod operations;
pub mod system;
mod unroll;

use zeph_language::syntax::Bounds;
use zeph_language::{Fault, Function, Period, Result, Shape};

use crate::classes::Classes;
use crate::graph::{Graph, Node};
use crate::system::{Source, System};
use crate::unroll::Unrolled;

pub struct Circuit {
    function: Function,
    graph: Graph,
    unrolled: Unrolled,
    system: System,
    /// Only if the function sums a term for each tick.
    classes: Option<Classes>,
}

impl Circuit {
    pub fn compile(shape: Shape) -> Result<Self> {
        let function = Function::new(shape)?;
        let mut graph = Graph::default();
        let unrolled = unroll::unroll(&function, &mut graph)?;
        let needed = graph.needed_by(unrolled.roots());
        let classes = Classes::of(&graph, &needed, unrolled.roots());
        let system = lower::lower(&mut graph, &unrolled, &needed, function.shape().batch_ticks)?;
        graph.finish();
        Ok(Self {
            function,
            graph,
            unrolled,
            system,
            classes,
        })
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn system(&self) -> &System {
        &self.system
    }

    /// How many operations an evaluation takes.
    pub fn operations(&self) -> usize {
        self.graph.len()
    }

    /// What each output can be, by its declared range and by the bounds of all that it uses.
    pub fn output_ranges(&self) -> impl Iterator<Item = &Bounds> {
        self.unrolled.outputs.iter().map(|output| &output.range)
    }

    /// log2(possible outputs + 1), since a refusal is an answer too.
    pub fn leakage_bits(&self) -> f64 {
        let size = |range: &Bounds| range.end().abs_diff(*range.start()) as f64 + 1.0;
        let bits: f64 = self.output_ranges().map(|range| size(range).log2()).sum();
        bits + (1.0 + (-bits).exp2()).log2()
    }

    /// Whether a statement's value or success depends on a reading.
    pub fn is_private(&self, statement: usize) -> bool {
        self.unrolled.private[statement]
    }

    /// Whether readings reach the outputs and checks only through sums of a term for each tick.
    pub fn sums_ticks(&self) -> bool {
        self.classes.is_some()
    }

    /// The fewest ticks with a reading that no output or check can tell apart. 0 unless
    /// [`Self::sums_ticks`], and if no tick has a reading.
    pub fn smallest_class(&self, period: &Period) -> Result<usize> {
        self.function.check_period(period)?;
        let values = self.graph.evaluate(&self.function, period, None);
        Ok(self
            .classes
            .as_ref()
            .map_or(0, |classes| classes.smallest(&self.graph, &values, period)))
    }

    /// The verifier's share of the work: it checks all that is public, and gives each wire its
    /// value. Private wires get 0.
    pub fn public_wires(&self, period: &Period, outputs: &[i64]) -> Result<Vec<i128>> {
        self.function.check_period(period)?;
        let values = self.graph.evaluate(&self.function, period, None);
        let value = |node: Node| self.graph.is_public(node).then(|| values[node.index()]);
        let expected = &self.unrolled.outputs;
        let possible = |(expected, &output): (&unroll::Output, &i64)| {
            expected.range.contains(&output)
                && value(expected.node).is_none_or(|known| known == output.into())
        };
        Fault::unless(
            outputs.len() == expected.len() && expected.iter().zip(outputs).all(possible),
            "the function cannot have these outputs",
        )?;
        for demand in &self.unrolled.demands {
            demand.at.require(
                value(demand.node).is_none_or(|known| demand.is_met_by(known)),
                "this fails",
            )?;
        }
        Ok(self.wires(&values, outputs))
    }

    /// The prover's values, for readings that have been checked. Wires that a constraint defines
    /// get 0.
    pub fn witness(&self, period: &Period, readings: &[Vec<i64>], outputs: &[i64]) -> Vec<i128> {
        self.wires(
            &self.graph.evaluate(&self.function, period, Some(readings)),
            outputs,
        )
    }

    fn wires(&self, values: &[i128], outputs: &[i64]) -> Vec<i128> {
        let value = |source: &Source| match *source {
            Source::One => 1,
            Source::Output(output) => outputs[output].into(),
            Source::Public(node) | Source::Reading { node, .. } | Source::Hint(node) => {
                values[node.index()]
            }
            Source::Defined => 0,
        };
        self.system.wires.iter().map(value).collect()
    }
}
