//! Finds the error and the learner's line in what Python or Node printed as a program stopped.
//!
//! The program controls that text. So it is read only for a check that has failed already, and it
//! decides only which kind of failure is reported.

use super::Language;
use crate::report::{Place, Status};
use crate::source::Folder;
use crate::text::one_line;
use mcp_lab::driver::is_placeholder;
use percent_encoding::percent_decode_str;

/// The rule of a check that failed because the program imports something that is not there.
pub const MISSING_IMPORT: &str = "missing-import";
/// The rule of a check that failed because the interpreter could not load the program.
pub const COMPILES: &str = "compiles";

pub(crate) struct Diagnosis {
    /// `NotWritten`, `DoesNotCompile` or `Crashed`.
    pub status: Status,
    /// The rule that replaces the driver's, if the program could not be loaded.
    pub rule: Option<&'static str>,
    pub message: String,
    pub place: Option<Place>,
}

/// An uncaught error, in either language.
struct Uncaught<'a> {
    /// Such as `KeyError`.
    name: &'a str,
    /// The rest of its line.
    text: &'a str,
    /// The file and line of each call, from the innermost outwards.
    frames: Vec<(&'a str, usize)>,
    /// Whether the first frame is text that could not be parsed, and not a call.
    is_syntax: bool,
}

/// `folder_name` is the last part of the path of the folder that the program ran in.
pub(super) fn diagnose(stderr: &str, folder: &Folder, folder_name: &str) -> Option<Diagnosis> {
    let language = folder.start.language()?;
    let lines: Vec<&str> = stderr.lines().collect();
    let error = match language {
        Language::Python => python_error(&lines)?,
        _ => node_error(&lines)?,
    };
    let sources = Sources {
        folder,
        folder_name,
    };
    let mut places = error.frames.iter().map(|frame| sources.place(*frame));
    let is_syntax = error.is_syntax && places.clone().next().flatten().is_some();
    let mut place = places.find_map(|place| place);
    let missing = missing_module(&error);
    if let (Some(module), None) = (missing, &place) {
        place = sources.import_of(module, error.text);
    }

    let at = place
        .as_ref()
        .map_or(String::new(), |at| format!(" ({at})"));
    let said = one_line(
        format!("{}: {}", error.name, error.text).trim_end_matches([':', ' ']),
        200,
    );
    let (status, rule, message) = if let Some(module) = missing {
        let message = missing_import(module, &at, language, folder);
        (Status::DoesNotCompile, Some(MISSING_IMPORT), message)
    } else if is_syntax || error.name == "ImportError" {
        let message = format!("{said}{at}{}", syntax_advice(error.text));
        (Status::DoesNotCompile, Some(COMPILES), message)
    } else if is_placeholder(&said) && place.is_some() {
        (Status::NotWritten, None, format!("not written yet{at}"))
    } else {
        (Status::Crashed, None, format!("{said}{at}"))
    };
    Some(Diagnosis {
        status,
        rule,
        message,
        place,
    })
}

/// Python prints a line `File "PATH", line N` for each call, outermost first, and then the error.
fn python_error<'a>(lines: &[&'a str]) -> Option<Uncaught<'a>> {
    // The tracebacks in a group of exceptions, as asyncio raises, have a margin of bars.
    let lines: Vec<&str> = lines.iter().map(|line| without_margin(line)).collect();
    let frame = |line: &'a str| {
        let (path, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
        Some((path, rest.split(',').next()?.parse().ok()?))
    };
    let Some(last) = lines.iter().rposition(|line| frame(line).is_some()) else {
        return python_encoding_error(lines.last()?);
    };
    let said = lines[last..].iter().find(|line| !line.starts_with(' '))?;
    let (name, text) = said.split_once(": ").unwrap_or((said, ""));
    let traceback = lines[..=last].iter().rev();
    let frames = traceback.take_while(|line| line.starts_with(' '));
    Some(Uncaught {
        name,
        text,
        frames: frames.filter_map(|line| frame(line)).collect(),
        is_syntax: ["SyntaxError", "IndentationError", "TabError"].contains(&name),
    })
}

fn without_margin(line: &str) -> &str {
    line.trim_start().strip_prefix("| ").unwrap_or(line)
}

/// A main file that is not UTF-8 gets an error with no traceback.
fn python_encoding_error(line: &str) -> Option<Uncaught<'_>> {
    let rest = line.strip_prefix("SyntaxError: Non-UTF-8 code")?;
    let (path, rest) = rest.split_once(" in file ")?.1.rsplit_once(" on line ")?;
    Some(Uncaught {
        name: "SyntaxError",
        text: "the file must be saved as UTF-8",
        frames: vec![(path, rest.split(',').next()?.parse().ok()?)],
        is_syntax: true,
    })
}

/// Node prints `PATH:LINE` and that line of code, then the error, and then a line `at ...` for each
/// call, innermost first.
fn node_error<'a>(lines: &[&'a str]) -> Option<Uncaught<'a>> {
    let is_call = |line: &&str| line.starts_with("    at ");
    let error = |line: &'a str| {
        let (name, text) = line.split_once(": ").unwrap_or((line, ""));
        let name = name.split(" [").next()?;
        (name.ends_with("Error") && !name.contains(' ')).then_some((name, text))
    };
    let last_call = lines.iter().rposition(is_call)?;
    let index = lines[..last_call]
        .iter()
        .rposition(|line| error(line).is_some())?;
    let (name, text) = error(lines[index])?;
    let calls = lines[index..=last_call].iter().copied().filter(is_call);
    let calls: Vec<&str> = calls.map(|line| &line["    at ".len()..]).collect();
    let with_line = |place: &'a str| {
        let (path, line) = place.rsplit_once(':')?;
        Some((path, line.parse().ok()?))
    };
    let call = |call: &&'a str| {
        let place = call.split_once(" (").map_or(*call, |(_, place)| place);
        with_line(place.rsplit_once(':')?.0)
    };
    // `JSON.parse` throws a `SyntaxError` too, but one in the source is thrown by Node's own code.
    let is_syntax = name == "SyntaxError" && calls.first()?.contains("node:internal");
    let mut headings = lines[..index]
        .iter()
        .rev()
        .filter(|line| line.contains(['/', '\\']));
    let heading = headings
        .find_map(|line| with_line(line))
        .filter(|_| is_syntax);
    Some(Uncaught {
        name,
        text,
        frames: heading
            .into_iter()
            .chain(calls.iter().filter_map(call))
            .collect(),
        is_syntax,
    })
}

/// The module or package that could not be found, if that is the error.
fn missing_module<'a>(error: &Uncaught<'a>) -> Option<&'a str> {
    let starts = [
        "No module named '",
        "Cannot find package '",
        "Cannot find module '",
    ];
    match starts
        .iter()
        .find_map(|start| error.text.strip_prefix(start))
    {
        Some(rest) => rest.split('\'').next(),
        None => error.text.strip_prefix("No such built-in module: "),
    }
}

/// For an import of a file, Node names a whole path. This is its last part.
fn imported_file(module: &str) -> Option<&str> {
    let is_path = module.starts_with(['.', '/']) || module.contains('\\');
    module.rsplit(['/', '\\']).next().filter(|_| is_path)
}

fn missing_import(module: &str, at: &str, language: Language, folder: &Folder) -> String {
    if let Some(file) = imported_file(module) {
        let file = one_line(file, 100);
        return format!(
            "it imports the file `{file}`, which is not there{at}. Node needs a file's whole name, as in \"./tools.ts\""
        );
    }
    if let Some((package, _)) = module.split_once('.')
        && folder.file(&format!("{package}.py")).is_some()
    {
        let package = one_line(package, 100);
        return format!(
            "your own {package}.py hides the package `{package}`{at}. Rename that file"
        );
    }
    let advice = match language {
        _ if folder.place.is_none() => {
            "A class has only the packages that its teacher has prepared"
        }
        Language::Python => {
            "Check its spelling, or install its package in a `.venv` in the program's folder"
        }
        _ => "Check its spelling, or add its package with `npm install` in the program's folder",
    };
    let module = one_line(module, 100);
    format!("it imports `{module}`, which is not installed{at}. {advice}")
}

fn syntax_advice(text: &str) -> &'static str {
    if text.contains("strip-only mode") {
        ". Node only removes types, so write this as JavaScript would"
    } else if text.contains("outside a module") {
        ". Put \"type\": \"module\" in the package.json of the program's folder"
    } else if text.contains("does not provide an export") {
        ". If that is a type, write `import type`"
    } else {
        ""
    }
}

/// The learner's files, among all those that a traceback names.
struct Sources<'a> {
    folder: &'a Folder,
    folder_name: &'a str,
}

impl Sources<'_> {
    /// The name and the text of the learner's file at a path or a `file:` URL.
    fn file(&self, reported: &str) -> Option<(String, String)> {
        let reported = match reported.split_once("file://") {
            Some((_, path)) => percent_decode_str(path).decode_utf8_lossy(),
            None => reported.into(),
        };
        let reported = reported.replace('\\', "/").replace("/./", "/");
        if reported.contains("/node_modules/") || reported.contains("/site-packages/") {
            return None;
        }
        self.folder.files.iter().find_map(|(path, bytes)| {
            let name = path.to_string_lossy().replace('\\', "/");
            let is_it = reported.ends_with(&format!("/{}/{name}", self.folder_name));
            is_it.then(|| (name, String::from_utf8_lossy(bytes).into_owned()))
        })
    }

    fn place(&self, (reported, line): (&str, usize)) -> Option<Place> {
        let (name, text) = self.file(reported)?;
        let code = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        Some(Place {
            source: one_line(&name, 100),
            line,
            code: one_line(code.trim(), 200),
        })
    }

    /// Node gives no line for an `import` that fails, so this looks for the module's name.
    fn import_of(&self, module: &str, error: &str) -> Option<Place> {
        let importer = error.rsplit_once(" imported from ")?.1;
        let (_, text) = self.file(importer)?;
        let is_named = |quoted: &str| match imported_file(module) {
            Some(file) => quoted.ends_with(&format!("/{file}")),
            None => quoted == module || quoted.starts_with(&format!("{module}/")),
        };
        let mut lines = text.lines();
        let index = lines.position(|line| line.split(['"', '\'']).skip(1).any(is_named))?;
        self.place((importer, index + 1))
    }
}
