//! The back end with a set-up: unmodified Groth16, whose last inputs are the committed values. The
//! verifier gets those only as a blinded sum `D`. LegoSNARK's link shows that `D` holds the values
//! of the commitments, and nothing else: without it, `D` could absorb a changed output.

use bellman::{Circuit, ConstraintSystem, LinearCombination, SynthesisError};
use ff::Field;
use group::Curve;
use zeph_compiler::system::Wire;
use zeph_language::{Fault, Result};

use crate::curve::{
    Point, Scalar, TwistPoint, accumulate, multiply, pairings_cancel, random_scalar,
    random_scalars, random_weights,
};
use crate::encoding::{Element, Reader, write_all};
use crate::keys::{ProvingKey, VerifyingKey};
use crate::part::Part;
use crate::rows::{Rows, Sum};

/// The rows, as Groth16's library reads them. A set-up has no values.
pub(crate) struct Synthesis<'a> {
    pub part: &'a Part,
    pub rows: &'a Rows,
    pub values: &'a [Scalar],
}

impl Circuit<Scalar> for Synthesis<'_> {
    fn synthesize<System: ConstraintSystem<Scalar>>(
        self,
        system: &mut System,
    ) -> std::result::Result<(), SynthesisError> {
        let value = |wire: Wire| {
            self.values
                .get(wire)
                .copied()
                .ok_or(SynthesisError::AssignmentMissing)
        };
        let mut variables = vec![System::one(); self.rows.wires];
        for wire in self.part.public[1..]
            .iter()
            .copied()
            .chain(self.part.opened_wires())
        {
            variables[wire] = system.alloc_input(|| "", || value(wire))?;
        }
        for &wire in &self.rows.own {
            variables[wire] = system.alloc(|| "", || value(wire))?;
        }
        let combine = |sum: &Sum, start: LinearCombination<Scalar>| {
            sum.0.iter().fold(start, |all, &(wire, coefficient)| {
                all + (coefficient, variables[wire])
            })
        };
        for [left, right, result] in &self.rows.products {
            system.enforce(
                || "",
                |zero| combine(left, zero),
                |zero| combine(right, zero),
                |zero| combine(result, zero),
            );
        }
        Ok(())
    }
}

impl Synthesis<'_> {
    /// Takes the blindings of the part's openings.
    pub fn prove(self, key: &ProvingKey, blindings: &[Scalar]) -> Result<Vec<u8>> {
        let Self { part, values, .. } = self;
        let (randomness, v) = (random_scalars(2), random_scalar());
        let proof = groth16::create_proof(self, &key.groth, randomness[0], randomness[1])
            .map_err(|_| Fault::new("the proving key does not fit the function"))?;
        let opened = || part.opened_wires().map(|wire| values[wire]);
        let input_bases = key.groth.vk.ic[part.public.len()..].iter().copied();
        let d = multiply(input_bases.zip(opened()).chain([(key.eta_over_gamma, *v)]));
        let c = proof.c - key.eta_over_delta * *v;
        let link = multiply(
            key.link
                .iter()
                .copied()
                .zip(opened().chain(blindings.iter().copied()).chain([*v])),
        );

        let mut bytes = Vec::new();
        proof.a.write(&mut bytes);
        proof.b.write(&mut bytes);
        write_all(&[c, d, link].map(|point| point.to_affine()), &mut bytes);
        Ok(bytes)
    }
}

/// One proof's two equations, each under its own weight.
pub(crate) struct Equation {
    weighted_a: Point,
    b: TwistPoint,
    c: Point,
    d: Point,
    link: Point,
    weighted_inputs: Vec<Scalar>,
    /// The openings' commitments, and then `D`.
    linked: Vec<Point>,
    weight: Scalar,
    link_weight: Scalar,
}

impl Equation {
    /// Reads a proof. `public` has the public wires' values, and `opened` the openings' commitments.
    pub fn new(
        part: &Part,
        public: &[Scalar],
        mut opened: Vec<Point>,
        reader: &mut Reader,
    ) -> Option<Self> {
        let (a, b): (Point, _) = (reader.proper()?, reader.proper()?);
        let (c, d, link) = (reader.proper()?, reader.proper()?, reader.proper()?);
        let weights = random_weights(2);
        opened.push(d);
        Some(Self {
            weighted_a: (a * weights[0]).to_affine(),
            b,
            c,
            d,
            link,
            weighted_inputs: part
                .public
                .iter()
                .map(|&wire| weights[0] * public[wire])
                .collect(),
            linked: opened,
            weight: weights[0],
            link_weight: weights[1],
        })
    }

    /// `e(A, B) = e(α, β) e(inputs + D, γ) e(C, δ)`, and `Π e(C_i, a k_i) e(D, a k_D) = e(π, a)`.
    pub fn all_hold(key: &VerifyingKey, equations: &[&Self]) -> bool {
        let (mut inputs, mut weights) = (Vec::new(), Scalar::ZERO);
        for equation in equations {
            accumulate(&mut inputs, equation.weighted_inputs.iter().copied());
            weights += equation.weight;
        }
        let all = || equations.iter();
        let inputs = key
            .inputs
            .iter()
            .copied()
            .zip(inputs)
            .chain(all().map(|each| (each.d, each.weight)));
        let shared = [
            (key.alpha * weights, key.beta),
            (multiply(inputs), key.gamma),
            (multiply(all().map(|each| (each.c, each.weight))), key.delta),
            (
                multiply(all().map(|each| (each.link, each.link_weight))),
                key.link_base,
            ),
        ];
        let linked = key.link.iter().enumerate().map(|(i, &factor)| {
            (
                multiply(all().map(|each| (each.linked[i], each.link_weight))).to_affine(),
                factor,
            )
        });
        let shared = shared.map(|(point, factor)| (-point.to_affine(), factor));
        pairings_cancel(
            all()
                .map(|each| (each.weighted_a, each.b))
                .chain(shared)
                .chain(linked),
        )
    }
}
