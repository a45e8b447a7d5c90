//! Finding a kernel by the name that it has in C++.

use cpp_demangle::{DemangleOptions, Symbol};

/// The most kernels that an error lists.
const MOST_LISTED: usize = 24;

/// The one of `symbols` that `name` means, or what to tell the user.
pub(crate) fn resolve<'a>(
    name: &str,
    symbols: impl Iterator<Item = &'a str>,
) -> Result<&'a str, String> {
    let all: Vec<_> = symbols.map(|symbol| (symbol, spellings(symbol))).collect();
    let is_meant = |spelling: &String| compact(spelling) == compact(name);
    let meant: Vec<_> =
        all.iter().filter(|(_, spellings)| spellings.iter().any(is_meant)).collect();
    match meant[..] {
        [&(symbol, _)] => Ok(symbol),
        [] => {
            let advice = match name.contains('<') {
                true => ". A template must be instantiated; see `Source::instantiate`",
                false => "",
            };
            let found = list(all.iter().map(|(_, [short, _])| short));
            Err(format!("the module has no kernel {name:?}; it has {found}{advice}"))
        }
        _ => {
            let found = list(meant.iter().map(|(_, [_, long])| long));
            Err(format!("the kernel {name:?} is overloaded; name one of {found}"))
        }
    }
}

/// Without its parameters, and with them.
fn spellings(symbol: &str) -> [String; 2] {
    let long = DemangleOptions::new().no_return_type();
    // A plain name such as `f` would be read as a type.
    let parsed = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    [long.no_params(), long].map(|options| {
        let demangled = parsed.as_ref().and_then(|it| it.demangle_with_options(&options).ok());
        demangled.unwrap_or_else(|| symbol.to_owned())
    })
}

/// Makes `sum<unsigned, 4>` equal to the demangler's `sum<unsigned int, (int)4>`.
fn compact(name: &str) -> String {
    let mut name = name.replace("(anonymous namespace)::", "").replace("unsigned int", "unsigned");
    while let Some(cast) = name.rmatch_indices(')').find_map(|(end, _)| {
        let is_cast = name[end + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '-');
        Some(name[..end].rfind('(').filter(|_| is_cast)?..=end)
    }) {
        name.replace_range(cast, "");
    }
    name.split_whitespace().collect()
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    names.sort();
    names.dedup();
    match names.len() {
        0 => "none".to_owned(),
        1..=MOST_LISTED => names.join(", "),
        all => format!("{}, and {} more", names[..MOST_LISTED].join(", "), all - MOST_LISTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYMBOLS: [&str; 6] =
        ["f", "_Z5scaleIfEvPT_", "_Z3sumIjLi4EEvPT_", "_ZN2nn4fillEPf", "_Z3addPf", "_Z3addPd"];

    #[test]
    fn a_kernel_is_found_as_it_is_written() {
        let names =
            ["f", "scale< float >", "sum<unsigned,4>", "nn::fill", "add(float *)", "add(double*)"];
        assert_eq!(names.map(|name| resolve(name, SYMBOLS.into_iter()).unwrap()), SYMBOLS);
    }

    #[test]
    fn a_wrong_name_lists_the_kernels_and_an_ambiguous_one_its_overloads() {
        let refusal = |name| resolve(name, SYMBOLS.into_iter()).unwrap_err();
        assert!(refusal("scale").contains("it has `add`, `f`, `nn::fill`, `scale<float>`, `sum<"));
        assert!(refusal("scale<int>").contains("instantiate"));
        assert!(refusal("add").ends_with("`add(double*)`, `add(float*)`"));
    }
}
