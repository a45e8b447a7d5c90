//! The timing model, on kernels whose time follows from a card's specification.

use rock_emu_isa::{Bound, Card, Estimate, Launch};

use crate::device::{Device, launch};
use crate::toolchain::*;

const SOURCE: &str = r#"
    #define BOUNDED __attribute__((amdgpu_flat_work_group_size(256, 256)))
    KERNEL BOUNDED add(float *out, u64 rounds) {
        float sums[64];
        for (int i = 0; i < 64; i++) sums[i] = THREAD + i;
        _Pragma("unroll 1") for (u32 round = 0; round < rounds; round++)
            for (int i = 0; i < 64; i++) asm volatile("v_add_f32 %0, 1.0, %0" : "+v"(sums[i]));
        if (sums[0] < 0) *out = sums[0];
    }
    KERNEL BOUNDED read(u32 *data, u64 stride) {
        typedef u32 Quad __attribute__((ext_vector_type(4)));
        const Quad quad = ((Quad *)data)[GROUP * 256 + THREAD];
        if (quad.x + quad.y + quad.z + quad.w == 1) *data = 0;
    }
    KERNEL BOUNDED fill(u32 *data, u64 words) {
        typedef u32 Quad __attribute__((ext_vector_type(4)));
        if ((GROUP * 256 + THREAD) * 4 < words) ((Quad *)data)[GROUP * 256 + THREAD] = 1;
    }
    KERNEL BOUNDED banks(u32 *out, u64 stride) {
        SHARED u32 slots[2048];
        _Pragma("unroll 8") for (int round = 0; round < 512; round++)
            ((volatile u32 __attribute__((address_space(3))) *)slots)[THREAD % 64 * stride] = 1;
    }"#;

fn estimate(device: &Device, card: &'static Card, kernel: &str, launch: Launch) -> Estimate {
    device.run(kernel, &launch.card(Some(card)).only_samples(true)).modelled.unwrap().estimate
}

#[test]
#[ignore = "needs the toolchain"]
fn arithmetic_memory_and_bank_conflicts_take_what_the_card_allows() {
    for (gpu, card, lanes, bandwidth) in
        [(GFX803, "rx-580", 64.0, 256.0), (GFX1036, "ryzen-7000", 128.0, 83.0)]
    {
        let (device, card) = (Device::new(SOURCE, gpu), Card::named(card).unwrap());
        let data = device.buffer("data", &vec![0u32; 1 << 22]);
        let time = |kernel, groups, argument| {
            estimate(&device, card, kernel, launch(groups, 256, &[data.address, argument]))
        };
        let is_near = |it: Estimate, least: f64, slack: f64| {
            (1.0..slack).contains(&((it.nanoseconds - card.fit.launch) / least))
        };
        let (groups, cycle) = (24 * card.units, 1e3 / (f64::from(card.megahertz) * card.fit.clock));

        let add = time("add", groups, 1000);
        assert!(
            add.bound == Bound::Alu && is_near(add, 24.0 * 256.0 * 64e3 / lanes * cycle, 1.1),
            "{add:?}"
        );
        let read = time("read", 4096, 0);
        let least = f64::from(1 << 24) / (bandwidth * card.fit.memory_bandwidth);
        assert!(read.bound == Bound::Memory && is_near(read, least, 1.3), "{read:?}");
        let [spread, together] = [1, 32].map(|stride| time("banks", groups, stride));
        let ratio =
            (together.nanoseconds - card.fit.launch) / (spread.nanoseconds - card.fit.launch);
        // A store takes two cycles for 32 lanes, and a conflict of them all takes 32.
        assert!(
            together.bound == Bound::Lds && (14.0..=16.0).contains(&ratio),
            "{ratio}: {together:?}"
        );
        assert_eq!(time("add", 1, 0).bound, Bound::Launch);
    }
}

#[test]
#[ignore = "needs the toolchain"]
fn an_array_that_just_overflows_the_cache_goes_to_memory_however_little_the_last_workgroup_writes()
{
    // Its L2 has 2 MiB.
    let (device, card) = (Device::new(SOURCE, GFX803), Card::named("rx-580").unwrap());
    let data = device.buffer("data", &vec![0u32; 1 << 20]);
    let busy = |(groups, in_last): (u32, u64)| {
        let words = u64::from(groups - 1) * 1024 + in_last;
        let fill = estimate(&device, card, "fill", launch(groups, 256, &[data.address, words]));
        let nanoseconds = fill.busy[3] * (fill.nanoseconds - card.fit.launch);
        4.0 * words as f64 / nanoseconds
    };
    let [inside, beyond, idle] = [(504, 4), (576, 4), (576, 0)].map(busy);
    assert!(inside > 400.0, "{inside} GB/s");
    assert!([beyond, idle].iter().all(|it| (240.0..=257.0).contains(it)), "{beyond}, {idle} GB/s");
}

#[test]
#[ignore = "needs the toolchain"]
fn the_samples_alone_give_the_time_of_the_whole_run() {
    let (device, card) = (Device::new(SOURCE, GFX1036), Card::of("gfx1036").unwrap());
    let launch = launch(50, 256, &[0, 100]);
    let whole = device.run("add", &launch.clone().card(Some(card)));
    assert_eq!(whole.waves, 50 * 8);
    assert_eq!(whole.modelled.unwrap().estimate, estimate(&device, card, "add", launch));
}
