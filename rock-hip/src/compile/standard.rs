//! The usual C and C++ headers, which hipRTC and NVRTC lack.
//!
//! Each of their names includes `standard.h`, which declares what device code uses of them all.

use std::borrow::Cow;

type File<'a> = (Cow<'a, str>, Cow<'a, str>);

const STANDARD: (&str, &str) = ("rock_standard.h", include_str!("standard.h"));
const CONSTANTS: (&str, &str) = ("rock_constants.h", include_str!("constants.h"));

#[rustfmt::skip]
const NAMES: [&str; 23] = [
    "assert.h", "float.h", "limits.h", "math.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h",
    "cassert", "cfloat", "climits", "cmath", "cstddef", "cstdint", "cstdio", "cstdlib", "cstring",
    "algorithm", "array", "limits", "type_traits", "utility",
];

/// What a run-time compiler has built in, so that their files may be empty.
const BUILT_IN: [&str; 2] = ["hip/hip_runtime.h", "hip/hip_fp16.h"];

/// Ahead of time, HIP's headers define these without an `#include`.
const IMPLIED: [&str; 4] = ["INFINITY", "NAN", "HUGE_VAL", "M_PI"];

/// `files`, with the headers that they use and do not bring. The first stays the main file.
pub(super) fn complete<'a>(files: &[File<'a>]) -> Vec<File<'a>> {
    let mentions = |word: &str| files.iter().any(|(_, text)| text.contains(word));
    let is_wanted = |name: &&&str| {
        (mentions(&format!("<{name}>")) || mentions(&format!("\"{name}\"")))
            && files.iter().all(|(given, _)| given != **name)
    };
    let include = |(name, _): (&str, _)| format!("#include \"{name}\"\n");
    let mut all = files.to_vec();
    all.extend(NAMES.iter().filter(is_wanted).map(|&name| (name.into(), include(STANDARD).into())));
    let (has_standard, has_implied) = (all.len() > files.len(), IMPLIED.into_iter().any(mentions));
    all.extend(BUILT_IN.iter().filter(is_wanted).map(|&name| (name.into(), "".into())));
    let ours =
        [has_standard.then_some(STANDARD), (has_standard || has_implied).then_some(CONSTANTS)];
    all.extend(ours.into_iter().flatten().map(|(name, text)| (name.into(), text.into())));
    if has_implied {
        all[0].1 = format!("{}#line 1\n{}", include(CONSTANTS), all[0].1).into();
    }
    all
}
