//! Division by a number that the host knows, as divisor.h takes it.

use bytemuck::{Pod, Zeroable};

/// `Divisor`: the quotient of `n` below 2³¹ is `(n + (n * multiplier >> 32)) >> shift`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Divisor {
    pub(crate) value: u32,
    multiplier: u32,
    shift: u32,
}

impl Divisor {
    /// For a `value` from 1 to 2³¹.
    pub(crate) fn new(value: u32) -> Self {
        let shift = value.next_power_of_two().ilog2();
        // Rounded up. Its bit 32 is always set, and the kernel's addition stands for that.
        let multiplier = (1u64 << (32 + shift)).div_ceil(value.into()) as u32;
        Self { value, multiplier, shift }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_exact_up_to_the_largest_index() {
        const MOST: u32 = i32::MAX as u32;
        let mut random = fastrand::Rng::with_seed(1);
        let edges = (1..31).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        let others = (0..5000).map(|i| random.u32(1..=MOST >> (i % 31)));
        for value in edges.chain(others).chain([MOST]) {
            let Divisor { multiplier, shift, .. } = Divisor::new(value);
            let last = MOST / value * value;
            for n in [0, value - 1, value, last - 1, last, MOST] {
                let high = ((u64::from(n) * u64::from(multiplier)) >> 32) as u32;
                assert_eq!((high + n) >> shift, n / value, "{n} / {value}");
            }
        }
    }
}
