//! LDS instructions.

use super::addressing::Local;
use super::emitter::{Emitter, Target};
use super::transfer::{self, Access, Address};
use super::{Outcome, Table, atomics};
use crate::decode::syntax::Instruction;
use crate::machine::step::tiers;

pub(super) fn define(table: &mut Table) {
    let mut loads = vec![
        ("u8", Access::load(1, false)),
        ("i8", Access::load(1, true)),
        ("u16", Access::load(2, false)),
        ("i16", Access::load(2, true)),
        ("u8_d16", Access::load_half(1, false, false)),
        ("i8_d16", Access::load_half(1, true, false)),
        ("u16_d16", Access::load_half(2, false, false)),
        ("u8_d16_hi", Access::load_half(1, false, true)),
        ("i8_d16_hi", Access::load_half(1, true, true)),
        ("u16_d16_hi", Access::load_half(2, false, true)),
    ];
    let mut stores = vec![
        ("b8", Access::store(1, false)),
        ("b16", Access::store(2, false)),
        ("b8_d16_hi", Access::store(1, true)),
        ("b16_d16_hi", Access::store(2, true)),
    ];
    for (suffix, size) in [("b32", 4), ("b64", 8), ("b96", 12), ("b128", 16)] {
        loads.push((suffix, Access::load(size, false)));
        stores.push((suffix, Access::store(size, false)));
    }
    // gfx11 renamed reads and writes.
    for (old, new, accesses) in [("read", "load", loads), ("write", "store", stores)] {
        for (suffix, access) in accesses {
            for verb in [old, new] {
                table.add(&format!("ds_{verb}_{suffix}"), move |e, it| {
                    single(e, it, access, old == "read")
                });
            }
            for (old_form, new_form, stride) in
                [("2", "_2addr", 1), ("2st64", "_2addr_stride64", 64)]
            {
                if matches!(suffix, "b32" | "b64") {
                    for stem in [format!("{old}{old_form}"), format!("{new}{new_form}")] {
                        table.add(&format!("ds_{stem}_{suffix}"), move |e, it| {
                            double(e, it, access, stride)
                        });
                    }
                }
            }
        }
    }

    for (stem, suffix, atomic) in atomics::all() {
        let stems = match stem {
            "swap" => vec!["wrxchg", "storexchg"],
            "cmpswap" => vec!["cmpst", "cmpstore"],
            "csub" => vec!["sub_clamp"],
            stem => vec![stem],
        };
        for stem in stems {
            for (mark, returns) in [("", false), ("_rtn", true)] {
                let access = Access::Atomic(atomic);
                table.add(&format!("ds_{stem}{mark}_{suffix}"), move |e, it| {
                    single(e, it, access, returns)
                });
            }
        }
    }
}

fn address(e: &Emitter<'_>, row: u16, offset: i64) -> Address {
    Address { lds: true, ..Address::new(e.pick(tiers::<Local>()), [row, 0, 0], offset) }
}

fn single(e: &mut Emitter<'_>, it: &Instruction<'_>, access: Access, returns: bool) -> Outcome {
    let first = usize::from(returns);
    let address = address(e, it.operand(first)?.row()?, it.number("offset")?.unwrap_or(0));
    let mut data = [0; 2];
    for (row, index) in data.iter_mut().zip(first + 1..it.operand_count()) {
        *row = it.operand(index)?.row()?;
    }
    // Only this spelling has the expected value ahead of the new one.
    if it.mnemonic.starts_with("ds_cmpst_") {
        data.reverse();
    }
    let result = returns.then(|| it.operand(0)?.row()).transpose()?;
    transfer::emit(e, access, address, result, data);
    Ok(())
}

/// Two accesses, whose offsets count `stride` elements.
fn double(e: &mut Emitter<'_>, it: &Instruction<'_>, access: Access, stride: i64) -> Outcome {
    let (loads, words) = (matches!(access, Access::Load { .. }), u16::from(access.size() / 4));
    let mut base = it.operand(loads.into())?.row()?;
    let result = loads.then(|| it.operand(0)?.row()).transpose()?;
    if result.is_some_and(|first| (first..first + words).contains(&base)) {
        let saved = e.temporary(1);
        e.copy(Target::whole(saved), base);
        base = saved;
    }
    for (index, name) in [(0, "offset0"), (1, "offset1")] {
        let offset = it.number(name)?.unwrap_or(0) * stride * i64::from(access.size());
        let data = if loads { 0 } else { it.operand(1 + usize::from(index))?.row()? };
        let (address, result) = (address(e, base, offset), result.map(|row| row + index * words));
        transfer::emit(e, access, address, result, [data, 0]);
    }
    Ok(())
}
