//! Private values as sums of wires with public coefficients. Putting off the products with those
//! coefficients lets all terms with one price share one constraint.

use std::collections::{BTreeMap, HashMap};

use zeph_language::Result;

use crate::graph::{Graph, Node, Op};
use crate::system::{Constraint, Linear, ONE, Source, System, Wire};

/// A longer or larger form gets a wire of its own, so that no use of it costs much.
const MAX_TERMS: usize = 16;
const MAX_COEFFICIENT: u128 = 1 << 60;

#[derive(Clone)]
pub(crate) struct Form {
    /// Private wires in their order, each once.
    terms: Vec<(Wire, Node)>,
    offset: Node,
}

impl Form {
    pub fn public(offset: Node) -> Self {
        Self {
            terms: Vec::new(),
            offset,
        }
    }
}

/// Builds a system. Its constraints belong to the statement of the graph's origin.
pub(crate) struct Builder<'a> {
    pub graph: &'a mut Graph,
    pub system: System,
    batch_ticks: usize,
    zero: Node,
    one: Node,
    public_wires: HashMap<Node, Wire>,
    products: HashMap<[Linear; 2], Wire>,
}

impl<'a> Builder<'a> {
    pub fn new(graph: &'a mut Graph, batch_ticks: usize) -> Result<Self> {
        Ok(Self {
            zero: graph.constant(0)?,
            one: graph.constant(1)?,
            graph,
            system: System {
                wires: vec![Source::One],
                ..System::default()
            },
            batch_ticks,
            public_wires: HashMap::new(),
            products: HashMap::new(),
        })
    }

    pub fn wire(&mut self, source: Source) -> Wire {
        self.system.wires.push(source);
        self.system.wires.len() - 1
    }

    pub fn require(&mut self, constraint: Constraint) {
        self.system
            .constraints
            .push((self.graph.origin.statement, constraint));
    }

    pub fn product(&mut self, left: Linear, right: Linear) -> Wire {
        let factors = if self.system.is_public(&right) {
            [right, left]
        } else {
            [left, right]
        };
        if let Some(&wire) = self.products.get(&factors) {
            return wire;
        }
        let wire = self.wire(Source::Defined);
        self.products.insert(factors.clone(), wire);
        let [left, right] = factors;
        self.require(Constraint::Define { left, right, wire });
        wire
    }

    pub fn form(&self, wire: Wire) -> Form {
        Form {
            terms: vec![(wire, self.one)],
            offset: self.zero,
        }
    }

    /// The same value with constant coefficients, which takes one product for each other one.
    pub fn linear(&mut self, form: &Form) -> Result<Linear> {
        self.graph.spend(form.terms.len())?;
        let mut terms = self.public(form.offset).terms().to_vec();
        let mut groups = BTreeMap::<Node, Vec<_>>::new();
        for &(wire, coefficient) in &form.terms {
            match self.graph.as_constant(coefficient) {
                Some(constant) => terms.push((wire, constant)),
                None => groups.entry(coefficient).or_default().push((wire, 1)),
            }
        }
        for (coefficient, group) in groups {
            let coefficient = self.public(coefficient);
            terms.push((self.product(coefficient, Linear::of(group)), 1));
        }
        Ok(Linear::of(terms))
    }

    pub fn public(&mut self, node: Node) -> Linear {
        if let Some(constant) = self.graph.as_constant(node) {
            return Linear::constant(constant);
        }
        let known = self.public_wires.get(&node).copied();
        let wire = known.unwrap_or_else(|| self.wire(Source::Public(node)));
        self.public_wires.insert(node, wire);
        Linear::wire(wire)
    }

    /// The same value in a form that is short and small.
    pub fn tidy(&mut self, form: Form) -> Result<Form> {
        let mut numbers = form.terms.iter().map(|term| term.1).chain([form.offset]);
        if form.terms.len() <= MAX_TERMS && numbers.all(|node| self.is_small(node)) {
            Ok(form)
        } else {
            self.name(&form)
        }
    }

    fn name(&mut self, form: &Form) -> Result<Form> {
        let linear = self.linear(form)?;
        let wire = match linear.terms() {
            &[(wire, 1)] if !self.system.wires[wire].is_public() => wire,
            _ => self.product(Linear::wire(ONE), linear),
        };
        Ok(self.form(wire))
    }

    fn is_small(&self, node: Node) -> bool {
        self.graph.interval(node).magnitude() <= MAX_COEFFICIENT
    }

    pub fn sum<'f>(&mut self, forms: impl Iterator<Item = &'f Form>) -> Result<Form> {
        let (mut terms, mut offsets) = (BTreeMap::<Wire, Vec<Node>>::new(), Vec::new());
        for form in forms {
            self.graph.spend(form.terms.len())?;
            offsets.push(form.offset);
            for &(wire, coefficient) in &form.terms {
                terms.entry(wire).or_default().push(coefficient);
            }
        }
        let terms = terms
            .into_iter()
            .map(|(wire, each)| Ok((wire, self.graph.sum(each)?)));
        let (terms, offset) = (terms.collect::<Result<_>>()?, self.graph.sum(offsets)?);
        Ok(self.without_zeros(terms, offset))
    }

    pub fn subtract(&mut self, x: &Form, y: &Form) -> Result<Form> {
        self.merge(x, y, |this, _, x, y| this.graph.subtract(x, y))
    }

    pub fn scale(&mut self, form: &Form, factor: Node) -> Result<Form> {
        let form = if self.is_small(factor) {
            form.clone()
        } else {
            self.name(form)?
        };
        self.merge(&form, &form, |this, _, x, _| this.graph.multiply(x, factor))
    }

    /// By a public condition.
    pub fn select(&mut self, condition: Node, yes: &Form, no: &Form) -> Result<Form> {
        self.merge(yes, no, |this, wire, yes, no| {
            match this.is_zero_unless(wire, condition) {
                true => Ok(yes),
                false => this.graph.select(condition, yes, no),
            }
        })
    }

    /// A sensor commits to zero for a missing tick. A batch beyond the period's end has the
    /// identity as its commitment, which nobody can open to anything but zeros.
    fn is_zero_unless(&self, wire: Wire, condition: Node) -> bool {
        let Source::Reading { input, tick, .. } = self.system.wires[wire] else {
            return false;
        };
        match self.graph[condition].op {
            Op::Live(batch) => tick / self.batch_ticks >= batch,
            ref op => *op == Op::Present { input, tick },
        }
    }

    /// Combines the two coefficients of each wire, and the offsets as those of [`ONE`].
    fn merge(
        &mut self,
        x: &Form,
        y: &Form,
        combine: impl Fn(&mut Self, Wire, Node, Node) -> Result<Node>,
    ) -> Result<Form> {
        let mut pairs = BTreeMap::new();
        for (side, form) in [x, y].into_iter().enumerate() {
            self.graph.spend(form.terms.len())?;
            for &(wire, coefficient) in &form.terms {
                pairs.entry(wire).or_insert([self.zero; 2])[side] = coefficient;
            }
        }
        let terms = pairs
            .into_iter()
            .map(|(wire, [x, y])| Ok((wire, combine(self, wire, x, y)?)));
        let terms = terms.collect::<Result<_>>()?;
        let offset = combine(self, ONE, x.offset, y.offset)?;
        Ok(self.without_zeros(terms, offset))
    }

    fn without_zeros(&self, mut terms: Vec<(Wire, Node)>, offset: Node) -> Form {
        terms.retain(|term| term.1 != self.zero);
        Form { terms, offset }
    }
}
