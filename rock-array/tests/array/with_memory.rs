//! Arrays of more than 2³² elements.

use rock_array::Result;
use rock_array::prelude::*;

#[test]
#[ignore = "needs a real GPU with 10 GB"]
fn every_element_is_reached() -> Result<()> {
    let (stream, rows, columns) = (crate::stream(), 66_000, 66_001);
    let len = rows * columns;
    let mut x = (Expr::indices(&stream, len) % 251).cast::<u8>().eval()?;
    let sum = |n: u64| n / 251 * (250 * 251 / 2) + (0..n % 251).sum::<u64>();
    assert_eq!(x.sum().item()?, sum(len as u64));
    x.scatter(0, &[len - 2], 255)?;
    assert_eq!(x.argmax().item()?, len - 2);
    let x = x.reshape((rows, columns))?;
    let turned = (x.t() ^ 1).eval()?;
    assert!((turned.t() ^ 1).equal(&x).all().item()?);
    assert_eq!(turned.slice(s![-2, -1])?.item()?, 254);
    assert_eq!(x.sum_axis(0).sum().item()?, x.sum_axis(1).sum().item()?);
    Ok(())
}
