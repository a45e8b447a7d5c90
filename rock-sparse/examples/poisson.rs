//! Solves Poisson's equation on a square by conjugate gradients, preconditioned with incomplete Cholesky.

use std::f64::consts::PI;

use rock_array::prelude::*;
use rock_hip::Device;
use rock_sparse::{Csr, Result, Sparse};

fn main() -> Result<()> {
    let n: usize = 32;
    let stream = Device::best()?.stream()?;
    let sparse = Sparse::new(&stream)?;

    // The five-point stencil, with zeros on the boundary.
    let mut entries = Vec::new();
    for at in 0..n * n {
        entries.push((at, at, 4.0));
        for next in [(at % n + 1 < n).then_some(at + 1), (at / n + 1 < n).then_some(at + n)]
            .into_iter()
            .flatten()
        {
            entries.extend([(at, next, -1.0), (next, at, -1.0)]);
        }
    }
    let a = Csr::from_triplets(&stream, (n * n, n * n), entries)?;
    let preconditioner = sparse.incomplete_cholesky(&a)?;

    // The right-hand side of the solution u = x (1 - x) sin(πy).
    let h = 1.0 / (n + 1) as f64;
    let line = Array::linspace(&stream, h, 1.0 - h, n)?;
    let (x, y) = (line.view(), line.view().insert_axis(1)?);
    let exact = (x * (1.0 - x) * (y * PI).sin()).eval()?.reshape(n * n)?;
    let mut r =
        ((x * (1.0 - x) * (PI * PI) + 2.0) * (y * PI).sin() * (h * h)).eval()?.reshape(n * n)?;

    let mut u = Array::<f64, _>::zeros(&stream, n * n)?;
    let mut p = preconditioner.solve(&r)?;
    let mut rz = (&r * &p).sum().item()?;
    let (goal, mut steps) = (1e-8 * r.norm_l2().item()?, 0);
    while r.norm_l2().item()? > goal {
        let q = sparse.matmul(&a, &p)?;
        let step = rz / (&p * &q).sum().item()?;
        u.update(|u| u + step * &p)?;
        r.update(|r| r - step * &q)?;
        let z = preconditioner.solve(&r)?;
        let last = std::mem::replace(&mut rz, (&r * &z).sum().item()?);
        p.update(|p| &z + p * (rz / last))?;
        steps += 1;
    }
    println!("{steps} steps; the largest error is {:.1e}", (&u - &exact).norm_max().item()?);
    Ok(())
}
