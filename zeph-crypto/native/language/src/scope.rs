//! Values, and the names that stand for them.

use std::rc::Rc;

use crate::syntax::{Pattern, Symbol};

/// Built from scalars `S`: numbers, of which conditions are 0 and 1, or what stands for them.
#[derive(Clone)]
pub enum Value<S> {
    Scalar(S),
    Tuple(Rc<[Value<S>]>),
    /// With a number if its length follows the period's: it then has so many fewer items.
    List(Rc<[Value<S>]>, Option<usize>),
    /// Its position among the parameters that are tables.
    Table(usize),
}

/// These rely on the type check.
impl<S: Copy> Value<S> {
    /// A scalar for one cell, and else a tuple.
    pub fn row(cells: &[S]) -> Self {
        match cells {
            [cell] => Self::Scalar(*cell),
            _ => Self::Tuple(cells.iter().copied().map(Self::Scalar).collect()),
        }
    }

    pub fn per_tick(scalars: impl Iterator<Item = S>) -> Self {
        Self::List(scalars.map(Self::Scalar).collect(), Some(0))
    }

    pub fn pair(first: Self, second: Self) -> Self {
        Self::Tuple([first, second].into())
    }

    pub fn zip(lists: &[Self]) -> Self {
        let item =
            |i: usize| Self::Tuple(lists.iter().map(|list| list.items()[i].clone()).collect());
        Self::List(
            (0..lists[0].items().len()).map(item).collect(),
            lists[0].fewer(),
        )
    }

    /// Each item of a list with the next.
    pub fn pairs(&self) -> Self {
        let pairs = self.items().windows(2).map(|two| Self::Tuple(two.into()));
        Self::List(pairs.collect(), self.fewer().map(|fewer| fewer + 1))
    }

    pub fn scalar(&self) -> S {
        match self {
            Self::Scalar(scalar) => *scalar,
            _ => unreachable!("the type check requires a scalar"),
        }
    }

    /// Of a list or a tuple.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Tuple(items) | Self::List(items, _) => items,
            _ => &[],
        }
    }

    pub fn fewer(&self) -> Option<usize> {
        match self {
            Self::List(_, fewer) => *fewer,
            _ => None,
        }
    }

    /// All its scalars, from left to right.
    pub fn scalars(&self) -> Vec<S> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            _ => self.items().iter().flat_map(Self::scalars).collect(),
        }
    }
}

/// For each name what it stands for, with the innermost meaning last.
pub struct Scope<T>(Vec<Vec<T>>);

impl<T: Clone> Scope<T> {
    pub fn new(names: usize) -> Self {
        Self(vec![Vec::new(); names])
    }

    pub fn get(&self, name: Symbol) -> Option<&T> {
        self.0[name].last()
    }

    pub fn push(&mut self, name: Symbol, meaning: T) {
        self.0[name].push(meaning);
    }

    pub fn unbind(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Name(_, name) => drop(self.0[*name].pop()),
            Pattern::Tuple(_, parts) => parts.iter().for_each(|part| self.unbind(part)),
        }
    }
}

impl<S: Copy> Scope<Value<S>> {
    pub fn bind(&mut self, pattern: &Pattern, value: &Value<S>) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Name(_, name) => self.push(*name, value.clone()),
            Pattern::Tuple(_, parts) => {
                for (part, item) in parts.iter().zip(value.items()) {
                    self.bind(part, item);
                }
            }
        }
    }

    pub fn value(&self, name: Symbol) -> Value<S> {
        self.get(name)
            .expect("the type check knows every name")
            .clone()
    }
}
