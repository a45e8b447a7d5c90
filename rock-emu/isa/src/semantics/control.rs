//! Branches, calls, barriers, traps, and the instructions that only concern timing.

use std::sync::LazyLock;
use std::sync::atomic::{Ordering, fence};
use std::time::Instant;

use super::emitter::Emitter;
use super::lanes::Kind;
use super::{Outcome, Table, observe, scalar};
use crate::FaultKind;
use crate::decode::syntax::Instruction;
use crate::machine::memory::Context;
use crate::machine::step::{Detail, Flow, Handler, Step};
use crate::machine::wave::{Wave, sgpr};

/// Every instruction completes before the next starts, so waits and hints have nothing to do.
const HINTS: &str = "s_nop v_nop s_clause s_delay_alu s_setprio s_waitcnt s_waitcnt_depctr \
    s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt s_wait_alu s_wait_idle \
    s_wait_loadcnt s_wait_storecnt s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt s_wait_dscnt \
    s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_inst_prefetch s_wakeup \
    s_set_inst_prefetch_distance s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data \
    s_prefetch_data_pc_rel s_icache_inv s_incperflevel s_decperflevel s_singleuse_vdst ds_nop \
    s_version";

/// There are no caches, but these mark a fence, which other threads must see as one.
const CACHE_CONTROLS: &str = "buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv \
    buffer_inv buffer_invl2 buffer_wbl2 global_inv global_wb global_wbinv s_dcache_inv \
    s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_gl1_inv";

/// Stands for the mnemonic of a word that is no instruction.
pub(crate) const UNDECODED: &str = ".long";

const TRAPPED: &str =
    "the kernel trapped: it aborted, failed an assert or reached `__builtin_trap`";

/// Where control may go after `instruction`: to the next one, and to a branch's target.
pub(crate) fn successors(instruction: &Instruction<'_>) -> [Option<u64>; 2] {
    let next = instruction.next;
    let target = next.wrapping_add_signed(4 * i64::from(instruction.simm16 as i16));
    match instruction.mnemonic {
        "s_endpgm" | "s_setpc_b64" | "s_code_end" | UNDECODED => [None, None],
        "s_branch" => [None, Some(target)],
        mnemonic => [Some(next), mnemonic.starts_with("s_cbranch").then_some(target)],
    }
}

pub(crate) fn is_call(text: &str) -> bool {
    text.starts_with("s_swappc") || text.starts_with("s_call")
}

pub(crate) fn sets_mode(text: &str) -> bool {
    text.starts_with("s_round_mode")
        || text.starts_with("s_denorm_mode")
        || text.starts_with("s_setreg") && text.contains("MODE")
}

/// A branch whose `imm` is filled in once its target has been translated.
pub(crate) fn jump() -> Step {
    Step::new(|_, _, _| Flow::Branch)
}

pub(crate) fn fault(kind: FaultKind) -> Step {
    fn run(_: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        let Some(Detail::Fault(kind)) = step.detail.as_deref() else { unreachable!("set below") };
        context.stop(kind.clone())
    }
    Step::with_detail(run, Detail::Fault(kind))
}

/// Sets a pair to the time, which every counter gives at the real-time counter's 100 MHz.
pub(super) fn clock(target: u8) -> Step {
    fn run(wave: &mut Wave, context: &mut Context<'_>, step: &Step) -> Flow {
        // A loop that waits for a time is not stuck.
        context.global_changes += 1;
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        wave.set_pair(step.dst, (START.elapsed().as_nanos() / 10) as u64);
        Flow::Next
    }
    Step { dst: target.into(), ..Step::new(run) }
}

fn branch_if(taken: bool) -> Flow {
    if taken { Flow::Branch } else { Flow::Next }
}

fn arrive(wave: &mut Wave, _: &mut Context<'_>, _: &Step) -> Flow {
    wave.arrivals += 1;
    Flow::Next
}

fn plain(t: &mut Table, mnemonic: &str, handlers: &[Handler]) {
    let handlers = handlers.to_vec();
    t.add(mnemonic, move |e, instruction| {
        instruction.ignore_modifiers();
        handlers.iter().for_each(|&run| e.push(Step::new(run)));
        Ok(())
    });
}

pub(super) fn define(t: &mut Table) {
    HINTS.split(' ').for_each(|mnemonic| plain(t, mnemonic, &[]));
    let order: Handler = |_, _, _| {
        fence(Ordering::SeqCst);
        Flow::Next
    };
    for mnemonic in CACHE_CONTROLS.split(' ') {
        let is_nearest = mnemonic.contains("gl0") || mnemonic.contains("invl1");
        // A workgroup's own barriers empty at most RDNA's nearest cache.
        let acquires =
            mnemonic.contains("inv") && !mnemonic.contains("gl0") && !mnemonic.starts_with("s_");
        let watchers = [(is_nearest, observe::invalidate as Handler), (acquires, observe::acquire)];
        let watchers = watchers.into_iter().filter_map(|(is_wanted, run)| is_wanted.then_some(run));
        plain(t, mnemonic, &Vec::from_iter(watchers.chain([order])));
    }

    plain(t, "s_endpgm", &[|_, _, _| Flow::End]);
    plain(t, "s_sleep", &[|_, _, _| Flow::Yield]);
    plain(t, "s_branch", &[jump().run]);
    plain(t, "s_cbranch_scc0", &[|wave, _, _| branch_if(wave.scalar(sgpr::SCC) == 0)]);
    plain(t, "s_cbranch_scc1", &[|wave, _, _| branch_if(wave.scalar(sgpr::SCC) != 0)]);
    plain(t, "s_cbranch_vccz", &[|wave, _, _| branch_if(wave.mask(sgpr::VCC) == 0)]);
    plain(t, "s_cbranch_vccnz", &[|wave, _, _| branch_if(wave.mask(sgpr::VCC) != 0)]);
    plain(t, "s_cbranch_execz", &[|wave, _, _| branch_if(wave.mask(sgpr::EXEC) == 0)]);
    plain(t, "s_cbranch_execnz", &[|wave, _, _| branch_if(wave.mask(sgpr::EXEC) != 0)]);

    let wait: Handler = |_, _, _| Flow::Wait;
    plain(t, "s_barrier", &[arrive, wait]);
    for (mnemonic, run) in [("s_barrier_signal", arrive as Handler), ("s_barrier_wait", wait)] {
        t.add(mnemonic, move |e, instruction| {
            if !matches!(instruction.operand_text(0)?, "-1" | "0xffff") {
                return Err("only the workgroup's barrier is implemented".into());
            }
            e.push(Step::new(run));
            Ok(())
        });
    }

    t.add("s_getpc_b64", save_return_address);
    t.add("s_setpc_b64", |e, instruction| {
        let target = e.scalar(instruction.operand(0)?.value, Kind::U64)?;
        e.push(jump_to(target));
        Ok(())
    });
    t.add("s_swappc_b64", |e, instruction| {
        let (source, target) =
            (e.scalar(instruction.operand(1)?.value, Kind::U64)?, e.temporary_pair());
        e.push(scalar::copy(target, source, Kind::U64));
        save_return_address(e, instruction)?;
        e.push(jump_to(target));
        Ok(())
    });
    t.add("s_call_b64", |e, instruction| {
        let distance = 4 * i64::from(instruction.simm16 as i16);
        let target = e.temporary_pair();
        e.push(super::emitter::set_pair(
            target,
            (e.base + instruction.next).wrapping_add_signed(distance),
        ));
        save_return_address(e, instruction)?;
        e.push(jump_to(target));
        Ok(())
    });

    for mnemonic in ["s_memtime", "s_memrealtime"] {
        t.add(mnemonic, |e, instruction| {
            e.push(clock(instruction.operand(0)?.scalar_target()?));
            Ok(())
        });
    }
    t.add("s_trap", |e, instruction| match instruction.simm16 {
        // A debugger's breakpoint does nothing when there is no debugger.
        3 => Ok(()),
        _ => trap(e, TRAPPED),
    });
    t.add(UNDECODED, |_, _| Err("LLVM cannot decode it for this processor".into()));
    t.add("s_sethalt", |e, _| trap(e, TRAPPED));
    t.add("s_code_end", |e, _| trap(e, "the kernel ran past the end of its code"));
    for mnemonic in ["s_sendmsg", "s_sendmsg_rtn_b32", "s_sendmsg_rtn_b64"] {
        t.add(mnemonic, message);
    }
}

fn trap(e: &mut Emitter<'_>, reason: &'static str) -> Outcome {
    e.push(fault(FaultKind::Trap { reason }));
    Ok(())
}

fn save_return_address(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    e.push(super::emitter::set_pair(
        instruction.operand(0)?.scalar_target()?,
        e.base + instruction.next,
    ));
    Ok(())
}

fn jump_to(pair: u8) -> Step {
    fn run(wave: &mut Wave, _: &mut Context<'_>, step: &Step) -> Flow {
        wave.target = wave.pair(step.src[0]);
        Flow::Jump
    }
    Step { src: [pair.into(), 0, 0], ..Step::new(run) }
}

/// Tells the host that the event in `m0` has happened.
fn interrupt(wave: &mut Wave, context: &mut Context<'_>, _: &Step) -> Flow {
    let Some(handler) = &context.launch.interrupt else {
        let reason = "the kernel interrupted the host, which offers it no service";
        return context.stop(FaultKind::Trap { reason });
    };
    context.global_changes += 1;
    (handler.0)(wave.scalar(sgpr::M0));
    Flow::Yield
}

fn message(e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
    match instruction.operand_text(instruction.operand_count().saturating_sub(1))? {
        "sendmsg(MSG_DEALLOC_VGPRS)" => Ok(()),
        "sendmsg(MSG_RTN_GET_REALTIME)" => {
            let (time, wide) = (e.temporary_pair(), instruction.mnemonic.ends_with("64"));
            e.push(clock(time));
            let target = instruction.operand(0)?.scalar_target()?;
            e.push(scalar::copy(target, time, if wide { Kind::U64 } else { Kind::U32 }));
            Ok(())
        }
        "sendmsg(MSG_INTERRUPT)" => {
            e.push(Step::new(interrupt));
            Ok(())
        }
        // gfx11 aborts by sending its queue's doorbell in an interrupt.
        "sendmsg(MSG_RTN_GET_DOORBELL)" => trap(e, TRAPPED),
        other => Err(format!("unknown message `{other}`")),
    }
}
