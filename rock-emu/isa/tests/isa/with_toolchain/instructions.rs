//! Single instructions that compilers seldom emit, against values worked out from the manuals.

use std::fmt::Write;

use crate::device::{Device, launch};
use crate::toolchain::*;

/// Assembly, and what it leaves in `v0` of each lane. `v0` starts as 1000, and `v1` as the lane.
type Case = (&'static str, fn(u32) -> u32);

const ONE: u32 = 0x3f80_0000;

fn check(gpu: Gpu, cases: &[Case]) {
    let mut source = String::new();
    for (index, (text, _)) in cases.iter().enumerate() {
        let text = text.replace("; ", "\\n");
        let kernel = format!(
            r#"KERNEL k{index}(u32 *out) {{
                u32 result = 1000, lane = THREAD;
                asm volatile("{text}" : "+{{v0}}"(result), "+{{v1}}"(lane) :: "v2", "v3", "vcc", "scc", "m0",
                    "s20", "s21", "s22", "s23");
                out[THREAD] = result;
            }}"#
        );
        writeln!(source, "{kernel}").unwrap();
    }
    let device = Device::new(&source, gpu);
    let out = device.buffer("out", &vec![0u32; gpu.1 as usize]);
    for (index, (text, expected)) in cases.iter().enumerate() {
        device.run(&format!("k{index}"), &launch(1, gpu.1, &[out.address]));
        assert_eq!(out.read(), Vec::from_iter((0..gpu.1).map(expected)), "{gpu:?}: {text}");
    }
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn gcn_moves_between_lanes_and_selects_parts_of_registers() {
    check(GFX900, &[
        ("v_mov_b32 v0, v1 wave_shr:1", |l| if l == 0 { 1000 } else { l - 1 }),
        ("v_mov_b32 v0, v1 wave_rol:1", |l| (l + 1) % 64),
        ("v_mov_b32 v0, v1 row_shl:2 bound_ctrl:1", |l| if l % 16 < 14 { l + 2 } else { 0 }),
        ("v_mov_b32 v0, v1 row_half_mirror bank_mask:5", |l| if l % 8 < 4 { l / 8 * 8 + 7 - l % 8 } else { 1000 }),
        ("v_add_u32 v0, v1, v1 row_bcast:15 row_mask:10", |l| [1000, l + 15, 1000, l + 47][l as usize / 16]),
        ("v_mov_b32 v0, v1 row_bcast:31 row_mask:12", |l| if l < 32 { 1000 } else { 31 }),
        ("s_bitset0_b64 exec, 4; v_mov_b32 v0, v1 row_shr:1; s_mov_b64 exec, -1",
            |l| if l % 16 == 0 || l == 4 || l == 5 { 1000 } else { l - 1 }),
        ("v_lshlrev_b32 v2, 2, v1; ds_permute_b32 v0, v2, v1 offset:12", |l| (l + 61) % 64),
        ("ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,3,0,1)", |l| l / 4 * 4 + [3, 3, 0, 1][l as usize % 4]),
        ("ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,2)", |l| l / 8 * 8 + 2),
        ("v_swap_b32 v0, v1; v_sub_u32 v0, v1, v0", |l| 1000 - l),
        ("v_mov_b32_sdwa v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0", |l| l << 16 | 1000),
        ("v_not_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD", |l| !l << 8),
        ("v_add_u32_sdwa v0, sext(v0), v1 dst_sel:DWORD src0_sel:BYTE_0 src1_sel:DWORD", |l| l.wrapping_sub(24)),
        ("v_cmpx_gt_u32 vcc, 40, v1; v_mov_b32 v0, vcc_hi; s_mov_b64 exec, -1", |l| if l < 40 { 0xff } else { 1000 }),
        ("v_mov_b32 v0, -1; v_add_u16 v0, 1, v1", |l| l + 1),
        ("v_mov_b32 v0, -1; v_mad_u16 v0, v1, 2, 1", |l| 0xffff_0000 | (2 * l + 1)),
        ("v_mov_b32 v0, 1.0; v_mul_f32_e64 v0, v0, 0.5 div:2", |_| 0.25f32.to_bits()),
        ("v_mov_b32 v2, 0x100; v_mad_f32 v0, v2, 4.0, v2", |_| 0),
        ("v_mov_b32 v0, 0x3c00; v_mov_b32 v2, 0x3c00; v_mac_f16 v0, 2.0, v2", |_| 0x4200),
        ("v_mov_b32 v2, 7; s_mov_b32 s20, 1; s_set_gpr_idx_on s20, gpr_idx(SRC0); v_mov_b32 v0, v1; \
          s_set_gpr_idx_off", |_| 7),
        ("s_mov_b32 s20, 2; s_set_gpr_idx_on s20, gpr_idx(DST); v_mov_b32 v0, v1; s_set_gpr_idx_off; \
          v_add_u32 v0, v0, v2", |l| 1000 + l),
    ]);
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn gfx950_has_truth_tables_packing_conversions_and_swaps() {
    check(GFX950, &[
        ("v_bitop3_b32 v0, v0, v1, 12 bitop3:0x6a", |l| 1000 & l ^ 12),
        ("v_bitop3_b32 v0, v1, v0, 7 bitop3:0xca", |l| l & 1000 | !l & 7),
        ("v_bitop3_b16 v0, v1, v1, v1 bitop3:1", |l| !l & 0xffff),
        // Both lie between two numbers: the first is a tie, and the second nearer the greater.
        ("v_mov_b32 v2, 0x3f801000; v_mov_b32 v3, 0xc0001001; v_cvt_pk_f16_f32 v0, v2, v3", |_| 0xc001_3c00),
        ("v_mov_b32 v2, 0x3f818000; v_cvt_pk_bf16_f32 v0, v2, -2.0", |_| 0xc000_3f82),
        ("v_mov_b32 v0, 0x12343f80; v_cvt_f32_bf16 v0, v0", |_| ONE),
        ("v_mov_b32 v2, -1000; v_ashr_pk_i8_i32 v0, v1, v2, 2", |l| 0x8000 | (l / 4)),
        ("v_ashr_pk_u8_i32 v0, -8, v0, 1", |_| 0xff00),
        ("v_mov_b32 v2, 0x40003c00; v_mov_b32 v3, 0x38004400; v_pk_maximum3_f16 v0, v2, v3, v1", |_| 0x4000_4400),
        ("v_mov_b32 v0, 1.0; v_mov_b32 v2, 0x40003f80; v_dot2c_f32_bf16 v0, v2, v2", |_| 6f32.to_bits()),
        ("v_permlane16_swap_b32 v0, v1", |l| if l & 16 == 0 { 1000 } else { l - 16 }),
        ("v_permlane32_swap_b32 v1, v0", |l| if l < 32 { l + 32 } else { 1000 }),
    ]);
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn rdna_permutes_and_follows_the_float_mode() {
    check(GFX1036, &[
        ("v_mov_b32 v0, v1 dpp8:[7,6,5,4,0,0,1,1]", |l| l / 8 * 8 + [7, 6, 5, 4, 0, 0, 1, 1][l as usize % 8]),
        ("v_mov_b32 v0, v1 row_xmask:5", |l| l ^ 5),
        ("v_mov_b32 v0, v1 row_share:3", |l| l / 16 * 16 + 3),
        ("s_mov_b32 s20, 0x89abcdef; v_permlane16_b32 v0, v1, s20, 0x01234567", |l| l ^ 15),
        ("v_permlanex16_b32 v0, v1, -1, -1", |l| if l < 16 { 31 } else { 15 }),
        ("v_mov_b32 v3, 9; s_mov_b32 m0, 2; v_movrels_b32 v0, v1", |_| 9),
        ("s_mov_b32 s22, 8; s_mov_b32 m0, 2; s_movrels_b32 s20, s20; v_mov_b32 v0, s20", |_| 8),
        ("v_mov_b32 v0, -1; v_add_nc_u16 v0, v1, 1", |l| 0xffff_0000 | (l + 1)),
        ("v_sub_nc_u32_e64 v0, v1, 9 clamp", |l| l.saturating_sub(9)),
        ("v_mov_b32 v2, 0x80402010; v_perm_b32 v0, v2, v1, 0x0b0c0500", |l| 0xff00_2000 | l),
        ("v_mov_b32 v2, 0xff000002; v_dot4_i32_i8 v0, v2, 0x05000003, v1", |l| l + 1),
        ("v_mov_b32 v2, 0x40003c00; v_dot2_f32_f16 v0, v2, v2, 1.0", |_| 6f32.to_bits()),
        ("v_cvt_pkrtz_f16_f32 v0, 0x3f803fff, 2.0", |_| 0x4000_3c01),
        ("v_sat_pk_u8_i16 v0, 0x0123fff0", |_| 0xff00),
        ("v_sin_f32 v0, 0x3f400000", |_| (-1f32).to_bits()),
        ("v_cos_f32 v0, 0.5", |_| (-1f32).to_bits()),
        ("v_mov_b32 v2, 0x7f800001; v_min_f32 v0, 1.0, v2", |_| 0x7fc0_0001),
        ("v_mov_b32 v2, 0x7fc00000; v_max_f32 v0, 1.0, v2", |_| ONE),
        ("v_add_f32 v0, v1, v1", |l| 2 * l),
        ("s_denorm_mode 12; v_add_f32 v0, v1, v1", |_| 0),
        ("s_round_mode 1; v_add_f32 v0, 1.0, v1", |l| ONE + u32::from(l > 0)),
        ("s_round_mode 2; v_sub_f32 v0, 1.0, v1", |l| ONE - u32::from(l > 0)),
        ("s_round_mode 2; v_sub_f32 v0, v1, v1", |_| 1 << 31),
        ("s_round_mode 3; v_cvt_f32_u32 v0, -1", |_| 4294967040f32.to_bits()),
        ("s_round_mode 4; v_cvt_f16_f32 v0, 0x3f800001", |_| 0x3c01),
        ("s_getreg_b32 s20, hwreg(HW_REG_MODE, 4, 4); v_mov_b32 v0, s20", |_| 15),
        // A buffer of 16 bytes over the code, whose first word here is `s_nop 0`.
        ("s_getpc_b64 s[20:21]; s_nop 0; s_mov_b32 s22, 16; s_mov_b32 s23, 0; v_lshlrev_b32 v2, 4, v1; \
          buffer_load_dword v0, v2, s[20:23], 0 offen", |l| if l == 0 { 0xbf80_0000 } else { 0 }),
        // A wide load that crosses the end keeps its words that lie inside.
        ("s_getpc_b64 s[20:21]; s_nop 0; s_nop 1; s_mov_b32 s22, 8; s_mov_b32 s23, 0; v_lshlrev_b32 v2, 2, v1; \
          buffer_load_dwordx2 v[2:3], v2, s[20:23], 0 offen; v_xor_b32 v0, v2, v3", |l| [1, 0xbf80_0001, 0][l.min(2) as usize]),
    ]);
}

#[test]
#[ignore = "needs the toolchain"]
#[rustfmt::skip]
fn dual_issue_reads_before_it_writes() {
    check(GFX1100, &[
        ("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0; v_sub_nc_u32 v0, v1, v0", |l| 1000 - l),
        ("v_mov_b32 v0, 1.0; v_mov_b32 v2, 4.0; v_dual_fmac_f32 v0, 2.0, v2 :: v_dual_add_f32 v3, v1, v0; \
          v_sub_f32 v0, v0, v3", |_| 8f32.to_bits()),
        ("v_dot4_i32_iu8 v0, -1, -1, v1 neg_lo:[1,0,0]", |l| l.wrapping_sub(4 * 255)),
    ]);
    check(GFX1100.wave64(), &[
        ("v_permlane64_b32 v0, v1", |l| l ^ 32),
        ("v_mov_b32 v2, 0; ds_bpermute_b32 v0, v2, v1 offset:4", |l| l / 32 * 32 + 1),
    ]);
}
