//! Attention, its key-value cache, and what it refuses.

use ndarray::Array4;
use rock_array::prelude::*;
use rock_miopen::{Attention, ErrorKind, KvCache, Result, f16};

use crate::stream;
use crate::sweep::attention;

/// These also run on the targets that have matrix instructions.
mod forward {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn in_16_bits_it_matches_the_reference() {
        attention::forward::<f16>(2);
        attention::forward::<rock_miopen::bf16>(3);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn in_f32_it_matches_the_reference() {
    attention::forward::<f32>(1);
}

#[test]
#[ignore = "needs a GPU"]
fn its_gradients_agree_with_finite_differences() {
    attention::backward::<f32>(4);
    attention::backward::<f16>(5);
}

#[test]
#[ignore = "needs a GPU"]
fn a_cache_that_grows_gives_what_one_pass_does() -> Result<()> {
    let (stream, mut rng) = (stream(), fastrand::Rng::with_seed(1));
    let [q, k, v] =
        [4, 2, 2].map(|heads| Array4::from_shape_simple_fn((2, heads, 20, 16), || rng.f32()));
    let (q, k, v) =
        (Array::upload(&stream, &q)?, Array::upload(&stream, &k)?, Array::upload(&stream, &v)?);
    let (attention, mut cache) = (Attention::new().causal(), KvCache::new(&stream, [2, 2, 0, 16])?);
    let whole = attention.apply(&q, &k, &v)?;
    for part in [0..7, 7..8, 8..9, 9..18, 16..20] {
        cache.truncate(part.start);
        let part = s![.., .., part, ..];
        cache.append(k.slice(part)?, v.slice(part)?)?;
        let found = attention.apply(q.slice(part)?, cache.keys(), cache.values())?;
        assert!((&found - whole.slice(part)?).norm_max().item()? < 1e-6);
    }
    assert_eq!(stream.capture(|| cache.append(&k, &v)).unwrap_err().kind(), ErrorKind::Capturing);
    assert_eq!((cache.append(&q, &q).unwrap_err().kind(), cache.len()), (ErrorKind::Shape, 20));
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn operands_that_do_not_fit_are_named() -> Result<()> {
    let (stream, plain) = (stream(), Attention::<f32>::new());
    let [x, odd, wide] =
        [[1, 4, 3, 8], [1, 3, 3, 8], [1, 1, 1, 257]].map(|it| Array::ones(&stream, it).unwrap());
    let foreign = Array::zeros(&crate::stream(), [1, 4, 3, 8])?;
    for (result, words) in [
        (plain.apply(&x, &odd, &odd), "heads must divide"),
        (plain.apply(&x, &x, &odd), "the values [1, 3, 3, 8]"),
        (plain.apply(&wide, &wide, &wide), "256 wide"),
        (plain.apply(&x, &x, &foreign), "different streams"),
        (plain.clone().scale(f32::NAN).apply(&x, &x, &x), "positive"),
        (plain.clone().bias(&x).apply(&x, &x, &x), "[1, 4, 3, 8] to [1, 4, 3, 3]"),
    ] {
        assert!(result.unwrap_err().to_string().contains(words), "{words}");
    }
    // The least finite number hides no key for good, as in PyTorch.
    let least = Array::from_elem(&stream, 3, f32::MIN)?;
    assert!((&plain.bias(&least).apply(&x, &x, &x)? - 1.0).norm_max().item()? < 1e-6);
    Ok(())
}
