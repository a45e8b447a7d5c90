//! Damage that knows no format: odd numbers, odd words, cuts, grafts and long repeats.

use fastrand::Rng;

const SIZE_LIMIT: usize = 1 << 20;
const WORDS: [&str; 24] = [
    "..",
    "/",
    "../",
    "./",
    ".wh.",
    ".wh..wh..opq",
    "\0",
    "\n",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "=",
    "-",
    "+",
    "é",
    "null",
    "-1",
    "18446744073709551615",
    "77777777777",
];

/// `input` with a few changes, some of which take pieces of `other`.
pub(super) fn mutate(input: &[u8], other: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    // A file of offsets survives only what moves nothing.
    let may_move = random.u8(..3) == 0;
    for _ in 0..1 << random.u8(..3) {
        let at = position(bytes.len(), random);
        let (at, new) = match random.u8(..7) {
            0 => (at, vec![bytes.get(at).map_or(0, |byte| byte ^ 1 << random.u8(..8))]),
            1 => (at, vec![random.u8(..)]),
            2 | 3 => {
                let width = 1 << random.u8(..4);
                (at / width * width, number(bytes.len(), random).to_le_bytes()[..width].to_vec())
            }
            4 => (at, WORDS[random.usize(..WORDS.len())].into()),
            5 => (at, piece(other, position(other.len(), random), random).to_vec()),
            _ if may_move => {
                let unit = piece(&bytes, at, random);
                (at, unit.repeat(up_to(SIZE_LIMIT / unit.len().max(1), random) - 1))
            }
            _ => (
                at,
                vec![bytes.get(at).map_or(0, |byte| byte.wrapping_add_signed(random.i8(-4..5)))],
            ),
        };
        let old = match may_move {
            true if random.bool() => 0,
            true => up_to(bytes.len() + 1, random),
            false => new.len(),
        };
        bytes.splice(at..(at + old).min(bytes.len()), new);
        bytes.truncate(if may_move { SIZE_LIMIT.max(input.len()) } else { input.len() });
    }
    bytes
}

/// Headers lie at the start of a file or of a block, and tables at its end.
fn position(length: usize, random: &mut Rng) -> usize {
    match random.u8(..5) {
        0 => up_to(4096, random) - 1,
        1 => length.saturating_sub(random.usize(..2048)),
        2 => random.usize(..=length) / 512 * 512 + random.usize(..160),
        _ => random.usize(..=length),
    }
    .checked_rem(length + 1)
    .unwrap_or_default()
}

fn piece<'a>(bytes: &'a [u8], at: usize, random: &mut Rng) -> &'a [u8] {
    &bytes[at..(at + up_to(1024, random)).min(bytes.len())]
}

/// Near zero, near the file's length, or near a power of two.
fn number(length: usize, random: &mut Rng) -> u64 {
    let centre = [0, length as u64, random.u64(..=length as u64), 1 << random.u8(..64)];
    centre[random.usize(..4)].wrapping_add_signed(random.i64(-2..3))
}

/// From 1 to `most`, with each order of magnitude as likely as any other.
fn up_to(most: usize, random: &mut Rng) -> usize {
    let magnitude = 2 << random.u32(..=most.ilog2());
    random.usize(1..=most.min(magnitude))
}
