//! Source with its answers marked, which gives both the worked version and the starter.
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
        let mut marked = SolutionSource::default();
        let mut region = Region::Shared;
        for (line, number) in source.lines().zip(1..) {
            match (region, line.trim()) {
                (Region::Shared, "// ANSWER") => region = Region::Answer,
                (Region::Answer, "// STARTER") => region = Region::Starter,
                (Region::Answer | Region::Starter, "// END") => region = Region::Shared,
                (_, marker @ ("// ANSWER" | "// STARTER" | "// END")) => {
                    bail!("line {number}: `{marker}` is out of order")
                }
                (Region::Shared, _) => {
                    marked.worked += &format!("{line}\n");
                    marked.starter += &format!("{line}\n");
                }
                (Region::Answer, _) => marked.worked += &format!("{line}\n"),
                (Region::Starter, "//") => marked.starter.push('\n'),
                (Region::Starter, text) => {
                    ensure!(
                        text.starts_with("// "),
                        "line {number}: a starter's lines begin with `// `"
                    );
                    marked.starter += &format!("{}\n", line.replacen("// ", "", 1));
                }
            }
        }
        ensure!(
            region == Region::Shared,
            "the last `// ANSWER` has no `// END`"
        );
        Ok(marked)
    }
}

#[cfg(test)]
mod tests {
    use super::SolutionSource;

    #[test]
    fn one_source_gives_both_versions() {
        let marked =
            SolutionSource::parse("a\n  // ANSWER\n  b\n  // STARTER\n  // // c\n  // END\nd")
                .unwrap();
        assert_eq!(marked.worked, "a\n  b\nd\n");
        assert_eq!(marked.starter, "a\n  // c\nd\n");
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
