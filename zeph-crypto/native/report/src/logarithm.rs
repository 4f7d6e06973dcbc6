//! Opens a total, by a baby-step giant-step search for its discrete logarithm.

use zeph_core::{Error, require};

use crate::baby_steps::{BATCH, BabySteps, walk};
use crate::group::{Point, Scalar, row_base, signed};

const MAX_SPAN: u64 = 1 << 44;

/// The value in `low..=high` that `total` hides under the light server's `answer` and the sum of
/// the `offsets`. The time that this takes reveals it, but only to the server that learns it.
pub fn open(
    round: &[u8],
    labels: &[Vec<u8>],
    total: &Point,
    offsets: &Scalar,
    answer: &Point,
    (low, high): (i64, i64),
) -> Result<Option<i64>, Error> {
    require(low <= high, "a total's bounds are in the wrong order")?;
    require(
        high.abs_diff(low) <= MAX_SPAN,
        "a total's bounds are too far apart",
    )?;
    let target = total - answer - offsets * row_base(round, labels);
    Ok(logarithm(&target, low, high))
}

/// Searches in both directions from the value nearest zero.
fn logarithm(target: &Point, low: i64, high: i64) -> Option<i64> {
    let start = 0.clamp(low, high);
    let rest = target - Point::mul_base(&signed(start));
    // Each side has the border of what it has searched, and the target less that border.
    let mut sides = [1, -1].map(|direction| (direction, i128::from(start), rest));
    let mut most_steps = 4;
    loop {
        let table = BabySteps::shared();
        let size = table.size as i128;
        let mut steps_taken = 0;
        for (direction, border, rest) in &mut sides {
            let upwards = *direction > 0;
            let left = if upwards {
                i128::from(high) + 1 - *border
            } else {
                *border - i128::from(low)
            };
            if left <= 0 {
                continue;
            }
            let steps = (left as u64).div_ceil(size as u64).min(most_steps as u64) as usize;
            let (first, points) = if upwards {
                (*border, walk(rest, &-table.stride, steps))
            } else {
                let mut points = walk(rest, &table.stride, steps);
                points.remove(0);
                points.push(*rest);
                (*border - size, points)
            };
            for (step, baby) in table.candidates(&points) {
                let value = first + *direction * size * step as i128 + i128::from(baby);
                if let Ok(value) = i64::try_from(value)
                    && Point::mul_base(&signed(value)) == *target
                {
                    return (low..=high).contains(&value).then_some(value);
                }
            }
            *border += *direction * size * steps as i128;
            steps_taken += steps;
        }
        if steps_taken == 0 {
            return None;
        } else if most_steps == BATCH {
            table.charge(steps_taken);
        }
        most_steps = (2 * most_steps).min(BATCH);
    }
}
