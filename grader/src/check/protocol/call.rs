//! Reads the name and the arguments that follow `--call`, `--call-once` or `--prompt`.
//!
//! Shells disagree about quotes, and Windows PowerShell drops those inside a word. So the arguments
//! can also be given as pairs or in a file, which need no quotes.

use anyhow::{Context, Result, ensure};
use grader::text::decode;
use serde_json::{Map, Value};
use std::ffi::OsStr;

/// `option` is the option's name, without its dashes.
pub fn read(parser: &mut lexopt::Parser, option: &str) -> Result<(String, Value)> {
    let name = parser.value()?.to_string_lossy().into_owned();
    let mut words = parser.raw_args()?;
    let mut pairs = Map::new();
    while let Some((key, text)) = words.peek().and_then(pair) {
        words.next();
        // A prompt's arguments are always text.
        let json = text.parse().ok().filter(|_| option != "prompt");
        let earlier = pairs.insert(key, json.unwrap_or(Value::String(text)));
        ensure!(
            earlier.is_none(),
            "--{option} {name} is given one of its arguments twice"
        );
    }
    let is_whole = |word: &OsStr| pairs.is_empty() && !word.to_string_lossy().starts_with('-');
    let Some(word) = words.next_if(is_whole) else {
        return Ok((name, pairs.into()));
    };
    let word = word.to_string_lossy();
    let arguments = if word.to_lowercase().ends_with(".json") {
        from_file(&word).with_context(|| format!("cannot take the arguments from {word}"))?
    } else {
        serde_json::from_str(&word).ok().with_context(|| {
            format!(
                "--{option} takes a name and a JSON object in quotes, as in --{option} {name} '{{\"text\": \"hi\"}}'. \
                 PowerShell may drop those quotes, so there write --{option} {name} text=hi"
            )
        })?
    };
    Ok((name, Value::Object(arguments)))
}

/// Splits a word of the form `NAME=VALUE`.
fn pair(word: &OsStr) -> Option<(String, String)> {
    let (key, text) = word.to_str()?.split_once('=')?;
    let is_name = !key.is_empty() && !key.starts_with('-') && !key.contains(['{', '/', '\\']);
    is_name.then(|| (key.into(), text.into()))
}

fn from_file(path: &str) -> Result<Map<String, Value>> {
    let text = decode(&std::fs::read(path)?)?;
    serde_json::from_str(&text).context("it must hold one JSON object")
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// The arguments that are read from these words, and the words that are left.
    fn parse(option: &str, words: &[&str]) -> Result<(Value, usize)> {
        let mut parser = lexopt::Parser::from_args(["tool"].iter().chain(words));
        let (_, arguments) = read(&mut parser, option)?;
        Ok((arguments, parser.raw_args()?.count()))
    }

    #[test]
    fn pairs_end_at_the_next_option_or_at_the_command() {
        let wanted = json!({"a": 7, "on": true, "zip": "01234", "sum": "x=y", "none": ""});
        for next in ["--timeout=5", "--", "python", "./a=b/server"] {
            let words = ["a=7", "on=true", "zip=01234", "sum=x=y", "none=", next];
            assert_eq!(parse("call", &words).unwrap(), (wanted.clone(), 1));
        }
        assert_eq!(parse("call", &["--", "x"]).unwrap(), (json!({}), 2));
        assert_eq!(parse("prompt", &["n=7"]).unwrap().0, json!({"n": "7"}));
    }

    #[test]
    fn a_file_is_read_as_powershell_writes_it() {
        let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
        let units = "\u{feff}{\"text\": \"é=1\"}\r\n".encode_utf16();
        let bytes: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
        std::fs::write(&file, bytes).unwrap();
        for word in [file.path().to_str().unwrap(), r#"{"text": "é=1"}"#] {
            assert_eq!(parse("call", &[word]).unwrap().0, json!({"text": "é=1"}));
        }
    }

    #[test]
    fn a_mistake_is_explained() {
        for (words, advice) in [
            (&["{text: hi}"][..], "--call tool text=hi"),
            (&["a=1", "a=2"], "twice"),
            (&["missing.json"], "from missing.json"),
        ] {
            let error = parse("call", words).unwrap_err().to_string();
            assert!(error.contains(advice), "{error}");
        }
    }
}
