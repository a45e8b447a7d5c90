//! `ROCK_SHIM`: which calls the shim and the hook serve.

use std::env;
use std::sync::LazyLock;

use rock_core::typed;
use rock_kernels::DataType;
use rock_kernels::hook::Route;

use super::Log;
use super::call::data_type;

/// The hook's name among the entry points.
pub(super) const HOOK: &str = "hook";

const TYPES: [(DataType, &[&str]); 7] = [
    (DataType::F16, &["f16", "fp16", "float16", "half"]),
    (DataType::Bf16, &["bf16", "bfloat16"]),
    (DataType::F32, &["f32", "fp32", "float32", "float", "single"]),
    (DataType::F64, &["f64", "fp64", "float64", "double"]),
    (DataType::C32, &["c32"]),
    (DataType::C64, &["c64"]),
    (DataType::I8, &["i8", "int8"]),
];

/// The variable's meaning.
#[derive(Debug, Default)]
pub struct Setting {
    is_off: bool,
    types: Choice<DataType>,
    ways: Choice<Way>,
}

/// Everything but `unwanted`, and if anything is `wanted`, only that.
#[derive(Debug)]
struct Choice<T> {
    wanted: Vec<T>,
    unwanted: Vec<T>,
}

/// A path by which calls arrive.
#[derive(Debug, PartialEq)]
enum Way {
    Hook,
    /// Every symbol that the shim takes over.
    Shim,
    /// The C++ templates that rocSOLVER calls.
    Internal,
    /// The entry point of this name, less `rocblas_`, and its `_64` twin.
    Entry(String),
}

/// Words of `ROCK_SHIM` that mean nothing.
#[derive(Debug, thiserror::Error)]
#[error(
    "ROCK_SHIM does not know {}. It takes `off`, or a list of types (f16, bf16, f32, f64, c32, c64, \
     i8), paths (shim, hook, internal) and functions (such as sgemm or gemm_batched_ex), with \
     `-` before each that is to be left to rocBLAS",
    .0.join(", ")
)]
pub(super) struct UnknownWords(Vec<String>);

impl Setting {
    /// The setting as the process had it at its first GEMM.
    pub fn get() -> &'static Self {
        static SETTING: LazyLock<Setting> = LazyLock::new(|| {
            let (setting, unknown) = Setting::read();
            if let Some(unknown) = unknown {
                Log::SHIM.warning(format_args!("{unknown}. Unknown words are ignored."));
            }
            setting
        });
        &SETTING
    }

    pub(super) fn read() -> (Self, Option<UnknownWords>) {
        Self::parse(&env::var_os("ROCK_SHIM").unwrap_or_default().to_string_lossy())
    }

    fn parse(text: &str) -> (Self, Option<UnknownWords>) {
        let (mut setting, mut unknown) = (Self::default(), Vec::new());
        for typed in typed::words(text) {
            let whole = typed.to_lowercase().replace('-', "_");
            let negated = ["_", "!", "no_"].iter().find_map(|sign| whole.strip_prefix(sign));
            let (word, is_wanted) = (negated.unwrap_or(&whole), negated.is_none());
            if let Some((found, _)) = TYPES.iter().find(|(_, names)| names.contains(&word)) {
                setting.types.add(*found, is_wanted);
            } else if let Some(way) = Way::parse(word) {
                setting.ways.add(way, is_wanted);
            } else if ["off", "0", "no", "none", "false", "disable", "disabled"].contains(&&*whole)
            {
                setting.is_off = true;
            } else if !["on", "1", "yes", "all", "true"].contains(&&*whole) {
                unknown.push(format!("`{}`", typed.escape_debug()));
            }
        }
        (setting, (!unknown.is_empty()).then_some(UnknownWords(unknown)))
    }

    /// Why a call to `entry`, whose factors have rocBLAS's type `input`, is not ours to serve.
    pub fn refusal(&self, route: Route, entry: &str, input: i32) -> Option<&'static str> {
        if route != Route::Usual {
            return Some("the program asked for rocBLAS's own kernel");
        }
        let is_chosen = !self.is_off
            && self.types.admits(|&it| Some(it) == data_type(input))
            && self.ways.admits(|way| way.has(entry));
        (!is_chosen).then_some("ROCK_SHIM leaves it out")
    }

    /// Whether the hook alone is enabled, so that a preloaded shim must let calls reach it.
    pub fn is_hook_only(&self) -> bool {
        let Choice { wanted, unwanted } = &self.ways;
        let names_only_hook = !wanted.is_empty() && wanted.iter().all(|way| *way == Way::Hook);
        names_only_hook || unwanted.contains(&Way::Shim)
    }
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self { wanted: Vec::new(), unwanted: Vec::new() }
    }
}

impl<T> Choice<T> {
    fn add(&mut self, item: T, is_wanted: bool) {
        if is_wanted { &mut self.wanted } else { &mut self.unwanted }.push(item);
    }

    fn admits(&self, fits: impl Fn(&T) -> bool) -> bool {
        (self.wanted.is_empty() || self.wanted.iter().any(&fits)) && !self.unwanted.iter().any(fits)
    }
}

impl Way {
    fn parse(word: &str) -> Option<Self> {
        match word {
            HOOK => return Some(Self::Hook),
            "shim" | "preload" => return Some(Self::Shim),
            "internal" => return Some(Self::Internal),
            _ => {}
        }
        let name = word.strip_prefix("rocblas_").unwrap_or(word);
        let stem = name.strip_suffix("_64").unwrap_or(name);
        let form = stem.strip_suffix("_ex").or(stem.strip_prefix(['h', 's', 'd', 'c', 'z']))?;
        let forms = ["gemm", "gemm_batched", "gemm_strided_batched"];
        forms.contains(&form).then(|| Self::Entry(name.to_owned()))
    }

    fn has(&self, entry: &str) -> bool {
        let entry = entry.strip_prefix("rocblas_").unwrap_or(entry);
        match self {
            Self::Hook => entry == HOOK,
            Self::Shim => entry != HOOK,
            Self::Internal => entry.starts_with("internal_"),
            Self::Entry(name) => entry == name || entry.strip_suffix("_64") == Some(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::call::code_of;
    use super::*;

    /// Each call of a sample, by a letter if it is served and by a dot if not.
    fn served(text: &str) -> String {
        let calls = [
            ('s', "rocblas_sgemm", DataType::F32),
            ('S', "rocblas_sgemm_64", DataType::F32),
            ('b', "rocblas_sgemm_batched", DataType::F32),
            ('x', "rocblas_gemm_ex", DataType::F16),
            ('i', "rocblas_internal_gemm_template", DataType::F64),
            ('h', HOOK, DataType::F64),
        ];
        let setting = Setting::parse(text).0;
        let refusal = |entry, input| setting.refusal(Route::Usual, entry, code_of(input));
        calls
            .iter()
            .map(|&(mark, entry, input)| refusal(entry, input).map_or(mark, |_| '.'))
            .collect()
    }

    #[test]
    fn words_of_one_kind_add_up_and_the_two_kinds_narrow_each_other() {
        let cases = [
            (&["", " ", "1", "ALL", ",,"][..], "sSbxih"),
            (&["off", "0", " Off\r\n", "f32,off", "-shim,-hook"], "......"),
            (&["f32,f16", "FP32 half", "'f32'; \"f16\",", "[f32, f16]"], "sSbx.."),
            (&["-f32", "!f32", "no-f32", "all,-float"], "...xih"),
            (&["sgemm", "rocblas_sgemm", "rocBLAS-SGEMM"], "sS...."),
            (&["sgemm_64"], ".S...."),
            (&["hook", "-shim", "f64,-internal"], ".....h"),
            (&["shim", "-hook"], "sSbxi."),
            (&["f64,shim", "internal"], "....i."),
            (&["gemm_ex,hook"], "...x.h"),
        ];
        for (texts, expected) in cases {
            for text in texts {
                assert!(Setting::parse(text).1.is_none(), "{text}");
                assert_eq!(served(text), expected, "{text}");
            }
        }
    }

    #[test]
    fn an_unknown_word_is_named_and_changes_nothing() {
        for word in ["f23", "gemm", "sgemm_ex", "bgemm", "-off", "-", "é"] {
            let text = format!("-hook,{word}");
            let message = Setting::parse(&text).1.unwrap().to_string();
            assert!(message.contains(&format!("know `{word}`.")), "{message}");
            assert_eq!(served(&text), "sSbxi.");
        }
    }

    #[test]
    fn in_any_text_neither_order_nor_case_matters() {
        let pieces = ["f32", "-f64", "Hook", "!shim", "sgemm", "no-", "rocblas_", "_64", "ß", "\0"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let word = |_| (0..random.usize(..3)).map(|_| random.choice(pieces).unwrap()).collect();
            let mut words: Vec<String> = (0..4).map(word).collect();
            let before = served(&words.join(","));
            random.shuffle(&mut words);
            assert_eq!(served(&words.join(" ;").to_ascii_uppercase()), before, "{words:?}");
        }
    }
}
