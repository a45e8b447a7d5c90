//! Tells a scalar load of four words from one of three that LLVM has widened.
//!
//! Only the second may reach past its allocation. They are one instruction, but the word that
//! widening adds is never read.

use std::ops::RangeInclusive;

use super::syntax::Instruction;

/// Instructions whose second operand is a result too.
const TWO_RESULTS: [&str; 4] = ["_co_", "v_div_scale", "_u64_u32", "_i64_i32"];
const TRANSFERS: [&str; 6] = ["s_branch", "s_cbranch", "s_endpgm", "s_setpc", "s_swappc", "s_call"];

/// Whether `text` is a scalar load of four words, and the last is certainly read by `following`,
/// the instructions after it. What lies past a branch, or moves with its neighbours, is uncertain.
pub(crate) fn reads_all_four<'a>(text: &str, following: impl Iterator<Item = &'a str>) -> bool {
    let is_four = text.starts_with("s_load_dwordx4 ") || text.starts_with("s_load_b128 ");
    let loaded = is_four.then(|| registers(&Instruction::parse(text, 0, 0), 0)).flatten();
    let Some(last) = loaded.map(|range| *range.end()) else { return false };
    for it in
        following.flat_map(|text| text.split(" :: ")).map(|text| Instruction::parse(text, 0, 0))
    {
        let results = 1 + usize::from(TWO_RESULTS.iter().any(|part| it.mnemonic.contains(part)));
        let mut operands = 0..it.operand_count();
        if operands.clone().skip(results).any(|index| registers(&it, index) == Some(last..=last)) {
            return true;
        }
        let mentioned =
            operands.any(|index| registers(&it, index).is_some_and(|all| all.contains(&last)));
        if mentioned || TRANSFERS.iter().any(|start| it.mnemonic.starts_with(start)) {
            break;
        }
    }
    false
}

/// The scalar registers that an operand names, as in `s7`, `-|s7|` or `s[4:7]`.
fn registers(it: &Instruction<'_>, index: usize) -> Option<RangeInclusive<u8>> {
    let name = it.operand_text(index).ok()?.trim_matches(['-', '|']).strip_prefix('s')?;
    let name = name.trim_matches(['[', ']']);
    let (first, last) = name.split_once(':').unwrap_or((name, name));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_read_of_the_last_word_alone_counts() {
        let reads =
            |rest: &str| reads_all_four("s_load_dwordx4 s[4:7], s[0:1], 0x0", rest.split("; "));
        assert!(reads("s_waitcnt lgkmcnt(0); v_max_f32_e64 v0, s4, -|s7|"));
        assert!(reads("s_add_i32 s7, s7, s4"));
        for rest in [
            "v_mov_b32_e32 v0, s6",
            "s_mov_b32 s7, 0; v_mov_b32_e32 v0, s7",
            "s_mov_b64 s[6:7], 0; v_mov_b32_e32 v0, s7",
            "v_add_co_u32 v0, s7, s4, v0; v_mov_b32_e32 v0, s7",
            "s_branch 3; v_mov_b32_e32 v0, s7",
        ] {
            assert!(!reads(rest), "{rest}");
        }
    }
}
