//! The syntax of URIs (RFC 3986) and of URI templates (RFC 6570), as far as a client depends on it.

pub fn has_scheme(uri: &str) -> bool {
    let is_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(is_scheme)
    })
}

fn must_be_escaped(c: char) -> bool {
    c == ' ' || c.is_control() || "<>\"".contains(c)
}

pub fn is_uri(uri: &str) -> bool {
    has_scheme(uri) && !uri.contains(must_be_escaped)
}

pub fn is_template(template: &str) -> bool {
    let is_literal = |text: &str| !text.contains('}') && !text.contains(must_be_escaped);
    let mut pieces = template.split('{');
    pieces.next().is_some_and(is_literal)
        && pieces.all(|piece| {
            piece
                .split_once('}')
                .is_some_and(|(expression, rest)| is_expression(expression) && is_literal(rest))
        })
}

/// What is between the braces, such as `?query,limit:3`.
fn is_expression(expression: &str) -> bool {
    let operators = ['+', '#', '.', '/', ';', '?', '&'];
    let variables = expression.strip_prefix(operators).unwrap_or(expression);
    variables.split(',').all(|variable| {
        let name = match variable.split_once(':') {
            Some((name, length)) if matches!(length.parse(), Ok(1..=9999_u16)) => name,
            _ => variable.strip_suffix('*').unwrap_or(variable),
        };
        // The RFC has no hyphen in a name, but the official TypeScript SDK expands one.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.%-".contains(c);
        !name.is_empty() && name.chars().all(is_plain)
    })
}

/// Undoes escapes such as `%20`.
pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).map(|hex| u8::from_str_radix(hex, 16)) {
            Some(Ok(byte)) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            _ => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_has_whole_expressions() {
        for template in [
            "odd://fixed",
            "odd://{n}",
            "file:///{+path}",
            "x://a{/list*}{?q,limit:3}{&more}{#part}",
            "x://{user-id}/{a.b}",
        ] {
            assert!(is_template(template), "{template}");
        }
        for template in [
            "odd://{n",
            "odd://n}",
            "odd://{}",
            "odd://{{n}}",
            "odd://{a b}",
            "odd://{a,}",
            "odd://{=a}",
            "odd://{path:path}",
            "odd://{n:0}",
            "odd://a b/{n}",
        ] {
            assert!(!is_template(template), "{template}");
        }
    }
}
