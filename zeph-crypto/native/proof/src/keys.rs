//! The set-up of Groth16 and its link, and the keys' encodings. Each starts with its program's digest.

use std::sync::Arc;

use blstrs::{Bls12, G2Projective};
use ff::Field;
use group::{Curve, Group};
use zeph_language::{Fault, Result};
use zeroize::Zeroizing;

use crate::curve::{BLINDING_BASE, Point, Projective, Scalar, TwistPoint, bases, random_scalars};
use crate::encoding::{Element, Reader, write_all};
use crate::groth::Synthesis;
use crate::part::Part;
use crate::program::Digest;
use crate::rows::Rows;

/// Both are empty for a program that needs no set-up.
#[derive(Clone, Default)]
pub struct SetupKeys {
    pub verifying: Vec<u8>,
    pub proving: Vec<u8>,
}

pub(crate) struct VerifyingKey {
    pub alpha: Point,
    pub beta: TwistPoint,
    pub gamma: TwistPoint,
    pub delta: TwistPoint,
    /// For the public wires only.
    pub inputs: Vec<Point>,
    /// `a`
    pub link_base: TwistPoint,
    /// `a k_i` for each opening, and then `a k_D`.
    pub link: Vec<TwistPoint>,
}

pub(crate) struct ProvingKey {
    pub groth: groth16::Parameters<Bls12>,
    pub eta_over_gamma: Point,
    pub eta_over_delta: Point,
    /// For each opened wire, each opening's blinding, and the blinding of `D`.
    pub link: Vec<Point>,
}

/// Whoever kept its secrets could forge proofs.
pub(crate) fn set_up(digest: &Digest, part: &Part, rows: &Rows) -> Result<SetupKeys> {
    let (secrets, k) = (random_scalars(8), random_scalars(part.openings.len()));
    let [alpha, beta, gamma, delta, tau, eta, a, k_d] = std::array::from_fn(|i| &secrets[i]);
    let (g1, g2) = (Projective::generator(), G2Projective::generator());
    let synthesis = Synthesis {
        part,
        rows,
        values: &[],
    };
    let groth = groth16::generate_parameters::<Bls12, _>(
        synthesis, g1, g2, *alpha, *beta, *gamma, *delta, *tau,
    )
    .map_err(|error| Fault::new(format!("the set-up failed: {error}")))?;
    let over =
        |divisor: &Scalar| g1 * *Zeroizing::new(eta * divisor.invert().unwrap_or(Scalar::ZERO));
    let (vk, eta_over_gamma, eta_over_delta) = (&groth.vk, over(gamma), over(delta));
    let (public_inputs, opened_inputs) = vk.ic.split_at(part.public.len());

    let (mut link, mut opened_inputs) = (Vec::new(), opened_inputs.iter());
    for (opening, k_i) in part.openings.iter().zip(k.iter()) {
        let length = opening.wires.len();
        link.extend(
            bases(length)[..length]
                .iter()
                .zip(&mut opened_inputs)
                .map(|(base, input)| base * k_i + input * k_d),
        );
    }
    link.extend(k.iter().map(|k_i| *BLINDING_BASE * k_i));
    link.push(eta_over_gamma * k_d);

    let mut verifying = digest.to_vec();
    write_all(
        [&vk.alpha_g1].into_iter().chain(public_inputs),
        &mut verifying,
    );
    write_all([&vk.beta_g2, &vk.gamma_g2, &vk.delta_g2], &mut verifying);
    for factor in [&Scalar::ONE].into_iter().chain(k.iter()).chain([k_d]) {
        (g2 * *Zeroizing::new(a * factor))
            .to_affine()
            .write(&mut verifying);
    }

    let mut proving = digest.to_vec();
    write_all(
        [&vk.beta_g1, &vk.delta_g1]
            .into_iter()
            .chain(&vk.ic[part.public.len()..]),
        &mut proving,
    );
    for query in [&groth.h, &groth.l, &groth.a, &groth.b_g1] {
        write_all(query.iter(), &mut proving);
    }
    for point in [eta_over_gamma, eta_over_delta].iter().chain(&link) {
        point.to_affine().write(&mut proving);
    }
    write_all(groth.b_g2.iter(), &mut proving);
    Ok(SetupKeys { verifying, proving })
}

impl VerifyingKey {
    pub fn decode(digest: &Digest, part: &Part, bytes: &[u8]) -> Option<Self> {
        let (inputs, linked) = (part.public.len(), part.openings.len() + 1);
        let mut reader = reader(digest, bytes, 1 + inputs, 4 + linked)?;
        Some(Self {
            alpha: reader.proper()?,
            inputs: reader.many_proper(inputs)?,
            beta: reader.proper()?,
            gamma: reader.proper()?,
            delta: reader.proper()?,
            link_base: reader.proper()?,
            link: reader.many_proper(linked)?,
        })
    }
}

impl ProvingKey {
    pub fn decode(
        digest: &Digest,
        part: &Part,
        rows: &Rows,
        verifying: &VerifyingKey,
        bytes: &[u8],
    ) -> Option<Self> {
        // Groth16 adds a constraint for each input, and leaves out wires that a side never uses.
        let used = |side: usize| {
            let mut used = vec![false; rows.wires];
            rows.products
                .iter()
                .flat_map(|product| &product[side].0)
                .for_each(|term| used[term.0] = true);
            used
        };
        let (on_left, opened) = (used(0), part.opened_wires().count());
        let inputs = part.public.len() + opened;
        let h = (rows.products.len() + inputs).next_power_of_two() - 1;
        let a = inputs + rows.own.iter().filter(|&&wire| on_left[wire]).count();
        let b = used(1).into_iter().filter(|&used| used).count();
        let (l, link) = (rows.own.len(), opened + part.openings.len() + 1);

        let mut reader = reader(digest, bytes, 2 + opened + h + l + a + b + 2 + link, b)?;
        let vk = groth16::VerifyingKey {
            alpha_g1: verifying.alpha,
            beta_g1: reader.proper()?,
            beta_g2: verifying.beta,
            gamma_g2: verifying.gamma,
            delta_g1: reader.proper()?,
            delta_g2: verifying.delta,
            ic: [verifying.inputs.clone(), reader.many_proper(opened)?].concat(),
        };
        let mut query = |length| reader.many_proper::<Point>(length).map(Arc::new);
        let (h, l, a, b_g1) = (query(h)?, query(l)?, query(a)?, query(b)?);
        Some(Self {
            eta_over_gamma: reader.proper()?,
            eta_over_delta: reader.proper()?,
            link: reader.many_proper(link)?,
            groth: groth16::Parameters {
                vk,
                h,
                l,
                a,
                b_g1,
                b_g2: Arc::new(reader.many_proper(b)?),
            },
        })
    }
}

fn reader<'a>(
    digest: &Digest,
    bytes: &'a [u8],
    points: usize,
    twist_points: usize,
) -> Option<Reader<'a>> {
    Reader::exactly(
        bytes.strip_prefix(digest)?,
        points * Point::LENGTH + twist_points * TwistPoint::LENGTH,
    )
}
