//! The text that LLVM prints for an instruction, taken apart.

use std::cell::Cell;

use super::Refusal;
use crate::machine::wave::{FIRST_AGPR, FIRST_VGPR, sgpr};

/// One instruction. Whoever translates it must use every modifier: see [`Self::finish`].
#[derive(Debug)]
pub(crate) struct Instruction<'a> {
    /// Without the suffix that names the encoding.
    pub mnemonic: &'a str,
    /// The low half of the first word, which holds branch distances, `hwreg` and swizzle patterns.
    pub simm16: u16,
    /// The address of the following instruction, in the code object.
    pub next: u64,
    operands: Vec<&'a str>,
    modifiers: Vec<Modifier<'a>>,
}

#[derive(Debug)]
struct Modifier<'a> {
    name: &'a str,
    value: &'a str,
    used: Cell<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    /// `count` rows of the vector register file.
    Vector { row: u16, count: u16 },
    /// An index into the scalar register file.
    Scalar(u8),
    /// An inline integer, which is sign-extended to any width.
    Integer(i64),
    /// An inline float, which takes the format of its operand.
    Float(f64),
    /// A constant that follows the instruction.
    Literal(i64),
    /// `null` or `off`: reads as zero, and discards what is written.
    Null,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Operand {
    pub value: Value,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    /// The upper 16 bits, as in `v1.h`.
    pub high: bool,
}

impl<'a> Instruction<'a> {
    pub(crate) fn parse(text: &'a str, simm16: u16, next: u64) -> Self {
        let mut depth = 0;
        let mut words = text
            .split(move |c| {
                depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
                c == ' ' && depth == 0
            })
            .filter(|word| !word.is_empty());
        let mut mnemonic = words.next().unwrap_or_default();
        for suffix in ["_dpp", "_sdwa", "_e32", "_e64"] {
            mnemonic = mnemonic.strip_suffix(suffix).unwrap_or(mnemonic);
        }
        let mut operands = Vec::new();
        for word in words.by_ref() {
            operands.push(word.trim_end_matches(','));
            if !word.ends_with(',') {
                break;
            }
        }
        let modifiers = words
            .map(|word| word.split_once(':').unwrap_or((word, "")))
            .map(|(name, value)| Modifier { name, value, used: Cell::new(false) })
            .collect();
        Self { mnemonic, simm16, next, operands, modifiers }
    }

    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    pub(crate) fn operand_text(&self, index: usize) -> Result<&'a str, Refusal> {
        self.operands.get(index).copied().ok_or_else(|| "an operand is missing".into())
    }

    pub(crate) fn operand(&self, index: usize) -> Result<Operand, Refusal> {
        let text = self.operand_text(index)?;
        Operand::parse(text).ok_or_else(|| format!("unknown operand `{text}`"))
    }

    /// The value of a modifier, which is empty for a flag. Asking counts as using it.
    pub(crate) fn modifier(&self, name: &str) -> Option<&'a str> {
        let modifier = self.modifiers.iter().find(|modifier| modifier.name == name)?;
        modifier.used.set(true);
        Some(modifier.value)
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.modifier(name).is_some()
    }

    pub(crate) fn number(&self, name: &str) -> Result<Option<i64>, Refusal> {
        let parse = |text| integer(text).ok_or_else(|| format!("unknown modifier `{name}:{text}`"));
        self.modifier(name).map(parse).transpose()
    }

    /// A modifier such as `quad_perm:[0,1,2,3]`, padded with zeros.
    pub(crate) fn list(&self, name: &str) -> Result<Option<[u8; 8]>, Refusal> {
        let Some(text) = self.modifier(name) else { return Ok(None) };
        let mut list = [0; 8];
        for (slot, item) in list.iter_mut().zip(text.trim_matches(['[', ']']).split(',')) {
            *slot = item.parse().map_err(|_| format!("unknown modifier `{name}:{text}`"))?;
        }
        Ok(Some(list))
    }

    /// A modifier such as `op_sel:[0,1,0]`, which has `default` throughout when it is absent.
    pub(crate) fn bits(&self, name: &str, default: bool) -> Result<[bool; 8], Refusal> {
        Ok(self.list(name)?.map_or([default; 8], |list| list.map(|bit| bit != 0)))
    }

    /// For instructions whose modifiers cannot matter, such as waits.
    pub(crate) fn ignore_modifiers(&self) {
        self.modifiers.iter().for_each(|modifier| modifier.used.set(true));
    }

    /// Refuses the instruction if it has a modifier that nothing asked for.
    pub(crate) fn finish(&self) -> Result<(), Refusal> {
        match self.modifiers.iter().find(|modifier| !modifier.used.get()) {
            Some(modifier) => Err(format!("unknown modifier `{}`", modifier.name)),
            None => Ok(()),
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { value, neg: false, abs: false, sext: false, high: false }
    }
}

impl Operand {
    fn parse(text: &str) -> Option<Self> {
        let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(value) = constant(text).or_else(|| register(text)) {
            Some(value.into())
        } else if let Some(inner) = text.strip_prefix('-').or_else(|| within("neg(", ")")) {
            Some(Self { neg: true, ..Self::parse(inner)? })
        } else if let Some(inner) = within("|", "|") {
            Some(Self { abs: true, ..Self::parse(inner)? })
        } else if let Some(inner) = within("sext(", ")") {
            Some(Self { sext: true, ..Self::parse(inner)? })
        } else if let Some(inner) = text.strip_suffix(".h") {
            Some(Self { high: true, ..Self::parse(inner)? })
        } else {
            Self::parse(text.strip_suffix(".l")?)
        }
    }

    /// The first row of an operand that must be vector registers.
    pub(crate) fn row(&self) -> Result<u16, Refusal> {
        match self.value {
            Value::Vector { row, .. } => Ok(row),
            _ => Err("an operand must be a vector register".into()),
        }
    }

    /// The index of a scalar register that is to be written.
    pub(crate) fn scalar_target(&self) -> Result<u8, Refusal> {
        match self.value {
            Value::Scalar(index) if index < sgpr::SCC => Ok(index),
            Value::Scalar(sgpr::FLAT_SCRATCH..=sgpr::LAST_WRITABLE) | Value::Null => Ok(sgpr::SINK),
            _ => Err("the destination must be a scalar register".into()),
        }
    }
}

fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x") {
        Some(hex) => Some((u64::from_str_radix(hex, 16).ok()? as i64).wrapping_mul(sign)),
        None => text.parse().ok(),
    }
}

fn constant(text: &str) -> Option<Value> {
    if !text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) {
        None
    } else if text.contains('x') {
        integer(text).map(Value::Literal)
    } else if text.starts_with("0.159154") {
        // The hardware's 1/(2 pi), which is one unit below the nearest double.
        Some(Value::Float(f64::from_bits(0x3fc4_5f30_6dc9_c882)))
    } else if text.contains('.') {
        text.parse().ok().map(Value::Float)
    } else {
        integer(text).map(Value::Integer)
    }
}

fn register(text: &str) -> Option<Value> {
    let named = match text {
        "null" | "off" => return Some(Value::Null),
        "vcc" | "vcc_lo" => sgpr::VCC,
        "vcc_hi" => sgpr::VCC + 1,
        "exec" | "exec_lo" => sgpr::EXEC,
        "exec_hi" => sgpr::EXEC + 1,
        "m0" => sgpr::M0,
        "scc" | "src_scc" => sgpr::SCC,
        "flat_scratch" | "flat_scratch_lo" => sgpr::FLAT_SCRATCH,
        "flat_scratch_hi" => sgpr::FLAT_SCRATCH + 1,
        "src_shared_base" => sgpr::SHARED_BASE,
        "src_private_base" => sgpr::PRIVATE_BASE,
        _ => return numbered(text),
    };
    Some(Value::Scalar(named))
}

fn numbered(text: &str) -> Option<Value> {
    let (file, range) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?);
    let (first, last) = match range.strip_prefix('[') {
        Some(range) => range.strip_suffix(']')?.split_once(':')?,
        None => (range, range),
    };
    let (first, last) = (first.parse::<u8>().ok()?, last.parse::<u8>().ok()?);
    let count = u16::from(last.checked_sub(first)?) + 1;
    match file {
        "v" => Some(Value::Vector { row: FIRST_VGPR + u16::from(first), count }),
        "a" => Some(Value::Vector { row: FIRST_AGPR + u16::from(first), count }),
        "s" if last < sgpr::VCC => Some(Value::Scalar(first)),
        "ttmp" if last < 16 => Some(Value::Scalar(sgpr::TTMP + first)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_belongs_to_a_constant_but_modifies_a_register() {
        let parsed =
            Instruction::parse("v_fma_f64_e64 v[0:1], -|s[2:3]|, -1.0, neg(4) clamp", 0, 0);
        let operand = |index| parsed.operand(index).unwrap();
        assert_eq!(parsed.mnemonic, "v_fma_f64");
        assert_eq!(operand(0).value, Value::Vector { row: FIRST_VGPR, count: 2 });
        assert_eq!(operand(1), Operand { neg: true, abs: true, ..Value::Scalar(2).into() });
        assert_eq!(operand(2), Value::Float(-1.0).into());
        assert_eq!(operand(3), Operand { neg: true, ..Value::Integer(4).into() });
    }

    #[test]
    fn a_modifier_that_nothing_reads_is_refused() {
        let parsed = Instruction::parse("ds_read_b32 v0, v1 offset:-0x10 gds", 0, 0);
        assert_eq!(parsed.number("offset"), Ok(Some(-16)));
        assert_eq!(parsed.finish(), Err("unknown modifier `gds`".into()));
    }

    #[test]
    fn registers_that_do_not_exist_are_refused() {
        for text in ["v256", "s106", "v[3:2]", "v[1:", "ttmp16", "x1", "", "|v1", "lds_direct"] {
            assert_eq!(Operand::parse(text), None, "{text}");
        }
    }
}
