//! Scalar arithmetic. Each closure takes its two sources and the condition code.

use super::compare::{FLOAT_PREDICATES, holds};
use super::emitter::{Emitter, Target};
use super::integer::{add_with_carry, found, sub_with_borrow};
use super::lanes::{Kind, Number};
use super::operands::{self, Field, Rest};
use super::vector::{self, Finish};
use super::vector_op::VectorOp;
use super::{Outcome, Table, cross_lane};
use crate::decode::syntax::{Instruction, Value};
use crate::machine::step::{Flow, Handler, Step, conjure};
use crate::machine::wave::{Wave, sgpr};

#[derive(Clone, Copy, Debug)]
struct ScalarOp {
    run: Handler,
    sources: [Kind; 2],
    form: Form,
    imm: u32,
}

/// Which operands an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Binary,
    Unary,
    /// The destination is also the first source.
    Update,
    /// There is no destination.
    Test,
}

fn read<T: Number>(wave: &Wave, index: u16) -> T {
    T::decode(if size_of::<T>() == 8 { wave.pair(index) } else { wave.scalar(index).into() })
}

fn binary<F, A: Number, B: Number, R: Number>(_: F) -> ScalarOp
where
    F: Copy + Fn(A, B, &mut bool) -> R,
{
    let run: Handler = |wave, _, step| {
        let mut scc = wave.scalar(sgpr::SCC) != 0;
        let result = conjure::<F>()(read(wave, step.src[0]), read(wave, step.src[1]), &mut scc);
        wave.set_scalar(sgpr::SCC, scc.into());
        match size_of::<R>() {
            8 => wave.set_pair(step.dst, result.encode()),
            _ => wave.set_scalar(step.dst, result.encode() as u32),
        }
        Flow::Next
    };
    ScalarOp { run, sources: [A::KIND, B::KIND], form: Form::Binary, imm: 0 }
}

/// Leaves the condition code alone.
fn quiet<A: Number, B: Number, R: Number>(f: impl Copy + Fn(A, B) -> R) -> ScalarOp {
    binary(move |a, b, _: &mut bool| f(a, b))
}

/// Sets the condition code to the second thing that `f` returns.
fn flagged<A: Number, B: Number, R: Number>(f: impl Copy + Fn(A, B) -> (R, bool)) -> ScalarOp {
    binary(move |a, b, scc: &mut bool| {
        let result;
        (result, *scc) = f(a, b);
        result
    })
}

/// Sets the condition code to whether the result is not zero.
fn nonzero<A: Number, B: Number, R: Number>(f: impl Copy + Fn(A, B) -> R) -> ScalarOp {
    flagged(move |a, b| (f(a, b), f(a, b).encode() != 0))
}

fn unary<A: Number, R: Number>(f: impl Copy + Fn(A) -> R) -> ScalarOp {
    quiet(move |x, _: u32| f(x)).form(Form::Unary)
}

fn unary_nonzero<A: Number, R: Number>(f: impl Copy + Fn(A) -> R) -> ScalarOp {
    nonzero(move |x, _: u32| f(x)).form(Form::Unary)
}

/// Sets the condition code by the predicate in `imm`.
fn comparison<T: Number + PartialOrd>() -> ScalarOp {
    let run: Handler = |wave, _, step| {
        let result = holds::<T>(read(wave, step.src[0]), read(wave, step.src[1]), step.imm);
        wave.set_scalar(sgpr::SCC, result.into());
        Flow::Next
    };
    ScalarOp { run, sources: [T::KIND; 2], form: Form::Test, imm: 0 }
}

impl ScalarOp {
    fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    fn step(self, target: u8, [a, b]: [u8; 2]) -> Step {
        Step {
            dst: target.into(),
            src: [a.into(), b.into(), 0],
            imm: self.imm,
            ..Step::new(self.run)
        }
    }

    fn translate(self, e: &mut Emitter<'_>, instruction: &Instruction<'_>) -> Outcome {
        let value = |index| instruction.operand(index).map(|operand| operand.value);
        let mut values = match self.form {
            Form::Binary => [value(1)?, value(2)?],
            Form::Unary => [value(1)?, Value::Null],
            Form::Update | Form::Test => [value(0)?, value(1)?],
        };
        // Mnemonics with a `k` have a 16-bit constant, which LLVM prints without its sign.
        if instruction
            .mnemonic
            .split('_')
            .nth(1)
            .is_some_and(|stem| stem.ends_with('k') && stem != "pack")
        {
            let signed = instruction.mnemonic.ends_with("i32");
            let constant =
                if signed { (instruction.simm16 as i16).into() } else { instruction.simm16.into() };
            values[usize::from(self.form != Form::Unary)] = Value::Integer(constant);
        }
        let sources =
            [e.scalar(values[0], self.sources[0])?, e.scalar(values[1], self.sources[1])?];
        let target = match self.form {
            Form::Test => sgpr::SINK,
            _ => instruction.operand(0)?.scalar_target()?,
        };
        e.push(self.step(target, sources));
        Ok(())
    }
}

pub(super) fn copy(target: u8, source: u8, kind: Kind) -> Step {
    let op = if kind.rows() == 2 { unary(|x: u64| x) } else { unary(|x: u32| x) };
    op.step(target, [source, sgpr::ZERO])
}

/// Copies a register that has a bit for each lane.
pub(super) fn copy_mask(e: &Emitter<'_>, target: u8, source: u8) -> Step {
    copy(target, source, if e.flavor.halves == 2 { Kind::U64 } else { Kind::U32 })
}

fn add(t: &mut Table, mnemonic: &str, op: ScalarOp) {
    t.add(mnemonic, move |e, instruction| op.translate(e, instruction));
}

pub(super) fn define(table: &mut Table) {
    arithmetic(table);
    bits::<u32, i32>(table);
    bits::<u64, i64>(table);
    comparisons(table);
    floats(table);
}

fn shift_add<const BY: u32>() -> ScalarOp {
    flagged(|a: u32, b: u32| {
        let sum = (u64::from(a) << BY) + u64::from(b);
        (sum as u32, sum >> 32 != 0)
    })
}

fn with_carry(f: impl Copy + Fn(u32, u32, bool) -> (u32, bool)) -> ScalarOp {
    binary(move |a, b, scc: &mut bool| {
        let result;
        (result, *scc) = f(a, b, *scc);
        result
    })
}

fn arithmetic(t: &mut Table) {
    let conditional = binary(|old: u32, new: u32, scc: &mut bool| if *scc { new } else { old });
    for (mnemonic, op) in [
        ("s_add_u32", flagged(u32::overflowing_add)),
        ("s_sub_u32", flagged(u32::overflowing_sub)),
        ("s_add_i32", flagged(i32::overflowing_add)),
        ("s_sub_i32", flagged(i32::overflowing_sub)),
        ("s_addc_u32", with_carry(add_with_carry)),
        ("s_subb_u32", with_carry(sub_with_borrow)),
        ("s_add_nc_u64", quiet(u64::wrapping_add)),
        ("s_sub_nc_u64", quiet(u64::wrapping_sub)),
        ("s_mul_u64", quiet(u64::wrapping_mul)),
        ("s_mul_i32", quiet(i32::wrapping_mul)),
        ("s_mul_hi_u32", quiet(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32)),
        ("s_mul_hi_i32", quiet(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32)),
        ("s_lshl1_add_u32", shift_add::<1>()),
        ("s_lshl2_add_u32", shift_add::<2>()),
        ("s_lshl3_add_u32", shift_add::<3>()),
        ("s_lshl4_add_u32", shift_add::<4>()),
        ("s_min_u32", flagged(|a: u32, b: u32| (a.min(b), a < b))),
        ("s_min_i32", flagged(|a: i32, b: i32| (a.min(b), a < b))),
        ("s_max_u32", flagged(|a: u32, b: u32| (a.max(b), a > b))),
        ("s_max_i32", flagged(|a: i32, b: i32| (a.max(b), a > b))),
        ("s_abs_i32", unary_nonzero(i32::wrapping_abs)),
        ("s_absdiff_i32", nonzero(|a: i32, b: i32| a.wrapping_sub(b).wrapping_abs())),
        ("s_sext_i32_i8", unary(|x: i32| i32::from(x as i8))),
        ("s_sext_i32_i16", unary(|x: i32| i32::from(x as i16))),
        ("s_pack_ll_b32_b16", quiet(|a: u32, b: u32| a & 0xffff | b << 16)),
        ("s_pack_lh_b32_b16", quiet(|a: u32, b: u32| a & 0xffff | b & !0xffff)),
        ("s_pack_hl_b32_b16", quiet(|a: u32, b: u32| a >> 16 | b << 16)),
        ("s_pack_hh_b32_b16", quiet(|a: u32, b: u32| a >> 16 | b & !0xffff)),
        ("s_movk_i32", unary(|x: u32| x)),
        ("s_cmovk_i32", conditional.form(Form::Update)),
        ("s_addk_i32", flagged(i32::overflowing_add).form(Form::Update)),
        ("s_mulk_i32", quiet(i32::wrapping_mul).form(Form::Update)),
        ("s_flbit_i32", unary(|x: i32| found((x ^ x >> 31).leading_zeros(), 32))),
        ("s_flbit_i32_i64", unary(|x: i64| found((x ^ x >> 63).leading_zeros(), 64))),
    ] {
        add(t, mnemonic, op);
    }
}

/// The field whose offset and width `control` gives, extended as `T` is.
fn field<T: Number + num_traits::PrimInt>(x: T, control: u32) -> T {
    let bits = 8 * size_of::<T>();
    let (x, width) = (x >> (control as usize % bits), (control >> 16 & 127) as usize);
    let spare = bits.saturating_sub(width);
    if width == 0 { T::zero() } else { x << spare >> spare }
}

/// The instructions that exist for 32 and for 64 bits, with `U` and `I` of that width.
fn bits<U: Number + num_traits::PrimInt, I: Number + num_traits::PrimInt>(t: &mut Table) {
    let width = 8 * size_of::<U>();
    let at = |index: u32| index as usize % (8 * size_of::<U>());
    let bit = move |index: u32| U::one() << at(index);
    let found = |count| found(count, 8 * size_of::<U>() as u32);
    for (name, op) in [
        ("and", nonzero(|a: U, b: U| a & b)),
        ("or", nonzero(|a: U, b: U| a | b)),
        ("xor", nonzero(|a: U, b: U| a ^ b)),
        ("nand", nonzero(|a: U, b: U| !(a & b))),
        ("nor", nonzero(|a: U, b: U| !(a | b))),
        ("xnor", nonzero(|a: U, b: U| !(a ^ b))),
        ("andn1", nonzero(|a: U, b: U| !a & b)),
        ("andn2", nonzero(|a: U, b: U| a & !b)),
        ("orn1", nonzero(|a: U, b: U| !a | b)),
        ("orn2", nonzero(|a: U, b: U| a | !b)),
    ] {
        add(t, &format!("s_{name}_b{width}"), op);
        t.add(&format!("s_{name}_saveexec_b{width}"), move |e, it| update_exec(e, it, op, true));
        t.add(&format!("s_{name}_wrexec_b{width}"), move |e, it| update_exec(e, it, op, false));
    }
    for (stem, op) in [
        ("mov_b", unary(|x: U| x)),
        ("not_b", unary_nonzero(|x: U| !x)),
        ("brev_b", unary(U::reverse_bits)),
        ("cselect_b", binary(|a: U, b: U, scc: &mut bool| if *scc { a } else { b })),
        (
            "cmov_b",
            binary(|old: U, new: U, scc: &mut bool| if *scc { new } else { old })
                .form(Form::Update),
        ),
        ("lshl_b", nonzero(move |x: U, by: u32| x << at(by))),
        ("lshr_b", nonzero(move |x: U, by: u32| x >> at(by))),
        ("ashr_i", nonzero(move |x: I, by: u32| x >> at(by))),
        ("bfe_u", nonzero(field::<U>)),
        ("bfe_i", nonzero(field::<I>)),
        ("bfm_b", quiet(move |count: u32, offset: u32| (bit(count) - U::one()) << at(offset))),
        ("bcnt0_i32_b", unary_nonzero(U::count_zeros)),
        ("bcnt1_i32_b", unary_nonzero(U::count_ones)),
        ("ff0_i32_b", unary(move |x: U| found((!x).trailing_zeros()))),
        ("ff1_i32_b", unary(move |x: U| found(x.trailing_zeros()))),
        ("flbit_i32_b", unary(move |x: U| found(x.leading_zeros()))),
        ("bitset0_b", quiet(move |x: U, index: u32| x & !bit(index)).form(Form::Update)),
        ("bitset1_b", quiet(move |x: U, index: u32| x | bit(index)).form(Form::Update)),
        ("bitcmp0_b", nonzero(move |x: U, index: u32| !x & bit(index)).form(Form::Test)),
        ("bitcmp1_b", nonzero(move |x: U, index: u32| x & bit(index)).form(Form::Test)),
    ] {
        add(t, &format!("s_{stem}{width}"), op);
    }
}

/// Combines a source with EXEC. The destination gets EXEC as it was, or else as it has become.
fn update_exec(
    e: &mut Emitter<'_>,
    instruction: &Instruction<'_>,
    op: ScalarOp,
    old: bool,
) -> Outcome {
    let kind = op.sources[0];
    let source = e.scalar(instruction.operand(1)?.value, kind)?;
    let saved = if old { e.temporary_pair() } else { sgpr::EXEC };
    e.push(copy(saved, sgpr::EXEC, kind));
    e.push(op.step(sgpr::EXEC, [source, sgpr::EXEC]));
    e.push(copy(instruction.operand(0)?.scalar_target()?, saved, kind));
    Ok(())
}

fn comparisons(t: &mut Table) {
    let types =
        [("i32", comparison::<i32>()), ("u32", comparison::<u32>()), ("u64", comparison::<u64>())];
    for (suffix, op) in types {
        // Integers use the floats' names for the six orderings.
        for (predicate, imm) in FLOAT_PREDICATES.split(' ').zip(0..7).skip(1) {
            add(t, &format!("s_cmp_{predicate}_{suffix}"), ScalarOp { imm, ..op });
            add(t, &format!("s_cmpk_{predicate}_{suffix}"), ScalarOp { imm, ..op });
        }
    }
}

/// From gfx1150 on, scalars have float arithmetic too. It is that of one lane.
fn floats(t: &mut Table) {
    let both = "add sub mul fmac min max min_num max_num minimum maximum floor ceil trunc rndne";
    let approximate = "exp log rcp rsq sqrt";
    let single = "cvt_f32_i32 cvt_f32_u32 cvt_i32_f32 cvt_u32_f32 cvt_f16_f32 cvt_f32_f16";
    let mut names: Vec<_> =
        single.split(' ').map(|name| (format!("s_{name}"), format!("v_{name}"))).collect();
    for suffix in ["f16", "f32"] {
        let named = |prefix, name: &str| {
            (format!("{prefix}_{name}_{suffix}"), format!("v_{name}_{suffix}"))
        };
        names.extend(both.split(' ').map(|name| named("s", name)));
        names.extend(approximate.split(' ').map(|name| named("v_s", name)));
        names.extend(FLOAT_PREDICATES.split(' ').map(|name| named("s", &format!("cmp_{name}"))));
    }
    names.extend([
        ("s_fmaak_f32".into(), "v_fma_f32".into()),
        ("s_fmamk_f32".into(), "v_fma_f32".into()),
        ("s_cvt_hi_f32_f16".into(), "v_cvt_f32_f16".into()),
        ("s_cvt_pk_rtz_f16_f32".into(), "v_cvt_pkrtz_f16_f32".into()),
    ]);
    for (scalar, vector) in names {
        let op = t.get_vector(&vector).expect("it is defined earlier");
        t.add(&scalar, move |e, instruction| one_lane(e, &op, instruction));
    }
}

fn one_lane(e: &mut Emitter<'_>, op: &VectorOp, instruction: &Instruction<'_>) -> Outcome {
    let compares = op.op.result == Kind::None;
    let mut rows = [0; 3];
    for (index, source) in op.sources(instruction, usize::from(!compares))?.into_iter().enumerate()
    {
        let kind = op.op.sources[index];
        let high = instruction.mnemonic == "s_cvt_hi_f32_f16";
        let field = if kind.is_narrow() { Field::half(high) } else { Field::WHOLE };
        rows[index] = operands::prepare(e, source, kind, field)?;
    }
    let target = Target { flags: e.temporary_pair(), ..Target::whole(e.temporary(1)) };
    vector::compute(e, op, target, rows, Finish::read(instruction)?)?;
    if compares {
        e.push(nonzero(|a: u32, b: u32| a & b).step(sgpr::SINK, [target.flags; 2]));
        return Ok(());
    }
    if op.op.result.is_narrow() {
        operands::insert(e, target, target.row, Field::half(false), Rest::Zero);
    }
    e.push(cross_lane::read_lane(instruction.operand(0)?.scalar_target()?, target.row, sgpr::ZERO));
    Ok(())
}
