//! Reading the `WWW-Authenticate` header that says where to get a token.

use std::collections::HashMap;

/// The address that hands out an anonymous token to pull `repository`, if the header offers one.
pub(super) fn token_address(header: &str, repository: &str) -> Option<String> {
    let start = header.to_ascii_lowercase().find("bearer ")?;
    let parameters = parameters(&header[start + "bearer ".len()..]);
    let mut address = parameters.get("realm")?.clone();
    let scope = format!("repository:{repository}:pull");
    for (name, value) in [("service", parameters.get("service")), ("scope", Some(&scope))] {
        if let Some(value) = value {
            let separator = if address.contains('?') { '&' } else { '?' };
            address += &format!("{separator}{name}={}", escaped(value));
        }
    }
    Some(address)
}

/// `name=value` and `name="value"`, between commas. The first of a name counts.
fn parameters(mut text: &str) -> HashMap<String, String> {
    let mut found = HashMap::new();
    while let Some((name, rest)) = text.split_once('=') {
        let value;
        (value, text) = match rest.trim_start().strip_prefix('"') {
            Some(quoted) => unquoted(quoted),
            None => rest.split_once(',').map_or((rest.into(), ""), |(it, rest)| (it.into(), rest)),
        };
        let name = name.trim_matches([',', ' ', '\t']).to_ascii_lowercase();
        found.entry(name).or_insert_with(|| value.trim().to_owned());
    }
    found
}

/// The value up to its closing quote, and what follows that. A `\` keeps the next character.
fn unquoted(text: &str) -> (String, &str) {
    let (mut value, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next().filter(|&next| next != '"') {
        value.extend(if next == '\\' { rest.next() } else { Some(next) });
    }
    (value, rest.as_str())
}

fn escaped(text: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn challenges_are_read_as_registries_write_them() {
        let right = "https://a.invalid/t?service=My%20Hub&scope=repository%3Ax%2Fy%3Apull";
        for header in [
            r#"Bearer realm="https://a.invalid/t",service="My Hub",scope="repository:x/y:pull,push""#,
            r#"bearer scope="a,b=c", Service = "My Hub", realm=https://a.invalid/t"#,
            r#"Bearer error="a \"b\"",realm="https://a.invalid/t",service="My\ Hub""#,
            r#"Basic realm="other", Bearer realm="https://a.invalid/t",service="My Hub""#,
        ] {
            assert_eq!(token_address(header, "x/y").as_deref(), Some(right), "{header}");
        }
        assert_eq!(token_address(r#"Basic realm="Registry""#, "x/y"), None);
    }
}
