//! Finds the items that make a batch check fail.

/// Halving would check every item once more for each halving, if many are bad. This way the 64 of
/// a batch are checked three times at most.
const PARTS: usize = 8;

/// The items that pass, given a check that passes for a group only if it would for each member.
pub fn passing<T: Copy>(items: &[T], check: &impl Fn(&[T]) -> bool) -> Vec<T> {
    if items.is_empty() || check(items) {
        return items.to_vec();
    }
    if items.len() == 1 {
        return Vec::new();
    }
    let parts = items.chunks(items.len().div_ceil(PARTS));
    parts.flat_map(|part| passing(part, check)).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    #[test]
    fn keeps_exactly_the_good_and_checks_none_more_than_thrice() {
        let items: Vec<u32> = (0..64).collect();
        for bad in [
            0,
            1,
            1 << 63,
            0x0101_0101_0101_0101,
            0xdead_beef << 9,
            u64::MAX,
        ] {
            let good = |item: &u32| bad >> item & 1 == 0;
            let checked = Cell::new(0);
            let kept = super::passing(&items, &|group| {
                checked.set(checked.get() + group.len());
                group.iter().all(good)
            });
            assert_eq!(kept, (0..64).filter(good).collect::<Vec<_>>());
            assert!(checked.get() <= 3 * items.len());
        }
    }
}
