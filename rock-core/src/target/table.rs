//! The table of targets. Adding a chip means adding a row.
//!
//! Machine numbers, features and generic targets follow LLVM's AMDGPU usage guide, and a test
//! compares them with the compiler's output.

use super::Generation::{self, *};
use super::GpuClass::{self, *};
use super::{Feature, Target};

const NONE: &[Feature] = &[];
const XNACK: &[Feature] = &[Feature::Xnack];
const BOTH: &[Feature] = &[Feature::Sramecc, Feature::Xnack];

#[rustfmt::skip]
pub(super) static CHIPS: [Target; 31] = [
    chip("gfx803",  0x2a, Gcn3,    Discrete,   NONE,  None,    &["Radeon RX 580", "Radeon RX 570", "Radeon RX 480", "Radeon R9 Fury"]),
    chip("gfx900",  0x2c, Gcn5,    Discrete,   XNACK, GFX9,    &["Radeon RX Vega 64", "Radeon RX Vega 56", "Instinct MI25"]),
    chip("gfx906",  0x2f, Gcn5,    Discrete,   BOTH,  GFX9,    &["Radeon VII", "Instinct MI50", "Instinct MI60"]),
    chip("gfx908",  0x30, Cdna1,   DataCenter, BOTH,  None,    &["Instinct MI100"]),
    chip("gfx90a",  0x3f, Cdna2,   DataCenter, BOTH,  None,    &["Instinct MI210", "Instinct MI250X"]),
    chip("gfx90c",  0x32, Gcn5,    Integrated, XNACK, GFX9,    &["Ryzen 4000 (Renoir)", "Ryzen 5000 (Cezanne)"]),
    chip("gfx940",  0x40, Cdna3,   DataCenter, BOTH,  GFX9_4,  &[]),
    chip("gfx941",  0x4b, Cdna3,   DataCenter, BOTH,  GFX9_4,  &[]),
    chip("gfx942",  0x4c, Cdna3,   DataCenter, BOTH,  GFX9_4,  &["Instinct MI300X", "Instinct MI300A", "Instinct MI325X"]),
    chip("gfx950",  0x4f, Cdna4,   DataCenter, BOTH,  GFX9_4,  &["Instinct MI350X", "Instinct MI355X"]),
    chip("gfx1010", 0x33, Rdna1,   Discrete,   XNACK, GFX10_1, &["Radeon RX 5700 XT", "Radeon RX 5600 XT"]),
    chip("gfx1011", 0x34, Rdna1,   Discrete,   XNACK, GFX10_1, &["Radeon Pro V520"]),
    chip("gfx1012", 0x35, Rdna1,   Discrete,   XNACK, GFX10_1, &["Radeon RX 5500 XT"]),
    chip("gfx1030", 0x36, Rdna2,   Discrete,   NONE,  GFX10_3, &["Radeon RX 6900 XT", "Radeon RX 6800 XT", "Radeon Pro W6800"]),
    chip("gfx1031", 0x37, Rdna2,   Discrete,   NONE,  GFX10_3, &["Radeon RX 6750 XT", "Radeon RX 6700 XT"]),
    chip("gfx1032", 0x38, Rdna2,   Discrete,   NONE,  GFX10_3, &["Radeon RX 6650 XT", "Radeon RX 6600 XT"]),
    chip("gfx1033", 0x39, Rdna2,   Integrated, NONE,  GFX10_3, &["Steam Deck (Van Gogh)"]),
    chip("gfx1034", 0x3e, Rdna2,   Discrete,   NONE,  GFX10_3, &["Radeon RX 6500 XT", "Radeon RX 6400"]),
    chip("gfx1035", 0x3d, Rdna2,   Integrated, NONE,  GFX10_3, &["Radeon 680M", "Radeon 660M"]),
    chip("gfx1036", 0x45, Rdna2,   Integrated, NONE,  GFX10_3, &["Ryzen 7000 (Raphael)", "Ryzen 9000", "Radeon 610M"]),
    chip("gfx1100", 0x41, Rdna3,   Discrete,   NONE,  GFX11,   &["Radeon RX 7900 XTX", "Radeon Pro W7900"]),
    chip("gfx1101", 0x46, Rdna3,   Discrete,   NONE,  GFX11,   &["Radeon RX 7800 XT", "Radeon RX 7700 XT"]),
    chip("gfx1102", 0x47, Rdna3,   Discrete,   NONE,  GFX11,   &["Radeon RX 7600 XT", "Radeon RX 7700S"]),
    chip("gfx1103", 0x44, Rdna3,   Integrated, NONE,  GFX11,   &["Radeon 780M", "Radeon 760M"]),
    chip("gfx1150", 0x43, Rdna3_5, Integrated, NONE,  GFX11,   &["Radeon 890M (Strix Point)", "Radeon 880M"]),
    chip("gfx1151", 0x4a, Rdna3_5, Integrated, NONE,  GFX11,   &["Radeon 8060S (Strix Halo)", "Radeon 8050S"]),
    chip("gfx1152", 0x55, Rdna3_5, Integrated, NONE,  GFX11,   &["Radeon 860M (Krackan Point)"]),
    chip("gfx1153", 0x58, Rdna3_5, Integrated, NONE,  GFX11,   &["Radeon 820M"]),
    chip("gfx1200", 0x48, Rdna4,   Discrete,   NONE,  GFX12,   &["Radeon RX 9060 XT"]),
    chip("gfx1201", 0x4e, Rdna4,   Discrete,   NONE,  GFX12,   &["Radeon RX 9070 XT", "Radeon AI Pro R9700"]),
    chip("gfx1250", 0x49, Cdna5,   DataCenter, NONE,  None,    &["Instinct MI455X"]),
];

static GENERICS: [Target; 6] = [
    generic("gfx9-generic", 0x51, Gcn5, XNACK),
    generic("gfx9-4-generic", 0x5f, Cdna3, BOTH),
    generic("gfx10-1-generic", 0x52, Rdna1, XNACK),
    generic("gfx10-3-generic", 0x53, Rdna2, NONE),
    generic("gfx11-generic", 0x54, Rdna3, NONE),
    generic("gfx12-generic", 0x59, Rdna4, NONE),
];

const GFX9: Option<&str> = Some("gfx9-generic");
const GFX9_4: Option<&str> = Some("gfx9-4-generic");
const GFX10_1: Option<&str> = Some("gfx10-1-generic");
const GFX10_3: Option<&str> = Some("gfx10-3-generic");
const GFX11: Option<&str> = Some("gfx11-generic");
const GFX12: Option<&str> = Some("gfx12-generic");

pub(super) fn rows() -> impl Iterator<Item = &'static Target> {
    CHIPS.iter().chain(&GENERICS)
}

const fn chip(
    name: &'static str,
    elf_machine: u8,
    generation: Generation,
    class: GpuClass,
    features: &'static [Feature],
    generic: Option<&'static str>,
    products: &'static [&'static str],
) -> Target {
    Target { name, elf_machine, generation, class: Some(class), features, generic, products }
}

const fn generic(
    name: &'static str,
    elf_machine: u8,
    generation: Generation,
    features: &'static [Feature],
) -> Target {
    Target { name, elf_machine, generation, class: None, features, generic: None, products: &[] }
}
