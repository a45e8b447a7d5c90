//! Seeded random shapes, of every type.

use fastrand::Rng;
use rock_core::DataType;

use crate::Product;

/// The most bytes in all of A, B or C.
const MOST_BYTES: usize = 1 << 27;

/// `count` products with different names, whose types take turns.
///
/// Sizes are uniform in their logarithm: up to 8192, or up to 512 in the third that are batches.
/// Half of the products have any sizes, and the others multiples of 8 or of 64.
pub(crate) fn draw(count: usize, seed: u64) -> Vec<Product> {
    let rng = &mut Rng::with_seed(seed);
    let mut one = |index: usize| {
        let input = DataType::INPUTS[index % DataType::INPUTS.len()];
        let product = std::iter::repeat_with(|| any(rng, input)).find(is_worth_timing);
        let product = product.expect("the draws never end");
        Product { name: format!("random-{}", index + 1), ..product }
    };
    (0..count).map(&mut one).collect()
}

fn any(rng: &mut Rng, input: DataType) -> Product {
    let is_batch = rng.u8(..3) == 0;
    // cuBLAS takes bytes only in fours.
    let multiple = [1, 1, 8, 64][rng.usize(..4)].max(if input == DataType::I8 { 4 } else { 1 });
    let transposed = [(); 2].map(|()| rng.bool());
    let mut between = |least: f64, most: f64| (least * (most / least).powf(rng.f64())) as usize;
    let (least, most) = if is_batch { (3.0, 513.0) } else { (4.0, 8193.0) };
    let sizes = [(); 3].map(|()| between(least, most).next_multiple_of(multiple));
    let batch = if is_batch { between(4.0, 32769.0) } else { 1 };
    Product { name: String::new(), input, transposed, sizes, batch }
}

/// Neither only a launch, nor more than a few milliseconds.
fn is_worth_timing(product: &Product) -> bool {
    (4e6..2e11).contains(&product.operations())
        && product.bytes().iter().all(|&it| it <= MOST_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_mixture_each_time() {
        let all = draw(100, 1);
        assert!(all == draw(100, 1) && all != draw(100, 2));
        let count = |wanted: &dyn Fn(&Product) -> bool| all.iter().filter(|it| wanted(it)).count();
        assert!(DataType::INPUTS.iter().all(|&input| count(&|it| it.input == input) >= 14));
        assert!(count(&|it| it.batch > 1) > 20 && count(&|it| it.sizes[0] % 2 == 1) > 10);
    }
}
