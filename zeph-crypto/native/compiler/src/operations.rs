//! Adds operations to the graph, each with its interval, and leaves out those that change nothing.

use zeph_language::Result;

use crate::graph::{Graph, Node, Op};
use crate::interval::Interval;

impl Graph {
    pub fn constant(&mut self, value: i128) -> Result<Node> {
        self.insert(Op::Constant(value), Interval::point(value))
    }

    pub fn add(&mut self, x: Node, y: Node) -> Result<Node> {
        match (self.as_constant(x), self.as_constant(y)) {
            (Some(0), _) => Ok(y),
            (_, Some(0)) => Ok(x),
            _ => self.insert(Op::Add([x, y]), self.interval(x).plus(self.interval(y))),
        }
    }

    pub fn subtract(&mut self, x: Node, y: Node) -> Result<Node> {
        match self.as_constant(y) {
            Some(0) => Ok(x),
            _ if x == y => self.constant(0),
            _ => self.insert(
                Op::Subtract([x, y]),
                self.interval(x).minus(self.interval(y)),
            ),
        }
    }

    pub fn subtract_from(&mut self, constant: i128, x: Node) -> Result<Node> {
        let constant = self.constant(constant)?;
        self.subtract(constant, x)
    }

    pub fn shift(&mut self, x: Node, constant: i128) -> Result<Node> {
        let constant = self.constant(constant)?;
        self.add(x, constant)
    }

    pub fn multiply(&mut self, x: Node, y: Node) -> Result<Node> {
        let factors = match (self.as_constant(x), self.as_constant(y)) {
            (Some(1), _) => return Ok(y),
            (_, Some(1)) => return Ok(x),
            _ if x == y => [self.interval(x).abs(); 2],
            _ => [self.interval(x), self.interval(y)],
        };
        self.insert(
            Op::Multiply([x, y]),
            factors[0].corners(factors[1], i128::saturating_mul),
        )
    }

    pub fn sum(&mut self, mut terms: Vec<Node>) -> Result<Node> {
        self.spend(terms.len())?;
        terms.retain(|&term| self.as_constant(term) != Some(0));
        if let [term] = terms[..] {
            return Ok(term);
        }
        let mut interval = Interval::point(0);
        for &term in &terms {
            // Once a partial sum is beyond the limit, the whole is refused.
            if interval.is_allowed() {
                interval = interval.plus(self.interval(term));
            }
        }
        self.insert(Op::Sum(terms.into()), interval)
    }

    pub fn select(&mut self, condition: Node, yes: Node, no: Node) -> Result<Node> {
        match [condition, yes, no].map(|node| self.as_constant(node)) {
            [Some(0), ..] => Ok(no),
            [Some(_), ..] => Ok(yes),
            [_, Some(1), Some(0)] => Ok(condition),
            _ if yes == no => Ok(yes),
            _ => self.insert(
                Op::Select([condition, yes, no]),
                self.interval(yes).hull(self.interval(no)),
            ),
        }
    }

    pub fn not(&mut self, condition: Node) -> Result<Node> {
        self.subtract_from(1, condition)
    }

    pub fn at_least(&mut self, x: Node, y: Node) -> Result<Node> {
        let difference = self.subtract(x, y)?;
        let Interval { min, max } = self.interval(difference);
        self.insert(
            Op::NotNegative(difference),
            Interval::new((min >= 0).into(), (max >= 0).into()),
        )
    }

    pub fn greater(&mut self, x: Node, y: Node) -> Result<Node> {
        let next = self.shift(y, 1)?;
        self.at_least(x, next)
    }

    pub fn equal(&mut self, x: Node, y: Node) -> Result<Node> {
        let difference = self.subtract(x, y)?;
        let Interval { min, max } = self.interval(difference);
        let outcomes = Interval::new((min == 0 && max == 0).into(), (min <= 0 && max >= 0).into());
        self.insert(Op::IsZero(difference), outcomes)
    }

    pub fn max(&mut self, x: Node, y: Node) -> Result<Node> {
        let (first, second) = (self.interval(x), self.interval(y));
        if first.min >= second.max || second.min >= first.max {
            return Ok(if first.min >= second.max { x } else { y });
        }
        let excess = self.excess(x, y)?;
        let greater = self.add(y, excess)?;
        self.narrow(greater, first.corners(second, i128::max))
    }

    pub fn min(&mut self, x: Node, y: Node) -> Result<Node> {
        let (first, second) = (self.interval(x), self.interval(y));
        if first.max <= second.min || second.max <= first.min {
            return Ok(if first.max <= second.min { x } else { y });
        }
        let excess = self.excess(x, y)?;
        let lesser = self.subtract(x, excess)?;
        self.narrow(lesser, first.corners(second, i128::min))
    }

    pub fn abs(&mut self, x: Node) -> Result<Node> {
        let negated = self.subtract_from(0, x)?;
        let size = self.max(x, negated)?;
        self.narrow(size, self.interval(x).abs())
    }

    /// How far `x` is above `y`, or zero.
    fn excess(&mut self, x: Node, y: Node) -> Result<Node> {
        let difference = self.subtract(x, y)?;
        let Interval { min, max } = self.interval(difference);
        self.insert(
            Op::Excess(difference),
            Interval::new(min.max(0), max.max(0)),
        )
    }

    /// The quotient and the remainder, for a divisor whose interval is positive.
    pub fn divide(&mut self, x: Node, divisor: Node) -> Result<[Node; 2]> {
        let (dividends, divisors) = (self.interval(x), self.interval(divisor));
        let quotient = match self.as_constant(divisor) {
            Some(1) => x,
            _ => self.insert(
                Op::Quotient([x, divisor]),
                dividends.corners(divisors, i128::div_euclid),
            )?,
        };
        // This product's limit also keeps the quotient's constraints from wrapping.
        let whole = self.multiply(divisor, quotient)?;
        let remainder = self.subtract(x, whole)?;
        Ok([
            quotient,
            self.narrow(remainder, Interval::new(0, divisors.max - 1))?,
        ])
    }

    /// For a number whose interval is not negative.
    pub fn root(&mut self, x: Node) -> Result<Node> {
        let Interval { min, max } = self.interval(x);
        self.insert(Op::Root(x), Interval::new(min.isqrt(), max.isqrt()))
    }

    pub fn row(&mut self, table: usize, keys: &[Node]) -> Result<Node> {
        let rows = self.tables[table].rows.len() as i128;
        self.insert(Op::Row(table, keys.into()), Interval::new(-1, rows - 1))
    }

    /// A row's cells after its keys.
    pub fn cells(&mut self, table: usize, row: Node) -> Result<Vec<Node>> {
        let columns = self.tables[table].keys..self.tables[table].columns.len();
        let cell = |column| {
            self.insert(
                Op::Cell { table, column, row },
                self.tables[table].columns[column],
            )
        };
        columns.map(cell).collect()
    }
}
