//! The back end without a set-up: a Σ-proof that opens commitments, and shows products of sums of
//! their values. It is the proof of two-server reports on other bases, with LogUp for ranges.

use ff::Field;
use group::Group;
use zeph_compiler::system::Wire;
use zeroize::Zeroizing;

use crate::curve::{
    BLINDING_BASE, Point, Scalar, accumulate, bases, commit, multiply, random_scalar,
    random_scalars, random_weights,
};
use crate::encoding::{Element, Reader, write_all};
use crate::logup::Challenges;
use crate::part::Part;
use crate::rows::Rows;
use crate::transcript::Transcript;

#[derive(Clone, Copy)]
pub(crate) struct Sigma<'a> {
    pub part: &'a Part,
    pub rows: &'a Rows,
}

/// A prover that has sent its values and counts, and has computed the inverses.
pub(crate) struct Committed<'a> {
    sigma: Sigma<'a>,
    transcript: Transcript,
    challenges: Challenges,
    pub values: Zeroizing<Vec<Scalar>>,
    /// For each commitment so far.
    blindings: Zeroizing<Vec<Scalar>>,
    bytes: Vec<u8>,
}

impl<'a> Sigma<'a> {
    /// Takes the solved wires, and the blindings of the part's openings.
    pub fn commit(
        self,
        mut transcript: Transcript,
        mut values: Zeroizing<Vec<Scalar>>,
        mut blindings: Zeroizing<Vec<Scalar>>,
    ) -> Committed<'a> {
        let bytes = commit_afresh(&self.rows.own, &values, &mut blindings);
        let challenges = Challenges(transcript.challenges(b"values", &bytes));
        self.rows
            .lookups
            .iter()
            .for_each(|lookups| lookups.invert(challenges, &mut values));
        Committed {
            sigma: self,
            transcript,
            challenges,
            values,
            blindings,
            bytes,
        }
    }

    /// Reads a proof. `public` has the public wires' values, and `opened` the openings' commitments.
    pub fn equation(
        self,
        mut transcript: Transcript,
        public: &[Scalar],
        opened: Vec<Point>,
        reader: &mut Reader,
    ) -> Option<Equation> {
        let (mut commitments, inverses) = (opened, self.inverse_wires());
        commitments.extend(reader.many::<Point>(self.rows.own.len().min(1))?);
        let challenges = Challenges(transcript.challenges(b"values", reader.recent()));
        commitments.extend(reader.many::<Point>(inverses.len().min(1))?);
        let [y] = transcript.challenges(b"inverses", reader.recent());
        let announcements = reader.many::<Point>(commitments.len())?;
        let [constant, linear] = [reader.one::<Point>()?, reader.one()?];
        let [e] = transcript.challenges(b"announcements", reader.recent());

        let mut responses = vec![Scalar::ZERO; self.rows.wires];
        for &wire in &self.part.public {
            responses[wire] = e * public[wire];
        }
        let (mut equation, weights) = (Equation::default(), random_weights(commitments.len() + 1));
        for (i, wires) in self.groups(&inverses).enumerate() {
            for &wire in wires {
                responses[wire] = reader.one()?;
            }
            let opening = wires.iter().map(|&wire| responses[wire]);
            equation.require(
                weights[i],
                opening,
                reader.one()?,
                announcements[i],
                e,
                commitments[i],
            );
        }
        self.rows.scale(public, &mut responses);
        let errors = self
            .products(challenges, public, &responses)
            .map(|[left, right, result]| left * right - e * result);
        let folded = errors.fold(Scalar::ZERO, |sum, error| sum * y + error);
        equation.require(
            weights[commitments.len()],
            [folded].into_iter(),
            reader.one()?,
            constant,
            e,
            linear,
        );
        Some(equation)
    }

    pub fn inverse_wires(self) -> Vec<Wire> {
        self.rows
            .lookups
            .iter()
            .flat_map(|lookups| lookups.inverse_wires())
            .collect()
    }

    /// The wires of each commitment.
    fn groups<'w>(self, inverses: &'w [Wire]) -> impl Iterator<Item = &'w [Wire]>
    where
        'a: 'w,
    {
        let opened = self.part.openings.iter().map(|opening| &opening.wires[..]);
        opened
            .chain([&self.rows.own, inverses])
            .filter(|wires| !wires.is_empty())
    }

    /// Each product's factors and result, over values, nonces or responses.
    fn products(
        self,
        challenges: Challenges,
        public: &[Scalar],
        values: &[Scalar],
    ) -> impl Iterator<Item = [Scalar; 3]> {
        let plain = self
            .rows
            .products
            .iter()
            .map(|sums| sums.each_ref().map(|sum| sum.at(values)));
        plain.chain(
            self.rows
                .lookups
                .iter()
                .flat_map(move |lookups| lookups.products(challenges, public, values)),
        )
    }
}

impl Committed<'_> {
    pub fn finish(self) -> Vec<u8> {
        let Self {
            sigma,
            mut transcript,
            challenges,
            values,
            mut blindings,
            bytes: first,
        } = self;
        let inverses = sigma.inverse_wires();
        let second = commit_afresh(&inverses, &values, &mut blindings);
        let [y] = transcript.challenges(b"inverses", &second);

        // Each variable has a nonce of its own: a shared one would reveal their difference.
        let mut nonces = Zeroizing::new(vec![Scalar::ZERO; values.len()]);
        let (mut blinding_nonces, mut announcements) = (Zeroizing::new(Vec::new()), Vec::new());
        for wires in sigma.groups(&inverses) {
            for (&wire, nonce) in wires.iter().zip(random_scalars(wires.len()).iter()) {
                nonces[wire] = *nonce;
            }
            announcements.extend(commit_afresh(wires, &nonces, &mut blinding_nonces));
        }
        sigma.rows.scale(&values, &mut nonces);

        // The verifier's folded error is a quadratic in its challenge, whose top term is zero.
        let mut terms = Zeroizing::new([Scalar::ZERO; 2]);
        let products = sigma
            .products(challenges, &values, &nonces)
            .zip(sigma.products(challenges, &values, &values));
        for ([left_nonce, right_nonce, result_nonce], [left, right, _]) in products {
            terms[0] = terms[0] * y + left_nonce * right_nonce;
            terms[1] = terms[1] * y + left_nonce * right + left * right_nonce - result_nonce;
        }
        announcements.extend(commit_afresh(&[0], &*terms, &mut blinding_nonces));
        announcements.extend(commit_afresh(&[1], &*terms, &mut blindings));
        let [e] = transcript.challenges(b"announcements", &announcements);

        let mut bytes = [first, second, announcements].concat();
        for (i, wires) in sigma.groups(&inverses).chain([&[][..]]).enumerate() {
            let responses: Vec<_> = wires
                .iter()
                .map(|&wire| nonces[wire] + e * values[wire])
                .collect();
            write_all(&responses, &mut bytes);
            (blinding_nonces[i] + e * blindings[i]).write(&mut bytes);
        }
        bytes
    }
}

/// Nothing for no wires. Else the encoded commitment, whose blinding is added to the list.
fn commit_afresh(wires: &[Wire], values: &[Scalar], blindings: &mut Vec<Scalar>) -> Vec<u8> {
    if wires.is_empty() {
        return Vec::new();
    }
    let blinding = random_scalar();
    blindings.push(*blinding);
    commit(wires.iter().map(|&wire| values[wire]), *blinding)
        .to_compressed()
        .into()
}

/// All equations of one proof, each under its own weight: `own` must add up to the commitment to
/// `values` with `blinding`.
#[derive(Default)]
pub(crate) struct Equation {
    values: Vec<Scalar>,
    blinding: Scalar,
    own: Vec<(Point, Scalar)>,
}

impl Equation {
    /// Requires that `values` and `blinding` open `announcement + e * commitment`.
    fn require(
        &mut self,
        weight: Scalar,
        values: impl ExactSizeIterator<Item = Scalar>,
        blinding: Scalar,
        announcement: Point,
        e: Scalar,
        commitment: Point,
    ) {
        accumulate(&mut self.values, values.map(|value| weight * value));
        self.blinding += weight * blinding;
        self.own
            .extend([(announcement, weight), (commitment, weight * e)]);
    }

    pub fn all_hold<'a>(equations: impl Iterator<Item = &'a Self>) -> bool {
        let mut all = Self::default();
        for equation in equations {
            accumulate(&mut all.values, equation.values.iter().copied());
            all.blinding += equation.blinding;
            all.own.extend(&equation.own);
        }
        let bases = bases(all.values.len());
        let shared = bases
            .iter()
            .copied()
            .zip(all.values)
            .chain([(*BLINDING_BASE, all.blinding)]);
        multiply(shared.map(|(base, factor)| (base, -factor)).chain(all.own))
            .is_identity()
            .into()
    }
}
