//! The value of an `--only` whose words are known beforehand.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, Command};
use rock_core::typed;

/// What one use of the option names.
#[derive(Clone)]
pub(crate) enum Only<T> {
    All,
    These(Vec<T>),
}

/// Without the option, everything is wanted.
pub(crate) fn wants<T: PartialEq>(uses: &[Only<T>], item: &T) -> bool {
    let names = |only: &Only<T>| match only {
        Only::All => true,
        Only::These(items) => items.contains(item),
    };
    uses.is_empty() || uses.iter().any(names)
}

/// Makes the parser of one word into that of a list.
#[derive(Clone)]
pub(crate) struct ListOf<P>(pub(crate) P);

impl<P: TypedValueParser> TypedValueParser for ListOf<P> {
    type Value = Only<P::Value>;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        list: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let list = list.to_string_lossy();
        let mut words: Vec<_> = typed::words(&list).collect();
        // The parser of a word refuses an empty one, with the words that it takes.
        words.extend(words.is_empty().then_some(""));
        let (all, named): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|word| word.eq_ignore_ascii_case("all"));
        let parse = |word: &str| self.0.parse_ref(command, argument, word.as_ref());
        let items = named.into_iter().map(parse).collect::<Result<_, _>>()?;
        Ok(if all.is_empty() { Only::These(items) } else { Only::All })
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}

#[cfg(test)]
mod tests {
    use clap::value_parser;

    use super::*;

    fn wanted(lists: &[&str]) -> Option<Vec<u8>> {
        let parse = |list: &&str| {
            ListOf(value_parser!(u8)).parse_ref(&Command::new("rock"), None, list.as_ref()).ok()
        };
        let uses = lists.iter().map(parse).collect::<Option<Vec<_>>>()?;
        Some((1..=3).filter(|item| wants(&uses, item)).collect())
    }

    #[test]
    fn lists_add_up_and_a_wrong_or_empty_one_is_refused() {
        for lists in [&["3, 1,"][..], &["1", "3"]] {
            assert_eq!(wanted(lists), Some(vec![1, 3]), "{lists:?}");
        }
        for lists in [&[][..], &["ALL"], &["1", "2;all"]] {
            assert_eq!(wanted(lists), Some(vec![1, 2, 3]), "{lists:?}");
        }
        for list in ["", " , ", "all,x"] {
            assert_eq!(wanted(&[list]), None, "{list:?}");
        }
    }
}
