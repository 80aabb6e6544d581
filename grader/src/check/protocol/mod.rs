//! The command line of `check protocol`. The judging is done by the `protocol` crate.
//!
//! This file reads the options and builds the two helper programs when they are needed. `report`
//! turns the judgement into text or JSON, and hides the values of the user's headers. `page` writes
//! the same report as HTML, and `gate` decides the exit status.

mod call;
mod gate;
mod page;
mod report;

use crate::{init, terminal};
use anyhow::{Context, Result, anyhow, bail, ensure};
use gate::Gate;
use grader::compile::toolchain::with_notice;
use grader::{Kit, os};
use lexopt::prelude::*;
use mcp_lab::process::with_clean_up_on_interrupt;
use protocol::{Call, Endpoint, Options, Server};
use report::Report;
use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const USAGE: &str = "\
Usage: check protocol [OPTIONS] -- COMMAND [ARG...]
       check protocol [OPTIONS] --url URL [--header 'NAME: VALUE']...

Judges an MCP server by the specification, in each revision that the server speaks.
Give the command that starts the server, or the address of a server that is running.

  --call TOOL ARGS       call this tool once in each revision, and judge its results. No other listed tool is called
  --call-once TOOL ARGS  call this tool in the newest revision only. Use it for a call that must not be repeated
  --prompt NAME ARGS     get this prompt with these arguments, in place of made-up ones
  --header 'NAME: VALUE' send this header with each request to --url. Its value is never shown
  --strict               fail on a warning too
  --baseline FILE        accept the failures and warnings that this file lists
  --update-baseline      write that file, with what the server breaks now
  --json                 print the report as JSON
  --report FILE.html     also write the report as a page, with every rule and a diagram of each failure
  --timeout SECONDS      how long the server may take to give its first reply. The default is 20.
                         The other time limits grow in proportion

ARGS is any number of pairs such as `a=7 text=hi`, or a file such as `args.json`, or a JSON object in quotes.

The exit status is 0 if the server passes, and 1 if it breaks a MUST of the specification.
It is 2 if there is no verdict, because the server or one of the MUSTs could not be judged.
";

/// The options that go with a command, and that a user may put after it by mistake.
const OWN_OPTIONS: [&str; 9] = [
    "--call",
    "--call-once",
    "--prompt",
    "--strict",
    "--baseline",
    "--update-baseline",
    "--json",
    "--report",
    "--timeout",
];

#[derive(Default)]
pub struct Request {
    command: Vec<OsString>,
    url: Option<String>,
    headers: Vec<(String, String)>,
    calls: Vec<Call>,
    prompts: Vec<(String, Value)>,
    gate: Gate,
    json: bool,
    page: Option<PathBuf>,
    timeout: Option<u16>,
    help: bool,
}

/// Reads the arguments that follow `protocol`. No error message repeats an argument, because it
/// could be part of a secret header.
pub fn read(parser: &mut lexopt::Parser) -> Result<Request> {
    let mut request = Request::default();
    loop {
        if let Some(mut rest) = parser.try_raw_args()
            && rest.next_if(|word| word == "--").is_some()
        {
            request.command = rest.collect();
        }
        let Some(argument) = parser.next()? else {
            break;
        };
        let text = |parser: &mut lexopt::Parser| {
            anyhow::Ok(parser.value()?.to_string_lossy().into_owned())
        };
        match argument {
            Short('h') | Long("help") => request.help = true,
            Long("strict") => request.gate.is_strict = true,
            Long("baseline") => request.gate.baseline = Some(parser.value()?.into()),
            Long("update-baseline") => request.gate.updates_baseline = true,
            Long("json") => request.json = true,
            Long("url") => request.url = Some(text(parser)?),
            Long("header") => request.headers.push(header(&text(parser)?)?),
            Long("report") => request.page = Some(parser.value()?.into()),
            Long("timeout") => {
                let seconds = text(parser)?.parse().ok().filter(|seconds| *seconds > 0);
                request.timeout =
                    Some(seconds.context("--timeout takes a whole number of seconds")?);
            }
            Long(option @ ("call" | "call-once")) => {
                let is_once = option == "call-once";
                let option = option.to_string();
                let (tool, arguments) = call::read(parser, &option)?;
                request.calls.push(Call {
                    tool,
                    arguments,
                    is_once,
                    ..Call::default()
                });
            }
            Long("prompt") => request.prompts.push(call::read(parser, "prompt")?),
            // Cargo takes the first `--` for its own.
            Value(program) if request.url.is_none() && request.headers.is_empty() => {
                request.command = [program].into_iter().chain(parser.raw_args()?).collect();
            }
            Value(_) => bail!(
                "there is a word too many. A header goes in quotes, as in --header 'NAME: VALUE'"
            ),
            _ => return Err(argument.unexpected().into()),
        }
    }
    ensure!(
        request.help || request.url.is_some() == request.command.is_empty(),
        "give either `-- COMMAND`, which starts the server, or --url URL"
    );
    ensure!(
        request.headers.is_empty() || request.url.is_some(),
        "--header goes with --url"
    );
    let is_web = |url: &String| url.starts_with("http://") || url.starts_with("https://");
    ensure!(
        request.url.iter().all(is_web),
        "begin the address with http:// or https://"
    );
    Ok(request)
}

fn header(text: &str) -> Result<(String, String)> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let (name, value) = text
        .split_once(':')
        .filter(|(name, _)| is_name(name))
        .context("write a header as --header 'NAME: VALUE'")?;
    let value = value.trim();
    ensure!(
        !value.contains(char::is_control),
        "the value of {name} has a line break or another control character in it"
    );
    Ok((name.into(), value.into()))
}

pub fn run(request: Request) -> Result<bool> {
    if request.help {
        let usage = USAGE.replace(" check ", &format!(" {} ", terminal::own_name()));
        return terminal::print(&usage).map(|()| true);
    }
    let is_ours = |word: &&OsString| OWN_OPTIONS.iter().any(|option| *word == option);
    if let Some(option) = request.command.iter().find(is_ours) {
        eprintln!(
            "note: {} comes after the command, so it is passed to your server. \
             If it is meant for `{}`, put it before `--`.",
            option.display(),
            terminal::own_name()
        );
    }
    let baseline = request.gate.read_baseline()?;
    let secrets = report::Secrets::of(&request.headers);
    let (server, target) = match request.url {
        Some(url) => {
            // A query, or the part before an `@`, may hold a key.
            let (scheme, rest) = url
                .split(['?', '#'])
                .next()
                .and_then(|start| start.split_once("://"))
                .unwrap_or_default();
            let target = format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest));
            let program = kit_program("http-request")?;
            (
                Server::Url(Endpoint {
                    url,
                    headers: request.headers,
                    program,
                }),
                target,
            )
        }
        None => {
            let target = request.command.join(" ".as_ref()).to_string_lossy().into();
            let mut command = request.command;
            let python = os::find_program(&command[0])
                .and_then(|program| grader::pyenv::python_behind(&program, ".".as_ref()));
            if let Some(python) = python {
                command[0] = python.into();
            }
            let program = protocol::Program {
                words: command,
                ..Default::default()
            };
            (Server::Command(program), target)
        }
    };
    let options = Options {
        server,
        calls: request.calls,
        prompts: request.prompts,
        revision: None,
        may_contact_authorization_server: false,
        timeout: Duration::from_secs(request.timeout.unwrap_or(20).into()),
        schema_check: &|| kit_program("schema-check").map_err(|error| format!("{error:#}")),
    };
    os::adopt_orphans();
    let judgement = with_clean_up_on_interrupt(os::end_children, || {
        let judgement = protocol::judge(&options);
        os::end_children();
        judgement
    })?;
    let report = Report::new(
        judgement.map_err(|why| anyhow!(secrets.hide(&why)))?,
        &target,
        &secrets,
    );
    terminal::print_verbatim(&if request.json {
        report.json()?
    } else {
        report.text()
    })?;
    if let Some(path) = request.page {
        page::write(&report, &path)?;
    }
    request.gate.passes(&report, &baseline)
}

/// Finds or builds `http-request` or `schema-check`. They are separate programs so that `check` itself
/// compiles quickly.
fn kit_program(name: &str) -> Result<PathBuf> {
    if let Some(installation) = grader::standalone::installation() {
        return installation.program(name);
    }
    let (kit, _turn) = match init::carried() {
        Some(package) => {
            let cache = grader::cache_folder()?;
            std::fs::create_dir_all(&cache)?;
            let turn = std::fs::File::create(cache.join("kit.lock"))?;
            turn.lock()?;
            grader::package::install(&package.for_students(), &cache.join("kit"))?;
            (cache.join("kit"), Some(turn))
        }
        None => (Kit::built_from().into(), None),
    };
    let notice = format!("Building {name}. This takes a minute or two, once.");
    Ok(with_notice(notice, || mcp_lab::cargo::program(&kit, name))?)
}
