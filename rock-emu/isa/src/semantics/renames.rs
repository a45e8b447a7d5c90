//! Other names for the table's instructions, as other generations and encodings print them.

use super::Table;
use crate::chip::Chip;

/// On gfx8 these write a carry. gfx9 gave their names to instructions that do not.
pub(super) fn resolve<'a>(mnemonic: &'a str, chip: &Chip) -> &'a str {
    match (chip.generation, mnemonic) {
        (8, "v_add_u32") => "v_add_co_u32",
        (8, "v_sub_u32") => "v_sub_co_u32",
        (8, "v_subrev_u32") => "v_subrev_co_u32",
        _ => mnemonic,
    }
}

/// An entry, then its other names.
const RENAMES: &[(&str, &[&str])] = &[
    ("v_mov_b32", &["v_accvgpr_read_b32", "v_accvgpr_write_b32", "v_accvgpr_mov_b32"]),
    ("v_add_nc_u32", &["v_add_u32"]),
    ("v_sub_nc_u32", &["v_sub_u32"]),
    ("v_subrev_nc_u32", &["v_subrev_u32"]),
    ("v_add_nc_i32", &["v_add_i32"]),
    ("v_sub_nc_i32", &["v_sub_i32"]),
    ("v_add_nc_u16", &["v_add_u16"]),
    ("v_sub_nc_u16", &["v_sub_u16"]),
    ("v_subrev_nc_u16", &["v_subrev_u16"]),
    ("v_add_nc_i16", &["v_add_i16"]),
    ("v_sub_nc_i16", &["v_sub_i16"]),
    ("v_add_co_ci_u32", &["v_addc_u32", "v_addc_co_u32"]),
    ("v_sub_co_ci_u32", &["v_subb_u32", "v_subb_co_u32"]),
    ("v_subrev_co_ci_u32", &["v_subbrev_u32", "v_subbrev_co_u32"]),
    ("v_mad_u64_u32", &["v_mad_co_u64_u32"]),
    ("v_mad_i64_i32", &["v_mad_co_i64_i32"]),
    ("v_ffbh_u32", &["v_clz_i32_u32"]),
    ("v_ffbl_b32", &["v_ctz_i32_b32"]),
    ("v_ffbh_i32", &["v_cls_i32"]),
    ("v_mad_f32", &["v_madmk_f32", "v_madak_f32"]),
    ("v_mad_f16", &["v_madmk_f16", "v_madak_f16"]),
    ("v_fma_f32", &["v_fmamk_f32", "v_fmaak_f32"]),
    ("v_fma_f16", &["v_fmamk_f16", "v_fmaak_f16"]),
    ("v_mul_legacy_f32", &["v_mul_dx9_zero_f32"]),
    ("v_fma_legacy_f32", &["v_fma_dx9_zero_f32"]),
    ("v_fmac_legacy_f32", &["v_fmac_dx9_zero_f32"]),
    ("v_rcp_f32", &["v_rcp_iflag_f32"]),
    ("v_cvt_flr_i32_f32", &["v_cvt_floor_i32_f32"]),
    ("v_cvt_rpi_i32_f32", &["v_cvt_nearest_i32_f32"]),
    ("v_cvt_pkrtz_f16_f32", &["v_cvt_pk_rtz_f16_f32"]),
    ("v_cvt_pknorm_i16_f32", &["v_cvt_pk_norm_i16_f32"]),
    ("v_cvt_pknorm_u16_f32", &["v_cvt_pk_norm_u16_f32"]),
    ("v_dot2c_f32_f16", &["v_dot2acc_f32_f16"]),
    ("v_dot2acc_f32_bf16", &["v_dot2c_f32_bf16"]),
    ("s_add_u32", &["s_add_co_u32"]),
    ("s_sub_u32", &["s_sub_co_u32"]),
    ("s_add_i32", &["s_add_co_i32"]),
    ("s_sub_i32", &["s_sub_co_i32"]),
    ("s_addc_u32", &["s_add_co_ci_u32"]),
    ("s_subb_u32", &["s_sub_co_ci_u32"]),
    ("s_addk_i32", &["s_addk_co_i32"]),
    ("s_ff1_i32_b32", &["s_ctz_i32_b32"]),
    ("s_ff1_i32_b64", &["s_ctz_i32_b64"]),
    ("s_flbit_i32_b32", &["s_clz_i32_u32"]),
    ("s_flbit_i32_b64", &["s_clz_i32_u64"]),
    ("s_flbit_i32", &["s_cls_i32"]),
    ("s_flbit_i32_i64", &["s_cls_i32_i64"]),
    ("global_atomic_csub", &["global_atomic_sub_clamp_u32"]),
];

pub(super) fn define(table: &mut Table) {
    let mut alias = |entry: &str, name: &str| {
        let entry = table.get(entry).expect("only entries have other names").clone();
        table.insert(name, entry);
    };
    for (entry, names) in RENAMES {
        names.iter().for_each(|name| alias(entry, name));
    }
    // gfx11 counts the negated operand from zero.
    for (old, new) in
        [("andn1", "and_not0"), ("andn2", "and_not1"), ("orn1", "or_not0"), ("orn2", "or_not1")]
    {
        for form in ["b32", "b64", "saveexec_b32", "saveexec_b64", "wrexec_b32", "wrexec_b64"] {
            alias(&format!("s_{old}_{form}"), &format!("s_{new}_{form}"));
        }
    }
}
