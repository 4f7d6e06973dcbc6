//! The least and the greatest value that a node can have.

use zeph_language::syntax::Bounds;

/// No product of two values below this wraps in the proofs' field, which has over 2^254 elements.
const LIMIT: u128 = 1 << 126;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Interval {
    pub min: i128,
    pub max: i128,
}

/// Arithmetic saturates, so whatever overflows is beyond the limit too.
impl Interval {
    pub const CONDITION: Self = Self::new(0, 1);

    pub const fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn of(bounds: &Bounds) -> Self {
        Self::new((*bounds.start()).into(), (*bounds.end()).into())
    }

    pub fn magnitude(self) -> u128 {
        self.min.unsigned_abs().max(self.max.unsigned_abs())
    }

    pub fn is_allowed(self) -> bool {
        self.magnitude() <= LIMIT
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(
            self.min.saturating_add(other.min),
            self.max.saturating_add(other.max),
        )
    }

    pub fn minus(self, other: Self) -> Self {
        Self::new(
            self.min.saturating_sub(other.max),
            self.max.saturating_sub(other.min),
        )
    }

    pub fn abs(self) -> Self {
        Self::new(self.min.max(-self.max).max(0), self.max.max(-self.min))
    }

    /// For an operation that is monotone in each operand.
    pub fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Self {
        let along =
            |x| Self::point(operation(x, other.min)).hull(Self::point(operation(x, other.max)));
        along(self.min).hull(along(self.max))
    }
}
