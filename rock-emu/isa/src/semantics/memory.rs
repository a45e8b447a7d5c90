//! Flat, global, scratch and buffer instructions.

use super::addressing::{self, Absolute, Relative};
use super::emitter::{Emitter, Target};
use super::lanes::Kind;
use super::transfer::{self, Access, Address};
use super::{Outcome, Table, atomics};
use crate::decode::Refusal;
use crate::decode::syntax::{Instruction, Value};
use crate::machine::step::tiers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Segment {
    Flat,
    Global,
    Scratch,
    Buffer,
}

/// They choose among caches, of which there are none here.
pub(super) const CACHE_POLICIES: [&str; 8] =
    ["glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"];

pub(super) fn define(table: &mut Table) {
    // Each access has one name up to gfx10, and another from gfx11 on.
    let mut accesses: Vec<([String; 2], Access)> = [
        ("load_ubyte", "load_u8", Access::load(1, false)),
        ("load_sbyte", "load_i8", Access::load(1, true)),
        ("load_ushort", "load_u16", Access::load(2, false)),
        ("load_sshort", "load_i16", Access::load(2, true)),
        ("load_dword", "load_b32", Access::load(4, false)),
        ("load_dwordx2", "load_b64", Access::load(8, false)),
        ("load_dwordx3", "load_b96", Access::load(12, false)),
        ("load_dwordx4", "load_b128", Access::load(16, false)),
        ("load_ubyte_d16", "load_d16_u8", Access::load_half(1, false, false)),
        ("load_sbyte_d16", "load_d16_i8", Access::load_half(1, true, false)),
        ("load_short_d16", "load_d16_b16", Access::load_half(2, false, false)),
        ("load_ubyte_d16_hi", "load_d16_hi_u8", Access::load_half(1, false, true)),
        ("load_sbyte_d16_hi", "load_d16_hi_i8", Access::load_half(1, true, true)),
        ("load_short_d16_hi", "load_d16_hi_b16", Access::load_half(2, false, true)),
        ("store_byte", "store_b8", Access::store(1, false)),
        ("store_short", "store_b16", Access::store(2, false)),
        ("store_dword", "store_b32", Access::store(4, false)),
        ("store_dwordx2", "store_b64", Access::store(8, false)),
        ("store_dwordx3", "store_b96", Access::store(12, false)),
        ("store_dwordx4", "store_b128", Access::store(16, false)),
        ("store_byte_d16_hi", "store_d16_hi_b8", Access::store(1, true)),
        ("store_short_d16_hi", "store_d16_hi_b16", Access::store(2, true)),
    ]
    .map(|(old, new, access)| ([old.into(), new.into()], access))
    .into();
    for (stem, suffix, atomic) in atomics::all() {
        let prefix = match (stem, &suffix[..1]) {
            ("min" | "max", "i") => "s",
            ("min" | "max", letter) => letter,
            (_, "f") | ("pk_add", _) => "_",
            _ => "",
        };
        let new = format!("atomic_{stem}_{suffix}");
        let wide = if atomic.size == 8 { "_x2" } else { "" };
        let old = if prefix == "_" { new.clone() } else { format!("atomic_{prefix}{stem}{wide}") };
        accesses.push(([old, new], Access::Atomic(atomic)));
    }

    let segments = [Segment::Flat, Segment::Global, Segment::Scratch, Segment::Buffer];
    for (prefix, segment) in ["flat", "global", "scratch", "buffer"].into_iter().zip(segments) {
        for ([old, new], access) in &accesses {
            let access = *access;
            for name in [old].into_iter().chain((old != new).then_some(new)) {
                table.add(&format!("{prefix}_{name}"), move |e, it| {
                    translate(e, it, segment, access)
                });
            }
        }
    }
}

fn translate(
    e: &mut Emitter<'_>,
    it: &Instruction<'_>,
    segment: Segment,
    access: Access,
) -> Outcome {
    let returns = match access {
        Access::Load { .. } => true,
        Access::Store { .. } => false,
        Access::Atomic(_) => {
            let hint = it.modifier("th").unwrap_or_default();
            it.flag("glc") || it.flag("sc0") || hint.ends_with("RETURN")
        }
    };
    CACHE_POLICIES.iter().for_each(|policy| _ = it.flag(policy));

    // A buffer instruction names one register for both data and result, ahead of the address.
    let has_data = !matches!(access, Access::Load { .. });
    let address_at = if segment == Segment::Buffer { 1 } else { usize::from(returns) };
    let (data_at, base_at) = match segment {
        Segment::Buffer => (0, 2),
        _ => (address_at + 1, address_at + 1 + usize::from(has_data)),
    };
    let is_coherent = ["glc", "sc0", "sc1", "scope"].iter().any(|policy| it.flag(policy));
    let address = Address { is_coherent, ..address(e, it, segment, address_at, base_at)? };
    let result = returns.then(|| it.operand(0)?.row()).transpose()?;
    let data = if has_data { it.operand(data_at)?.row()? } else { 0 };
    let words = u16::from(access.size() / 4);
    if segment != Segment::Buffer || words < 2 || matches!(access, Access::Atomic(_)) {
        transfer::emit(e, access, address, result, [data, data + words]);
        return Ok(());
    }

    // Each word is in a buffer's range or not by itself, and one may land on the address.
    let (row, [first, b, c]) = (e.temporary(1), address.src);
    e.copy(Target::whole(row), first);
    let access = if returns { Access::load(4, false) } else { Access::store(4, false) };
    for word in 0..words {
        let offset = address.offset.wrapping_add(4 * u32::from(word));
        let address = Address { src: [row, b, c], offset, ..address };
        transfer::emit(e, access, address, result.map(|row| row + word), [data + word; 2]);
    }
    Ok(())
}

fn address(
    e: &mut Emitter<'_>,
    it: &Instruction<'_>,
    segment: Segment,
    address_at: usize,
    base_at: usize,
) -> Result<Address, Refusal> {
    let offset = it.number("offset")?.unwrap_or(0);
    let row = e.rows(it.operand(address_at)?.value, Kind::U32);
    if segment == Segment::Flat {
        return Ok(Address::new(e.pick(tiers::<Absolute<true>>()), [row, 0, 0], offset));
    }
    let base = it.operand(base_at)?.value;
    let mut src = [row, e.scalar(base, Kind::U64)?.into(), 0];
    Ok(match segment {
        Segment::Scratch => Address::new(addressing::private, src, offset),
        Segment::Buffer => {
            it.flag("offen");
            src[2] = e.scalar(it.operand(base_at + 1)?.value, Kind::U32)?.into();
            let narrowed = Some(e.temporary_pair());
            Address { narrowed, ..Address::new(addressing::buffer, src, offset) }
        }
        _ if base == Value::Null => Address::new(e.pick(tiers::<Absolute<false>>()), src, offset),
        _ => Address::new(e.pick(tiers::<Relative>()), src, offset),
    })
}
