//! A compiled function, with a back end for each statement.

use sha2::{Digest as _, Sha256};
use zeph_compiler::Circuit;
use zeph_compiler::system::{Constraint, Linear, Wire};
use zeph_language::{Place, Result, Shape};

use crate::cost::Sizes;
use crate::keys::{self, SetupKeys};
use crate::part::{self, Part};
use crate::plan::{Backend, Statements, Usage};
use crate::rows::Rows;

pub(crate) type Digest = [u8; 32];

pub struct Program {
    circuit: Circuit,
    sizes: Sizes,
    digest: Digest,
    pub(crate) crossing: Vec<Wire>,
    pub(crate) sigma: Option<Part>,
    pub(crate) groth: Option<Part>,
}

/// Where a statement runs. Devices only commit, and no intermediate value is opened to save work.
pub struct Statement {
    pub at: Place,
    /// If so it runs on the controller, and else on the server too.
    pub private: bool,
    /// None if it needs no constraints of its own.
    pub backend: Option<Backend>,
}

impl Program {
    /// The cost model chooses the back ends, unless `forced` has any. The statements with
    /// constraints then take those in turn.
    pub fn compile(shape: Shape, max_proof_bytes: usize, forced: &[Backend]) -> Result<Self> {
        let circuit = Circuit::compile(shape)?;
        let usage = Usage::of(&circuit);
        let groth = usage.choose(max_proof_bytes, forced)?;
        let crossing = part::crossing(&circuit, &usage, groth);
        Ok(Self {
            sizes: usage.sizes(groth),
            digest: digest(&circuit, groth),
            sigma: Part::new(&circuit, &usage, usage.proved & !groth, &crossing),
            groth: Part::new(&circuit, &usage, groth, &crossing),
            crossing,
            circuit,
        })
    }

    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    pub fn shape(&self) -> &Shape {
        self.circuit.function().shape()
    }

    pub fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    /// Of the shape, the constraints and each statement's back end.
    pub fn digest(&self) -> &[u8; 32] {
        &self.digest
    }

    pub fn statements(&self) -> impl Iterator<Item = Statement> {
        let statements = self
            .circuit
            .function()
            .syntax()
            .statements
            .iter()
            .enumerate();
        statements.map(|(index, statement)| {
            let has = |part: &Option<Part>| {
                part.as_ref()
                    .is_some_and(|part| part.statements >> index & 1 == 1)
            };
            let backend = has(&self.sigma)
                .then_some(Backend::Sigma)
                .or(has(&self.groth).then_some(Backend::Groth16));
            Statement {
                at: statement.at,
                private: backend.is_some() || self.circuit.is_private(index),
                backend,
            }
        })
    }

    pub fn needs_setup(&self) -> bool {
        self.groth.is_some()
    }

    pub fn set_up(&self) -> Result<SetupKeys> {
        match &self.groth {
            Some(part) => keys::set_up(
                &self.digest,
                part,
                &Rows::new(&self.circuit, part, Backend::Groth16),
            ),
            None => Ok(SetupKeys::default()),
        }
    }
}

fn digest(circuit: &Circuit, groth: Statements) -> Digest {
    let (shape, system) = (circuit.function().shape(), circuit.system());
    let mut hash = Hash(Sha256::new());
    hash.text("zeph/v2/program");
    hash.text(&shape.source);
    hash.numbers([
        shape.batch_ticks as i128,
        shape.batches as i128,
        groth.cast_signed(),
        shape.inputs.len() as i128,
    ]);
    for input in &shape.inputs {
        hash.text(&input.name);
        hash.numbers([(*input.bounds.start()).into(), (*input.bounds.end()).into()]);
    }
    hash.numbers([system.constraints.len() as i128]);
    for (statement, constraint) in &system.constraints {
        let kind = match constraint {
            Constraint::Product { .. } => [0, 0],
            Constraint::Define { .. } => [1, 0],
            Constraint::NotNegative { bits, .. } => [2, (*bits).into()],
            Constraint::IsZero { .. } => [3, 0],
            Constraint::Lookup { table, .. } => [4, *table as i128],
        };
        let sums = constraint.sums();
        hash.numbers([*statement as i128, kind[0], kind[1], sums.len() as i128]);
        sums.iter().for_each(|sum| hash.sum(sum));
    }
    system
        .tables
        .iter()
        .flatten()
        .flatten()
        .for_each(|cell| hash.sum(cell));
    hash.0.finalize().into()
}

struct Hash(Sha256);

impl Hash {
    fn numbers<const N: usize>(&mut self, numbers: [i128; N]) {
        self.0.update(numbers.map(i128::to_be_bytes).as_flattened());
    }

    fn text(&mut self, text: &str) {
        self.numbers([text.len() as i128]);
        self.0.update(text);
    }

    fn sum(&mut self, sum: &Linear) {
        self.numbers([sum.terms().len() as i128]);
        sum.terms()
            .iter()
            .for_each(|&(wire, coefficient)| self.numbers([wire as i128, coefficient]));
    }
}
