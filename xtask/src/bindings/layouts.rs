//! Writes the test that compares every bound type's layout with the C compiler's.

use std::collections::{BTreeMap, BTreeSet};

use super::NOTICE;

const TEMPLATE: &str = include_str!("layouts.rs.in");

/// Each bound struct, union and enum, with its named fields.
type Records<'a> = BTreeMap<String, Vec<&'a syn::Field>>;

/// The test for `types`. `preprocessed` tells which of their names are tags in C.
pub(super) fn test(types: &[syn::Item], header: &str, preprocessed: &str) -> String {
    let records: Records<'_> = types.iter().filter_map(record).collect();
    let words: Vec<_> = preprocessed
        .split(|c: char| c.is_whitespace() || c == '*')
        .filter(|word| !word.is_empty())
        .map(|word| word.split(['{', ';', ',', ')']).next().unwrap_or(word))
        .collect();
    let tags: BTreeSet<_> = words.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let mut rows = String::new();
    // A type with no name in C is reached through the field that holds it.
    for name in records.keys().filter(|name| !is_invented(name)) {
        let keyword = ["struct", "union", "enum"].into_iter().find(|k| tags.contains(&(k, name)));
        let c_type = keyword.map_or_else(|| name.clone(), |keyword| format!("{keyword} {name}"));
        rows += &format!("    (\"sizeof({c_type})\", size_of::<{name}>()),\n");
        rows += &format!("    (\"_Alignof({c_type})\", align_of::<{name}>()),\n");
        for path in field_paths(&records, name) {
            let c_path: Vec<_> =
                path.iter().filter(|f| !is_invented(f)).map(|f| c_name(f)).collect();
            let (c_path, path) = (c_path.join("."), path.join("."));
            rows +=
                &format!("    (\"offsetof({c_type}, {c_path})\", offset_of!({name}, {path})),\n");
        }
    }
    NOTICE.to_owned() + &TEMPLATE.replace("@HEADER@", header).replace("@ROWS@\n", &rows)
}

fn record(item: &syn::Item) -> Option<(String, Vec<&syn::Field>)> {
    let (name, fields): (_, Vec<_>) = match item {
        syn::Item::Struct(item) => (&item.ident, item.fields.iter().collect()),
        syn::Item::Union(item) => (&item.ident, item.fields.named.iter().collect()),
        _ => return None,
    };
    let is_opaque = fields.iter().any(|field| field.ident.as_ref().is_some_and(|f| f == "_unused"));
    (!is_opaque).then(|| (name.to_string(), fields))
}

/// The path to each field that C can name, through members whose types have no name.
fn field_paths(records: &Records<'_>, name: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for field in records.get(name).into_iter().flatten() {
        let Some(name) = field.ident.as_ref().map(ToString::to_string) else { continue };
        if !is_invented(&name) {
            paths.push(vec![name.clone()]);
        }
        if let syn::Type::Path(inner) = &field.ty
            && let Some(inner) = inner.path.get_ident().map(ToString::to_string)
            && is_invented(&inner)
        {
            let nested = field_paths(records, &inner).into_iter();
            paths.extend(nested.map(|path| [vec![name.clone()], path].concat()));
        }
    }
    paths
}

fn is_invented(name: &str) -> bool {
    ["_bindgen", "__Bindgen", "_bitfield"].iter().any(|mark| name.contains(mark))
}

/// bindgen appends `_` to a name that Rust reserves.
fn c_name(field: &str) -> &str {
    let is_reserved = |name: &&str| syn::parse_str::<syn::Ident>(name).is_err();
    field.strip_suffix('_').filter(is_reserved).unwrap_or(field)
}

#[cfg(test)]
mod tests {
    #[test]
    fn fields_are_listed_by_their_c_names_through_anonymous_members() {
        let rust = "struct A { type_: u8, __bindgen_anon_1: A__bindgen_ty_1 }
                    union A__bindgen_ty_1 { x: u8 }
                    struct B(u32);
                    struct Opaque { _unused: [u8; 0] }";
        let c = "struct A{ }; typedef enum { Z } B; struct Opaque;";
        let test = super::test(&syn::parse_file(rust).unwrap().items, "", c);
        let rows: Vec<_> = test.lines().filter(|line| line.starts_with("    (\"")).collect();
        let expected = [
            r#"    ("sizeof(struct A)", size_of::<A>()),"#,
            r#"    ("_Alignof(struct A)", align_of::<A>()),"#,
            r#"    ("offsetof(struct A, type)", offset_of!(A, type_)),"#,
            r#"    ("offsetof(struct A, x)", offset_of!(A, __bindgen_anon_1.x)),"#,
            r#"    ("sizeof(B)", size_of::<B>()),"#,
            r#"    ("_Alignof(B)", align_of::<B>()),"#,
        ];
        assert_eq!(rows, expected);
    }
}
