//! The hand-scheduled kernels against the `aes` crate, around every batch size that they use.

use zeph_core::Block;
use zeph_core::kernel::{self, Effect, Kernel, Portable};

fn keys(count: usize) -> Vec<Block> {
    let mut keys: Vec<Block> = (0..count as u128).map(u128::to_le_bytes).collect();
    Portable.derive(&mut keys, &[[0x5a; 16]]);
    keys
}

fn assert_same_keystreams(keys: &[Block], effect: Effect, width: usize) {
    let run = |kernel: &dyn Kernel| {
        let mut values: Vec<i64> = (0..width as i64).map(|i| i64::MAX - i).collect();
        kernel.keystreams(keys, b"twelve bytes", effect, &mut values);
        values
    };
    let expected = run(&Portable);
    for kernel in kernel::all() {
        let (name, count) = (kernel.name(), keys.len());
        assert_eq!(run(kernel), expected, "{name}: {count} keys, {width} words");
    }
}

#[test]
fn derive_matches_for_any_number_of_keys_and_blocks() {
    for kernel in kernel::all() {
        for (count, blocks) in (0..40).flat_map(|count| [(count, 1), (count, 3)]) {
            let (mut actual, mut expected) = (keys(count), keys(count));
            kernel.derive(&mut actual, &keys(blocks));
            Portable.derive(&mut expected, &keys(blocks));
            assert_eq!(actual, expected, "{}: {count} keys", kernel.name());
        }
    }
}

#[test]
fn sums_match_for_any_width() {
    // Past 512 words the counter carries into its second byte.
    for width in (0..70).chain([511, 512, 513, 683, 1030]) {
        for count in [0, 1, 7, 8, 9, 19] {
            assert_same_keystreams(&keys(count), Effect::Add, width);
            assert_same_keystreams(&keys(count), Effect::Subtract, width);
        }
    }
}

#[test]
fn fills_match_and_leave_the_rest_alone() {
    for count in 0..20 {
        let widths: Vec<usize> = (0..count).map(|i| 1 + (i * 13 + count) % 71).collect();
        let width = widths.iter().sum::<usize>() + 5;
        assert_same_keystreams(&keys(count), Effect::Fill(&widths), width);
    }
}

#[test]
fn fills_match_for_a_few_narrow_columns() {
    for (count, width) in (1..6).flat_map(|count| (1..10).map(move |width| (count, width))) {
        let widths = vec![width; count];
        assert_same_keystreams(&keys(count), Effect::Fill(&widths), count * width + 1);
    }
}

#[test]
fn the_self_test_refuses_no_kernel() {
    assert_eq!(kernel::fastest().name(), kernel::all()[0].name());
}
