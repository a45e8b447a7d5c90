//! Writes seeded kernels that mean the same on a GPU and on the host: see `kernels/generated.h`.

use std::fmt::Write;

use half::f16;

pub(crate) const BLOCK: usize = 128;

/// SplitMix64.
pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn integer(&mut self) -> u64 {
        match self.below(8) {
            0 => self.pick(&[0, 1, u64::MAX, 1 << 31, 1 << 63, 0x7fff_ffff, 0x8000, 0x80]),
            1 => self.next() >> self.below(64),
            _ => self.next(),
        }
    }

    /// Mostly modest, sometimes special, sometimes of any size from 2^-range to 2^range.
    fn real(&mut self, range: i32) -> f64 {
        let fraction = self.next() as i64 as f64 / 2f64.powi(63);
        let exponent = self.below(range as usize) as i32 - range / 2;
        match self.below(8) {
            0 => self.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.5, f64::INFINITY, f64::NAN]),
            1 => fraction * 2f64.powi(exponent) * 2f64.powi(exponent),
            _ => fraction * 100.0,
        }
    }

    /// The bytes of one `State`.
    pub(crate) fn state(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        (0..4).for_each(|_| bytes.extend((self.integer() as u32).to_le_bytes()));
        (0..2).for_each(|_| bytes.extend(self.integer().to_le_bytes()));
        (0..2).for_each(|_| bytes.extend(self.real(1074).to_le_bytes()));
        (0..4).for_each(|_| bytes.extend((self.real(150) as f32).to_le_bytes()));
        (0..4).for_each(|_| bytes.extend(f16::from_f64(self.real(24)).to_le_bytes()));
        (0..4).for_each(|_| bytes.extend((self.integer() as u16).to_le_bytes()));
        bytes
    }
}

/// A type: its letter, its name, how many variables it has, and the expressions that give one. In
/// those, `$` and a letter stand for an expression of that type, and `$c` for a condition.
struct Type(char, &'static str, usize, &'static [&'static str]);

#[rustfmt::skip]
const TYPES: [Type; 7] = [
    Type('w', "u32", 4, &[
        "$w + $w", "$w - $w", "$w * $w", "$w & $w", "$w | ~$w", "$w ^ $w ^ $w", "$w + $w + $w",
        "$w << ($w & 31)", "$w >> ($w & 31)", "i32($w) >> ($w & 31)", "$w / ($w | 1)", "$w % 1000003",
        "i32($w) / i32($w >> 8 | 1)", "i32($w) % 77", "($w << 5) + $w", "($w << 9) | $w",
        "$w >> 7 & 0x3ff", "i32($w << 3) >> 20", "$w & 0xff00ff | $w & 0xff00ff00",
        "($w & 0xffffff) * ($w >> 8) + $w", "i64(i32($w) >> 8) * (i32($w) >> 9) >> 32",
        "u64($w) * $w >> 32", "i64(i32($w)) * i32($w) >> 32", "least($w, $w)",
        "most(i32($w), i32($w))", "most(most($w, $w), $w)", "least(most(i32($w), -90), 4000)",
        "__builtin_popcount($w) + $w", "__builtin_clzg($w, 32)", "__builtin_ctzg($w, 32)",
        "__builtin_clrsb($w)", "__builtin_bswap32($w)", "__builtin_bitreverse32($w)",
        "__builtin_rotateright32($w, $w)", "__builtin_elementwise_add_sat($w, $w)",
        "__builtin_elementwise_sub_sat(i32($w), i32($w))", "__builtin_elementwise_abs(i32($w | 1))",
        "$w + ($c)", "$w - ($c)", "$q >> 32", "$s * u32($b)", "i16($s) + i8($b)", "$s | u32($s) << 16",
        "($w >> 16) + ($w >> 8 & 255)", "bits($f)", "bits($h)", "whole<i32>($f)", "whole<u32>($d)",
        "indexed($w, $w, $w)", "in_registers($w, $w, $w)", "called($w, $q)", "$w + 0x12345", "$w & -7",
        "__builtin_bit_cast(u32, most(s2{i16($s), 3}, __builtin_bit_cast(s2, $w).yx))",
        "__builtin_bit_cast(u32, __builtin_bit_cast(Vector<u16, 2>, $w) * $s + $s >> 3)",
    ]),
    Type('q', "u64", 2, &[
        "$q + $q", "$q - $q", "$q * $q", "$q ^ ~$q", "$q & $q", "$q << ($w & 63)", "$q >> ($w & 63)",
        "i64($q) >> ($w & 63)", "u64($w) * $w + $q", "i64(i32($w)) * i32($w) + $q", "($q << 3) + $q",
        "$q / ($q >> 20 | 1)", "most(i64($q), i64($q))", "__builtin_popcountl($q)",
        "__builtin_clzg($q, 64)", "i64(i32($w))", "bits($d)", "$q + 0xfffffff0", "$q - 100000",
        "whole<i64>($d)", "i64($q << 9) >> 30",
    ]),
    Type('s', "u16", 3, &[
        "$s + $s", "$s - $s", "u32($s) * $s", "u32($s) * $s + $s", "$s >> ($s & 15)", "$s << ($s & 15)",
        "i16($s) >> ($s & 15)", "least(i16($s), i16($s))", "most($s, $s)", "$w >> 16", "$s ^ 0xfff3",
        "$b << 8 | $b", "$s / ($s | 1)", "whole<u16>($h)", "least(65535, $s + $s)",
        // Without the sum, LLVM 19 can fold this into an SDWA operand that extends to 32 bits.
        "i8($b) + 1",
    ]),
    Type('b', "u8", 2, &["$b + $b", "$b * $b", "$w >> 8", "$s >> 8", "i8($b) >> 2", "most($b, $b)"]),
    Type('f', "f32", 4, &[
        "$f + $f", "$f - $f", "$f * $f", "$f / $f", "-$f * __builtin_fabsf($f)", "$f * 0.15915494f",
        "__builtin_fmaf($f, $f, $f)", "__builtin_fmaf($f, 3.7f, -$f)", "__builtin_fmaf($f, $f, 1e-3f)",
        "__builtin_sqrtf($f)", "least($f, $f) + 0.f", "most(most($f, $f), $f) + 0.f",
        "least(most($f, 0.f), 1.f) + 0.f", "__builtin_floorf($f)", "__builtin_ceilf($f)",
        "__builtin_truncf($f)", "__builtin_rintf($f)", "__builtin_roundf($f)", "i32($w)", "$w", "$b",
        "$q", "$d", "$h", "__builtin_ldexpf($f, i8($b))", "as_f32($w)", "($f + $f) * 2.f",
        "__builtin_fmaf($h, $h, $f)", "__builtin_copysignf($f, as_f32($w))",
        "[](f2 v) { return v.x - v.y; }(f2{$f, $f} * f2{$f, 2.f}.yx + -f2{$f, $f})",
    ]),
    Type('d', "f64", 2, &[
        "$d + $d", "$d - __builtin_fabs($d)", "$d * $d", "$d / $d", "__builtin_fma($d, -$d, $d)",
        "__builtin_sqrt($d)", "most($d, $d) + 0.", "__builtin_floor($d)", "__builtin_rint($d)",
        "$d * 1024.", "$d + 0.1", "$d - 4.", "$f", "i32($w)", "i64($q)", "as_f64($q)",
        "__builtin_ldexp($d, i16($s) >> 4)",
    ]),
    Type('h', "f16", 4, &[
        "$h + $h", "$h - $h", "$h * -$h", "fused($h, $h, $h)", "fused($h, f16(1.5), $h)", "i16($s)",
        // LLVM 19 narrows a product with a multiply-add of plus zero, which loses the sign of zero.
        "f16($f) + f16(0)",
        "least($h, $h) + f16(0)", "$h * f16(0.5)", "as_f16($s)", "as_f16($w >> 16)", "__builtin_floorf($h)",
        "[](h2 v) { return v.x - v.y; }(h2{$h, $h} * h2{$h, $h}.yx)",
        "[](h2 v) { return v.x * v.y; }(h2{$h, $h} + -h2{$h, 2})",
    ]),
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "$w < $w", "i32($w) >= i32($w)", "$w & 4", "$w % 3 == 0", "$q > $q", "i64($q) <= i64($q)",
    "$s < $s", "i16($s) > -50", "$b != $b", "$f < $f", "!($f >= $f)", "$f != $f", "$d <= $d", "$h > $h",
    "__builtin_islessgreater($f, $f)", "__builtin_isunordered($d, $d)", "__builtin_isnormal($f)",
    "__builtin_isfinite($d)", "__builtin_isinf($h)", "($c) && ($c)", "($c) != ($c)",
];

#[rustfmt::skip]
const EXCHANGES: &[&str] = &[
    "Lds", "LdsBytes", "LdsWide", "Permute", "Swizzle", "Quad", "RowShift", "RowRotate", "Mirror", "Lane",
    "Ballot",
];

/// Deals out each type's expressions in turn, so that a few kernels use them all.
struct Writer {
    random: Random,
    dealt: [usize; TYPES.len()],
}

impl Writer {
    fn expand(&mut self, template: &str, depth: usize) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &match TYPES.iter().position(|it| piece.starts_with(it.0)) {
                Some(index) if depth > 0 && self.random.below(4) == 0 => self.expression(index, 0),
                Some(index) => self.variable(index),
                None => self.condition(),
            };
            text += &piece[1..];
        }
        text
    }

    fn variable(&mut self, index: usize) -> String {
        format!("s.{}{}", TYPES[index].0, self.random.below(TYPES[index].2))
    }

    fn condition(&mut self) -> String {
        let template = self.random.pick(CONDITIONS);
        format!("bool({})", self.expand(template, 0))
    }

    fn expression(&mut self, index: usize, depth: usize) -> String {
        let Type(_, name, _, templates) = TYPES[index];
        self.dealt[index] += 1;
        format!("{name}({})", self.expand(templates[self.dealt[index] % templates.len()], depth))
    }

    fn statement(&mut self, depth: usize) -> String {
        let block = |it: &mut Self| it.statement(depth + 1) + &it.statement(depth + 1);
        match if depth < 2 { self.random.below(16) } else { usize::MAX } {
            0 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}\n",
                self.condition(),
                block(self),
                block(self)
            ),
            1 => format!(
                "for (u32 i = {} & 7; i > 0; i--) {{\n{}if ({}) break;\n}}\n",
                self.variable(0),
                block(self),
                self.condition()
            ),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let index = self.random.pick(&[0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 4, 4, 4, 5, 5, 6]);
        let (target, mut value) = (self.variable(index), self.expression(index, 1));
        if self.random.below(8) == 0 {
            value = format!("{} ? {value} : {}", self.condition(), self.variable(index));
        }
        let seen = if TYPES[index].1.starts_with('f') { "bits" } else { "" };
        format!("{target} = {value}; note(sum, {seen}({target}));\n")
    }
}

/// A source with kernels named `k0` and on.
pub(crate) fn source(seed: u64, kernels: usize) -> String {
    let mut random = Random(seed);
    let mut writer = Writer { dealt: std::array::from_fn(|_| random.below(100)), random };
    let mut text = include_str!("kernels/generated.h").to_owned();
    for kernel in 0..kernels {
        writeln!(text, "struct Phases{kernel} {{").unwrap();
        for phase in ["a", "b"] {
            let body: String = (0..9).map(|_| writer.statement(0)).collect();
            writeln!(text, "INLINE static void {phase}(State &s, u64 &sum) {{\n{body}}}").unwrap();
        }
        let [first, second] = [0, 1].map(|phase| EXCHANGES[(2 * kernel + phase) % EXCHANGES.len()]);
        let uniform = kernel % 2 == 1;
        writeln!(text, "}};\nGENERATED(k{kernel}, {uniform}, {first}, {second}, Phases{kernel})")
            .unwrap();
    }
    text
}
