//! Finds the ticks that a function cannot tell apart, whoever chooses its parameters.
//!
//! Two ticks are in one class if each sum has the same term for both, once all public values are
//! filled in. Swapping their readings then changes no output and no check.

use std::collections::HashMap;

use zeph_language::Period;

use crate::graph::{Graph, Node, Op};

/// The readings that a node depends on.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    None,
    Tick(usize),
    /// Any, but only through sums of terms that each have one tick.
    Sums,
    Other,
}

pub(crate) struct Classes {
    reaches: Vec<Reach>,
}

impl Classes {
    /// None unless readings reach all roots only through sums. So a `find` or division that can
    /// fail on a single reading gives none.
    pub fn of(
        graph: &Graph,
        needed: &[bool],
        mut roots: impl Iterator<Item = Node>,
    ) -> Option<Self> {
        let mut reaches = Vec::with_capacity(needed.len());
        for (entry, &needed) in graph.entries.iter().zip(needed) {
            let operands = || {
                entry
                    .op
                    .operands()
                    .iter()
                    .map(|operand| reaches[operand.index()])
            };
            let joined = operands().fold(Reach::None, |x, y| match (x, y) {
                (Reach::None, other) | (other, Reach::None) => other,
                _ if x == y => x,
                _ => Reach::Other,
            });
            reaches.push(match entry.op {
                _ if !needed => Reach::None,
                Op::Reading { tick, .. } => Reach::Tick(tick),
                Op::Sum(_)
                    if joined == Reach::Other && operands().all(|each| each != Reach::Other) =>
                {
                    Reach::Sums
                }
                _ => joined,
            });
        }
        let is_safe = |root: Node| matches!(reaches[root.index()], Reach::None | Reach::Sums);
        roots.all(is_safe).then_some(Self { reaches })
    }

    /// Takes the values of the public nodes.
    pub fn smallest(&self, graph: &Graph, values: &[i128], period: &Period) -> usize {
        let mut terms = Terms {
            graph,
            values,
            known: HashMap::new(),
            of_nodes: HashMap::new(),
        };
        let mut ticks = vec![Vec::new(); period.ticks()];
        for (index, (entry, reach)) in graph.entries.iter().zip(&self.reaches).enumerate() {
            match reach {
                Reach::Tick(_) => terms.add(Node::at(index)),
                Reach::Sums => {
                    for &operand in entry.op.operands() {
                        if let Reach::Tick(tick) = self.reaches[operand.index()]
                            && let Some(sums) = ticks.get_mut(tick)
                        {
                            sums.push((index, terms.of(operand)));
                        }
                    }
                }
                Reach::None | Reach::Other => {}
            }
        }
        let mut classes = HashMap::<_, usize>::new();
        for (tick, sums) in ticks.into_iter().enumerate() {
            let present: Vec<_> = period.present.iter().map(|input| input[tick]).collect();
            if present.contains(&true) {
                *classes.entry((present, sums)).or_default() += 1;
            }
        }
        classes.into_values().min().unwrap_or(0)
    }
}

/// Numbers the expressions in one tick's readings, so that equal numbers mean equal functions.
struct Terms<'a> {
    graph: &'a Graph,
    values: &'a [i128],
    known: HashMap<Op, Node>,
    of_nodes: HashMap<Node, Node>,
}

impl Terms<'_> {
    fn add(&mut self, node: Node) {
        let term = match self.graph[node].op {
            Op::Reading { input, .. } => self.number(Op::Reading { input, tick: 0 }),
            Op::Select([condition, yes, no]) if self.graph.is_public(condition) => {
                self.of(if self.values[condition.index()] == 1 {
                    yes
                } else {
                    no
                })
            }
            ref op => {
                let operands: Vec<_> = op
                    .operands()
                    .iter()
                    .map(|&operand| self.of(operand))
                    .collect();
                self.number(op.with(&operands))
            }
        };
        self.of_nodes.insert(node, term);
    }

    fn of(&mut self, node: Node) -> Node {
        match self.graph.is_public(node) {
            true => self.number(Op::Constant(self.values[node.index()])),
            false => self.of_nodes[&node],
        }
    }

    fn number(&mut self, op: Op) -> Node {
        let next = Node::at(self.known.len());
        *self.known.entry(op).or_insert(next)
    }
}
