//! What the model chooses, which needs no device.

use super::case::{Case, square};
use crate::DataType::F32;
use crate::loaded;
use crate::nn::convolution::choice::{Choice, Model};
use crate::nn::convolution::kernel::Kernel;
use crate::nn::convolution::table::table_for;
use crate::nn::convolution::winograd::Passes;
use crate::plan::MOST_LAYERS;

/// Some large devices, and their compute units.
const DEVICES: [(&str, u32); 3] = [("sm_90", 132), ("gfx1100", 48), ("gfx906", 60)];

fn best((arch, units): (&str, u32), case: Case) -> Choice {
    let table = &table_for(&arch.parse().unwrap(), case.data);
    Model { sizes: &case.sizes(), table, units }.best()
}

/// The 3 by 3 layers of a ResNet.
fn layers(batch: usize) -> [Case; 4] {
    [(64, 56), (128, 28), (256, 14), (512, 7)].map(|(channels, side)| Case {
        batch,
        ..Case::new([channels; 2], [side; 2], square(3, 1, 1))
    })
}

#[test]
fn a_batch_keeps_the_compute_units_evenly_busy() {
    for (device, case) in DEVICES.into_iter().flat_map(|device| layers(32).map(|it| (device, it))) {
        let choice = best(device, case);
        let Kernel::Tiled { method, quads: true, .. } = choice.kernel else { panic!("{choice:?}") };
        let [m, n, _] = method.tile(case.data).map(f64::from);
        let on_busiest = (choice.workgroups * choice.parts).div_ceil(device.1);
        let paid = f64::from(on_busiest * device.1) * m * n * f64::from(choice.part_depth);
        let useful: f64 = case.sizes().product().map(f64::from).iter().product();
        assert!(useful / paid > 0.85, "{device:?}: {choice:?} uses {}", useful / paid);
    }
}

#[test]
fn one_small_picture_is_split_to_fill_the_device() {
    for device in DEVICES {
        let choice = best(device, layers(1)[3]);
        assert!(
            choice.parts > 1 && choice.workgroups * choice.parts > device.1 * 3 / 4,
            "{choice:?}"
        );
    }
}

#[test]
fn depthwise_convolution_gets_the_direct_kernel() {
    for (device, batch) in DEVICES.into_iter().flat_map(|device| [(device, 1), (device, 32)]) {
        let case = Case { batch, groups: 144, ..Case::new([1, 1], [28; 2], square(3, 1, 1)) };
        assert_eq!(best(device, case).kernel, Kernel::Direct, "{device:?}");
    }
}

/// NVIDIA's compiler needs up to 168 registers for 64 sums and such windows, and spills with 128.
#[test]
fn what_is_read_by_elements_gets_only_tiles_with_the_registers_for_it() {
    let case = Case { batch: 32, ..Case::new([3, 256], [224; 2], square(7, 2, 3)) };
    let table = &table_for(&"sm_90".parse().unwrap(), case.data);
    let model = Model { sizes: &case.sizes(), table, units: 132 };
    let choices: Vec<_> = table.rows.iter().flat_map(|row| model.splits(row)).collect();
    assert!(!choices.is_empty());
    for Choice { kernel, .. } in choices {
        let Kernel::Tiled { method, resident, quads: false, .. } = kernel else { panic!() };
        let [m, n, _] = method.tile(case.data);
        let registers = (1 << 16) / (resident * kernel.threads());
        assert!(registers >= 168 || m * n <= 64 * 32, "{kernel:?} has {registers}");
    }
}

#[test]
fn the_largest_problems_fit_a_grid_and_need_no_workspace() {
    let pointwise = |channels, picture| Case::new(channels, picture, square(1, 1, 0));
    for case in [
        Case { groups: 1 << 16, ..pointwise([64, 64], [16, 16]) },
        pointwise([1, 1], [1, i32::MAX as usize]),
        pointwise([1, i32::MAX as usize], [1, 1]),
        pointwise([1 << 15, 1 << 15], [255, 256]),
    ] {
        for device in DEVICES {
            let choice = best(device, case);
            assert!(choice.workgroups.checked_mul(choice.kernel.threads()).is_some(), "{choice:?}");
            assert!(choice.layers <= MOST_LAYERS && choice.workspace_bytes(&case.sizes()) == 0);
        }
    }
}

#[test]
fn winograds_method_is_taken_for_wide_layers_and_not_for_thin_ones() {
    for (arch, units) in [("sm_90", 132), ("gfx803", 36), ("gfx1036", 1), ("gfx1100", 48)] {
        let arch = arch.parse().unwrap();
        let gain = |channels, window| {
            let sizes = &Case { batch: 32, ..Case::new(channels, [28; 2], window) }.sizes();
            let passes = Passes::new(sizes, &loaded::table_for(&arch, F32), units, 32 << 20)?;
            let model = Model { sizes, table: &table_for(&arch, F32), units };
            Some(model.best().nanoseconds / passes.nanoseconds)
        };
        assert!(gain([256; 2], square(3, 1, 1)).unwrap() > 1.5, "{arch}");
        assert!(gain([3, 64], square(3, 1, 1)).unwrap() < 1.0, "{arch}");
        assert_eq!([gain([256; 2], square(3, 2, 1)), gain([256; 2], square(5, 1, 2))], [None; 2]);
    }
}
