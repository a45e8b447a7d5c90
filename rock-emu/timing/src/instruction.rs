//! What the model needs to know of an instruction, read from its disassembly.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// A run of instructions that is entered only at its start, and left only at its end.
#[derive(Debug, Serialize, Deserialize)]
pub struct Block {
    lines: Vec<String>,
    #[serde(skip)]
    parsed: OnceLock<Vec<Instruction>>,
}

impl Block {
    /// From its instructions, as LLVM prints them.
    pub fn new(lines: Vec<String>) -> Self {
        Self { lines, parsed: OnceLock::new() }
    }

    pub(crate) fn instructions(&self) -> &[Instruction] {
        self.parsed.get_or_init(|| self.lines.iter().map(|line| Instruction::parse(line)).collect())
    }
}

/// How long a vector instruction holds its SIMD.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rate {
    /// This many times as long as an addition.
    Times(u32),
    Fma,
    F64,
}

/// How many loads, LDS and scalar accesses, and stores may still be in flight.
pub(crate) type Counts = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Vector(Rate),
    Scalar,
    /// It takes no slot.
    Hint,
    Branch,
    ScalarLoad,
    /// It sends this many registers to LDS, with its address.
    Lds(u32),
    Load,
    Store,
    Wait(Counts),
    Barrier,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub kind: Kind,
    /// The vector registers that a vector instruction writes: two ranges if it is a dual issue.
    pub writes: Vec<Range<u16>>,
    /// Those that it reads, each with the number of its operand.
    pub reads: Vec<(usize, Range<u16>)>,
}

/// Whether [`Recorder::close`](crate::Recorder::close) must follow this instruction.
pub fn accesses_memory(line: &str) -> bool {
    let segments = ["flat_", "global_", "scratch_", "buffer_"];
    let verb = segments.iter().find_map(|segment| line.strip_prefix(segment));
    let is_access = |verb: &str| ["load", "store", "atomic"].iter().any(|it| verb.starts_with(it));
    line.starts_with("ds_") || verb.is_some_and(is_access)
}

impl Instruction {
    fn parse(line: &str) -> Self {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let mut parsed = Self { kind: kind(mnemonic, operands), writes: vec![], reads: vec![] };
        if matches!(parsed.kind, Kind::Vector(_)) {
            line.split(" :: ").for_each(|half| parsed.note_registers(half));
        }
        parsed
    }

    fn note_registers(&mut self, line: &str) {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let mut operands = operands.split(", ").map(registers);
        let written = operands.next().flatten();
        self.reads.extend(operands.enumerate().filter_map(|(at, it)| Some((at.min(2), it?))));
        if ["mac_", "dot2c_", "dot4c_", "acc_"].iter().any(|it| mnemonic.contains(it)) {
            self.reads.extend(written.clone().map(|sum| (2, sum)));
        }
        self.writes.extend(written);
    }
}

/// The vector registers in an operand such as `-v1` or `v[4:7]`.
fn registers(operand: &str) -> Option<Range<u16>> {
    let numbers = operand.trim_start_matches(['-', '|']).strip_prefix('v')?;
    let mut numbers =
        numbers.split([']', ' ', '.', '|']).next()?.trim_start_matches('[').split(':');
    let first = numbers.next()?.parse().ok()?;
    Some(first..numbers.next().map_or(Some(first), |last| last.parse().ok())? + 1)
}

fn kind(mnemonic: &str, operands: &str) -> Kind {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|it| mnemonic.starts_with(it));
    let has = |parts: &[&str]| parts.iter().any(|it| mnemonic.contains(it));
    match () {
        () if starts(&["v_wmma"]) => Kind::Vector(Rate::Times(if has(&["iu4"]) { 16 } else { 32 })),
        () if starts(&["v_"]) && has(&["f64"]) => Kind::Vector(Rate::F64),
        () if starts(&["v_fma_f32"]) => Kind::Vector(Rate::Fma),
        () if starts(&["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"])
            || starts(&["v_mul_lo_u32", "v_mul_hi_u32", "v_mul_hi_i32"]) && !has(&["24"])
            || starts(&["v_mad_u64", "v_mad_i64"]) =>
        {
            Kind::Vector(Rate::Times(4))
        }
        () if starts(&["v_"]) => {
            Kind::Vector(Rate::Times(if has(&["_b64", "_i64", "_u64"]) { 2 } else { 1 }))
        }
        () if starts(&["ds_"]) => {
            let skipped = usize::from(!has(&["write", "store"]));
            let sent = operands.split(", ").skip(skipped).filter_map(registers);
            Kind::Lds(sent.map(|range| range.len() as u32).sum())
        }
        () if accesses_memory(mnemonic) => {
            let returns = has(&["load"]) || has(&["atomic"]) && operands.contains("glc");
            if returns { Kind::Load } else { Kind::Store }
        }
        () if starts(&["s_load", "s_buffer_load"]) => Kind::ScalarLoad,
        () if mnemonic == "s_waitcnt" => {
            let count = |name| {
                let (_, rest) = operands.split_once(name)?;
                rest.split(')').next()?.parse().ok()
            };
            Kind::Wait([count("vmcnt("), count("lgkmcnt("), None].map(|it| it.unwrap_or(u8::MAX)))
        }
        () if mnemonic == "s_waitcnt_vscnt" => {
            let digits = operands.rsplit("0x").next().unwrap_or_default();
            Kind::Wait([u8::MAX, u8::MAX, u8::from_str_radix(digits, 16).unwrap_or(0)])
        }
        () if mnemonic == "s_endpgm" => Kind::Wait([0; 3]),
        () if mnemonic == "s_barrier" => Kind::Barrier,
        () if starts(&["s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call"]) => Kind::Branch,
        () if starts(&["s_delay_alu", "s_clause"]) => Kind::Hint,
        () => Kind::Scalar,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_its_kind() {
        for (line, kind) in [
            ("v_mul_lo_u32 v1, v2, s0", Kind::Vector(Rate::Times(4))),
            ("v_mul_hi_u32_u24_e32 v1, v2, v3", Kind::Vector(Rate::Times(1))),
            ("v_cvt_f32_f64_e32 v0, v[2:3]", Kind::Vector(Rate::F64)),
            ("ds_write2_b64 v0, v[2:3], v[4:5] offset1:1", Kind::Lds(5)),
            ("ds_load_b128 v[4:7], v0 offset:16", Kind::Lds(1)),
            ("global_atomic_add v0, v1, s[0:1]", Kind::Store),
            ("buffer_atomic_cmpswap v[0:1], v2, s[0:3], 0 offen glc", Kind::Load),
            ("buffer_gl0_inv", Kind::Scalar),
            ("s_waitcnt vmcnt(3) lgkmcnt(0)", Kind::Wait([3, 0, u8::MAX])),
            ("s_waitcnt_vscnt null, 0x10", Kind::Wait([u8::MAX, u8::MAX, 16])),
        ] {
            assert_eq!(Instruction::parse(line).kind, kind, "{line}");
        }
    }

    #[test]
    fn a_dual_issue_has_the_registers_of_both_halves() {
        let it = Instruction::parse("v_dual_fmac_f32 v1, s2, v8 :: v_dual_mul_f32 v2, -v5, v9");
        assert_eq!(it.writes, [1..2, 2..3]);
        assert_eq!(it.reads, [(1, 8..9), (2, 1..2), (0, 5..6), (1, 9..10)]);
    }
}
