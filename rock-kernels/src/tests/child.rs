//! What `with_dist` runs on the emulated devices that it chooses.

use std::thread;

use fastrand::Rng;
use rock_hip::Device;

use super::case::{Case, Layout, OPS};
use super::sweep::{check_row, is_exhaustive, sweep};
use crate::catalog::Method;
use crate::loaded::Loaded;
use crate::{DataType, Types};

/// Unless it is exhaustive, this leaves the portable templates to `with_gpu`.
#[test]
#[ignore = "run by another test"]
fn sweep_every_device() {
    let is_own = |method: &Method| {
        matches!(method, Method::WaveTiled { .. } | Method::Tiled { pack: 2.., .. })
    };
    let check = |device: Device, index: usize| {
        let loaded = Loaded::of(device, DataType::INPUTS[index]);
        let own: Vec<_> = loaded.table.rows.iter().map(|row| row.method).filter(is_own).collect();
        let one = (!own.is_empty()).then(|| own[(device.ordinal() + index) % own.len()]);
        sweep(&device.stream().unwrap(), loaded, |row| is_exhaustive() || Some(row.method) == one);
    };
    for device in Device::list().unwrap() {
        thread::scope(|scope| {
            (0..DataType::INPUTS.len())
                .for_each(|index| _ = scope.spawn(move || check(device, index)));
        });
    }
}

#[test]
#[ignore = "run by another test"]
fn run_the_large_f32_kernels() {
    let (stream, rng) = (Device::best().unwrap().stream().unwrap(), &mut Rng::with_seed(1));
    let loaded = Loaded::of(stream.device(), DataType::F32);
    // Between them, these store each of A and B in both ways.
    for ops in [OPS[0], OPS[3]] {
        for sizes in [[128, 128, 32], [131, 129, 27]] {
            let case = Case::new(rng, Types::of::<f32>(), ops, sizes, 1, Layout::Dense);
            check_row(rng, (&stream, loaded), &case, &loaded.table.rows[0], false, 1);
        }
    }
}
