//! The `WWW-Authenticate` header, in which a server says what token it wants (RFC 9110, section 11,
//! and RFC 6750, section 3).

use super::RuleResult;
use super::headers::is_token_char;
use super::http::{BAD_TOKEN, Head};

/// One way to authenticate that a server offers, such as `Bearer scope="files:read"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Challenge {
    pub scheme: String,
    parameters: Vec<(String, String)>,
}

impl Challenge {
    /// Finds the Bearer challenge among all of a response's challenges.
    pub fn bearer(head: &Head) -> Option<Challenge> {
        let mut all = lines(head).filter_map(|line| parse(line).ok()).flatten();
        all.find(|challenge| challenge.scheme.eq_ignore_ascii_case("Bearer"))
    }

    /// Returns a parameter's value, without its quotes. The case of its name does not matter.
    pub fn get(&self, name: &str) -> Option<&str> {
        super::http::header(&self.parameters, name)
    }

    pub fn scopes(&self) -> Vec<&str> {
        let scope = self.get("scope").unwrap_or_default();
        scope.split_whitespace().collect()
    }
}

/// Returns the value of each `WWW-Authenticate` header.
pub fn lines(head: &Head) -> impl Iterator<Item = &str> {
    let all = head.headers.iter();
    all.filter(|(name, _)| name.eq_ignore_ascii_case("www-authenticate"))
        .map(|(_, value)| value.as_str())
}

/// Reads the challenges in one header. An error says what is wrong with it.
pub fn parse(text: &str) -> Result<Vec<Challenge>, String> {
    let mut challenges: Vec<Challenge> = Vec::new();
    // A comma may start a parameter or a challenge. Only a parameter's first word has `=` after it.
    for element in elements(text)? {
        let (word, rest) = split_token(element);
        let mut parameter = element;
        if !word.is_empty() && !rest.trim_start().starts_with('=') {
            challenges.push(Challenge {
                scheme: word.into(),
                parameters: Vec::new(),
            });
            parameter = rest.trim_start();
            if is_token68(parameter) {
                continue;
            }
        }
        let (name, value) = read_parameter(parameter)?;
        match challenges.last_mut() {
            None => return Err(format!("no scheme, such as Bearer, comes before `{name}`")),
            Some(last) if last.get(name).is_some() => return Err(format!("`{name}` comes twice")),
            Some(last) => last.parameters.push((name.into(), value)),
        }
    }
    Ok(challenges)
}

/// Splits a header at the commas that are outside quotes, and drops the empty elements.
fn elements(text: &str) -> Result<Vec<&str>, String> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_separator = |c: char| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = is_quoted,
            '"' => is_quoted = !is_quoted,
            _ => {}
        }
        c == ',' && !is_quoted
    };
    let all = text.split(is_separator).map(str::trim);
    let elements = all.filter(|element| !element.is_empty()).collect();
    match is_quoted {
        true => Err("a quote is never closed".into()),
        false => Ok(elements),
    }
}

fn split_token(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_token_char(c)).unwrap_or(text.len()))
}

/// Whether this is nothing, or the one word that some schemes have in place of parameters.
fn is_token68(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~+/".contains(c);
    text.trim_end_matches('=').chars().all(is_allowed)
}

fn read_parameter(text: &str) -> Result<(&str, String), String> {
    let (name, rest) = split_token(text);
    let value = rest.trim_start().strip_prefix('=');
    let Some(value) = value.filter(|_| !name.is_empty()).map(str::trim_start) else {
        return Err(format!("`{text}` is not of the form name=\"value\""));
    };
    let Some(quoted) = value.strip_prefix('"') else {
        return match !value.is_empty() && value.chars().all(is_token_char) {
            true => Ok((name, value.into())),
            false => Err(format!("the value of `{name}` needs double quotes")),
        };
    };
    let mut unquoted = String::new();
    let mut letters = quoted.chars();
    while let Some(letter) = letters.next().filter(|letter| *letter != '"') {
        unquoted.extend(match letter {
            '\\' => letters.next(),
            letter => Some(letter),
        });
    }
    match letters.as_str() {
        "" => Ok((name, unquoted)),
        _ => Err(format!("no comma follows the value of `{name}`")),
    }
}

/// Each `WWW-Authenticate` header can be read.
pub fn syntax(head: &Head) -> RuleResult {
    let fault = lines(head).find_map(|line| parse(line).err());
    RuleResult::of("challenge-syntax", fault)
}

/// Returns the Bearer challenge of a response that must have this status, or says what is wrong.
fn required_challenge(head: &Head, status: u16) -> Result<Challenge, String> {
    if head.status != status {
        return Err(format!("the status was {}", head.status));
    }
    Challenge::bearer(head).ok_or_else(|| match syntax(head).fault {
        Some(fault) => format!("in its WWW-Authenticate header, {fault}"),
        None => "it has no WWW-Authenticate header with the scheme Bearer".into(),
    })
}

/// A request with no token gets 401 and a Bearer challenge.
pub fn unauthorized(head: &Head) -> RuleResult {
    let fault = required_challenge(head, BAD_TOKEN.status).err();
    RuleResult::of("bearer-challenge", fault)
}

fn error_fault(challenge: &Challenge, wanted: &str) -> Option<String> {
    let has_it = challenge.get("error") == Some(wanted);
    (!has_it).then(|| format!("the challenge has no error=\"{wanted}\""))
}

/// A request with a token that is invalid or expired gets 401, and a challenge that says so.
pub fn invalid_token(head: &Head) -> RuleResult {
    let fault = match required_challenge(head, BAD_TOKEN.status) {
        Ok(challenge) => error_fault(&challenge, "invalid_token"),
        Err(fault) => Some(fault),
    };
    RuleResult::of("invalid-token", fault)
}

/// A token that lacks a scope gets 403, and a challenge that names the scope and the metadata.
pub fn insufficient_scope(head: &Head) -> RuleResult {
    let fault = match required_challenge(head, 403) {
        Ok(challenge) => error_fault(&challenge, "insufficient_scope").or_else(|| {
            let is_missing = |name: &&str| challenge.get(name).is_none_or(str::is_empty);
            let name = ["scope", "resource_metadata"]
                .into_iter()
                .find(is_missing)?;
            Some(format!("the challenge has no `{name}`"))
        }),
        Err(fault) => Some(fault),
    };
    RuleResult::of("scope-challenge", fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn head(lines: &[&str]) -> Head {
        let header = |line: &&str| ("WWW-Authenticate".to_string(), line.to_string());
        Head {
            status: 401,
            headers: lines.iter().map(header).collect(),
        }
    }

    #[test]
    fn every_lawful_spelling_is_read() {
        for lines in [
            &[r#"Bearer scope="read""#][..],
            &["bearer SCOPE=read"],
            &["Bearer   scope = \t\"read\" ,"],
            &[r#"Bearer realm="a, scope=\"no\" \\",,scope="r\ead""#],
            &[r#"Basic realm="x", scope=no, Bearer scope=read, DPoP algs="ES256""#],
            &["Negotiate a/b+c==, Basic, Bearer realm=\"\", scope=read"],
            &["Basic realm=x", "Bearer scope=read"],
        ] {
            let head = head(lines);
            assert_eq!(syntax(&head).fault, None, "{lines:?}");
            assert_eq!(Challenge::bearer(&head).unwrap().scopes(), ["read"]);
        }
        assert!(unauthorized(&head(&["Bearer"])).holds());
        assert!(!unauthorized(&head(&[r#"Basic realm="Bearer x""#])).holds());
    }

    #[test]
    fn a_malformed_challenge_is_refused_with_its_cause() {
        for (line, cause) in [
            ("Bearer a=https://x.example/y", "needs double quotes"),
            (r#"Bearer a="1" b="2""#, "no comma follows"),
            (r#"Bearer a="1"#, "never closed"),
            (r#"a="1""#, "no scheme"),
            ("Bearer a=1, A=2", "comes twice"),
            ("Bearer: a=1", "not of the form"),
        ] {
            assert!(parse(line).unwrap_err().contains(cause), "{line}");
        }
    }
}
