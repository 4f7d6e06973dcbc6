//! Prints the bytes that one controller's pair keys and graphs take once every cache is full.
//! Its arguments are the number of controllers and the graphs' bits.

use std::alloc::System;
use std::error::Error;

use cap::Cap;
use zeph_core::{Block, Masks, Round, kernel};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |n| std::env::args().nth(n).ok_or("give controllers and bits");
    let (controllers, bits): (u128, u32) = (argument(1)?.parse()?, argument(2)?.parse()?);
    let keys: Vec<Block> = (0..controllers).map(u128::to_le_bytes).collect();
    let kernel = kernel::fastest();
    let before = HEAP.allocated();
    let mut masks = Masks::new(kernel, &keys, 0)?;
    for segment in 0..1_000 {
        let round = Round {
            number: segment << bits,
            window_start: 0,
            bits,
            set_hash: &[0; 32],
            present: &[],
        };
        masks.add(&round, &mut [])?;
    }
    println!("{}", HEAP.allocated() - before + size_of::<Masks>());
    Ok(())
}
