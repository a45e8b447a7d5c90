//! Prints a kernel's `printf` with the C library, so that it keeps its place in the program's output.
//!
//! A message is words: flags, the format, and the arguments. Each string ends with a zero and is
//! padded to whole words. The format comes from a kernel, so C sees only conversions that were
//! rebuilt here, each with arguments of the right types.

use std::ffi::{CStr, CString, c_int};

use libc::FILE;

const TO_STDERR: u64 = 1;

unsafe extern "C" {
    static mut stdout: *mut FILE;
    static mut stderr: *mut FILE;
    fn flockfile(file: *mut FILE);
    fn funlockfile(file: *mut FILE);
}

/// Returns the number of bytes printed, or -1.
pub(super) fn print(message: &[u64]) -> c_int {
    let Some((&flags @ (0 | TO_STDERR), words)) = message.split_first() else { return -1 };
    // SAFETY: these are the C library's own streams.
    unsafe {
        let file = if flags == TO_STDERR { stderr } else { stdout };
        flockfile(file);
        let count = write(file, words);
        funlockfile(file);
        count
    }
}

/// As in HIP, the output ends at a conversion that is malformed or has no argument left.
///
/// # Safety
///
/// `file` must be open.
unsafe fn write(file: *mut FILE, words: &[u64]) -> c_int {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut arguments = Arguments(&bytes);
    let Some(mut format) = arguments.text().map(CStr::to_bytes) else { return -1 };
    let mut total: c_int = 0;
    while let Some(piece) = next_piece(&mut format, &mut arguments) {
        // SAFETY: the file is open, and each conversion takes just the one argument that it gets.
        let count = unsafe {
            match piece {
                Piece::Plain(text) => libc::fwrite(text.as_ptr().cast(), 1, text.len(), file) as _,
                Piece::Word(spec, word) => libc::fprintf(file, spec.as_ptr(), word),
                Piece::Float(spec, float) => libc::fprintf(file, spec.as_ptr(), float),
                Piece::Text(spec, text) => libc::fprintf(file, spec.as_ptr(), text.as_ptr()),
            }
        };
        if count < 0 {
            return -1;
        }
        total = total.saturating_add(count);
    }
    total
}

struct Arguments<'a>(&'a [u8]);

impl<'a> Arguments<'a> {
    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.0.split_off(..8)?.first_chunk()?))
    }

    fn text(&mut self) -> Option<&'a CStr> {
        let text = CStr::from_bytes_until_nul(self.0).ok()?;
        self.0.split_off(..(text.count_bytes() + 1).next_multiple_of(8))?;
        Some(text)
    }
}

/// Part of the output: plain text, or one conversion and its argument.
enum Piece<'a> {
    Plain(&'a [u8]),
    Word(CString, u64),
    Float(CString, f64),
    Text(CString, &'a CStr),
}

fn next_piece<'a>(format: &mut &'a [u8], arguments: &mut Arguments<'a>) -> Option<Piece<'a>> {
    let plain = take_while(format, |byte| byte != b'%');
    if !plain.is_empty() {
        return Some(Piece::Plain(plain));
    }
    format.split_off_first()?;
    let mut spec = [b"%", take_while(format, |byte| b"-+ #0'".contains(&byte))].concat();
    spec.extend(number(format, arguments)?.bytes());
    if let Some(rest) = format.strip_prefix(b".") {
        *format = rest;
        // A negative precision counts as none.
        let precision = number(format, arguments)?;
        spec.extend(format!(".{precision}").bytes().filter(|_| !precision.starts_with('-')));
    }
    let length = take_while(format, |byte| b"hljztL".contains(&byte));
    let conversion = *format.split_off_first()?;
    let with = |length: &[u8]| CString::new([&spec, length, &[conversion]].concat()).ok();
    Some(match conversion {
        b'%' => Piece::Plain(b"%"),
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
            let length = if matches!(length, b"" | b"h" | b"hh") { length } else { b"ll" };
            Piece::Word(with(length)?, arguments.word()?)
        }
        b'c' | b'p' => Piece::Word(with(b"")?, arguments.word()?),
        // A device's `long double` is a `double`.
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            Piece::Float(with(b"")?, f64::from_bits(arguments.word()?))
        }
        b's' => Piece::Text(with(b"")?, arguments.text()?),
        b'n' => arguments.word().map(|_| Piece::Plain(b""))?,
        _ => return None,
    })
}

/// A width or precision, with an argument's value in place of `*`.
fn number(format: &mut &[u8], arguments: &mut Arguments<'_>) -> Option<String> {
    if let Some(rest) = format.strip_prefix(b"*") {
        *format = rest;
        return Some((arguments.word()? as c_int).to_string());
    }
    Some(String::from_utf8_lossy(take_while(format, |byte| byte.is_ascii_digit())).into_owned())
}

fn take_while<'a>(bytes: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let length = bytes.iter().take_while(|&&byte| wanted(byte)).count();
    bytes.split_off(..length).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(text: &str) -> Vec<u64> {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize((text.len() + 1).next_multiple_of(8), 0);
        bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }

    fn printed(format: &str, arguments: &[u64]) -> Vec<u8> {
        let mut buffer = vec![0u8; 1 << 16];
        // SAFETY: the stream writes into the buffer, and is closed before that is read.
        let count = unsafe {
            let file = libc::fmemopen(buffer.as_mut_ptr().cast(), buffer.len(), c"w".as_ptr());
            let count = write(file, &[&text(format), arguments].concat());
            libc::fclose(file);
            count
        };
        buffer.truncate(count.try_into().unwrap());
        buffer
    }

    #[test]
    fn conversions_follow_c() {
        let minus = |value: i32| u64::from(value.wrapping_neg() as u32);
        let strings = [text("ab"), text("12345678"), vec![7]].concat();
        for (format, arguments, expected) in [
            ("100%% plain", &[][..], "100% plain"),
            (
                "%d %u %hhd %lx",
                &[minus(1), minus(1), 0x180, 1 << 40],
                "-1 4294967295 -128 10000000000",
            ),
            ("%+08.2f|%Lg", &[1.5f64.to_bits(), 0.25f64.to_bits()], "+0001.50|0.25"),
            ("%*d|%*d|%.*d", &[3, 1, minus(3), 2, minus(1), 0], "  1|2  |0"),
            ("%12s|%.2s|%d", &strings, "          ab|12|7"),
            ("%c%n%p", &[65, 0, 16], "A0x10"),
            ("a%db%dc", &[1], "a1b"),
            ("a%1$sb", &[1], "a"),
        ] {
            assert_eq!(String::from_utf8(printed(format, arguments)).unwrap(), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        /// Were a small number ever taken for an address, this would crash.
        #[test]
        fn no_format_makes_c_follow_an_argument(
            start in "[a-z]{0,9}",
            rest in "(%[-*.$lhL ]{0,3}[0-9]?[%snSCmdfpc]){0,8}",
            arguments in prop::collection::vec(0..100u64, 0..8),
        ) {
            let output = printed(&format!("{start}{rest}"), &arguments);
            prop_assert!(output.starts_with(start.as_bytes()));
        }
    }
}
