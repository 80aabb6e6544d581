//! Splits a solution's source into the worked version and the learner's starter.
//!
//! Lines between `// ANSWER` and `// STARTER` go only into the worked version. Lines between
//! `// STARTER` and `// END` go only into the starter, without their `// `. Other lines go into both.
//! In Python, `#` takes the place of `//`.
//!
//! ```text
//! // ANSWER
//! Ok(())
//! // STARTER
//! // todo!()
//! // END
//! ```

use anyhow::{Result, bail, ensure};

#[derive(Debug, Default, PartialEq)]
pub struct SolutionSource {
    pub worked: String,
    pub starter: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Shared,
    Answer,
    Starter,
}

impl SolutionSource {
    pub fn parse(source: &str) -> Result<SolutionSource> {
        SolutionSource::parse_with(source, "//")
    }

    /// `comment` is what a comment begins with in the source's language.
    pub fn parse_with(source: &str, comment: &str) -> Result<SolutionSource> {
        let mut split = SolutionSource::default();
        let mut region = Region::Shared;
        for (line, number) in source.lines().zip(1..) {
            match (region, line.trim().strip_prefix(comment)) {
                (Region::Shared, Some(" ANSWER")) => region = Region::Answer,
                (Region::Answer, Some(" STARTER")) => region = Region::Starter,
                (Region::Answer | Region::Starter, Some(" END")) => region = Region::Shared,
                (_, Some(marker @ (" ANSWER" | " STARTER" | " END"))) => {
                    bail!("line {number}: `{comment}{marker}` is out of order")
                }
                (Region::Shared, _) => {
                    split.worked += &format!("{line}\n");
                    split.starter += &format!("{line}\n");
                }
                (Region::Answer, _) => split.worked += &format!("{line}\n"),
                (Region::Starter, Some("")) => split.starter.push('\n'),
                (Region::Starter, text) => {
                    ensure!(
                        text.is_some_and(|text| text.starts_with(' ')),
                        "line {number}: a starter's lines begin with `{comment} `"
                    );
                    split.starter += &line.replacen(&format!("{comment} "), "", 1);
                    split.starter.push('\n');
                }
            }
        }
        ensure!(
            region == Region::Shared,
            "the last `{comment} ANSWER` has no `{comment} END`"
        );
        Ok(split)
    }
}

#[cfg(test)]
mod tests {
    use super::SolutionSource;

    #[test]
    fn one_source_gives_both_versions() {
        let split =
            SolutionSource::parse("a\n  // ANSWER\n  b\n  // STARTER\n  // // c\n  // END\nd")
                .unwrap();
        assert_eq!(split.worked, "a\n  b\nd\n");
        assert_eq!(split.starter, "a\n  // c\nd\n");
    }

    #[test]
    fn broken_markers_are_errors_so_that_no_answer_leaks() {
        for source in [
            "// ANSWER\nb",
            "b\n// END",
            "// ANSWER\n// STARTER\nb\n// END",
        ] {
            assert!(SolutionSource::parse(source).is_err(), "{source}");
        }
    }
}
