//! The command line of `check protocol`. The judging is done by the `protocol` crate.
//!
//! This file reads the options and builds the two helper programs when they are needed. `target`
//! finds the server, with `config` and `variables`, and collects the `secrets`. `report` turns the
//! judgement and the calls of `expect` into verdicts, and `gate` decides the exit status, with the
//! `baseline`. The report is printed as text or JSON, and `page` and `junit` write it as a file.

mod baseline;
mod call;
mod config;
mod expect;
mod gate;
mod junit;
mod output;
mod page;
mod report;
mod secrets;
mod target;
mod variables;

use crate::{init, terminal};
use anyhow::{Context, Result, anyhow, bail, ensure};
use gate::Gate;
use grader::compile::toolchain::with_notice;
use grader::{Kit, os};
use lexopt::prelude::*;
use mcp_lab::process::with_clean_up_on_interrupt;
use protocol::wire::request::{LEGACY, MODERN};
use protocol::{Call, Options};
use report::Report;
use secrets::Secrets;
use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use target::Target;

const USAGE: &str = "\
Usage: check protocol [OPTIONS] -- COMMAND [ARG...]
       check protocol [OPTIONS] --url URL
       check protocol [OPTIONS] --config FILE [--server NAME]

Judges an MCP server by the specification, in each revision that the server speaks.
Give the command that starts the server, the address of one that is running, or a host's mcp.json.

Reaching the server:
  --config FILE          take the server from this file, which has `mcpServers` or `servers`
  --server NAME          say which of that file's servers, if it has several
  --header 'NAME: VALUE' send this header with each HTTP request. Its value is never shown.
                         To take a token from the environment, write 'Authorization: Bearer ${TOKEN}'
  --timeout SECONDS      how long the server may take to give its first reply. The default is 20.
                         The other time limits grow in proportion

What to judge:
  --call TOOL ARGS       call this tool once in each revision, and judge its results. No other listed tool is called
  --call-once TOOL ARGS  call this tool in the newest revision only. Use it for a call that must not be repeated
  --prompt NAME ARGS     get this prompt with these arguments, in place of made-up ones
  --expect FILE          make the calls in this file, answer their questions, and compare the replies with it
  --revision DATE        judge only this revision, such as 2026-07-28
  --contact-auth-server  also fetch and judge the metadata of the authorization server that the server names

What passes:
  --strict               fail on a warning too
  --baseline FILE        accept the failures and warnings that this file lists, and fail if one has been mended
  --update-baseline      write that file, with what the server breaks now

Reports:
  --json                 print the report as JSON
  --report FILE.html     also write the report as a page, with every rule and a diagram of each failure
  --junit FILE.xml       also write the report as JUnit XML, for a CI service

ARGS is any number of pairs such as `a=7 text=hi`, or a file such as `args.json`, or a JSON object in quotes.

The exit status is 0 if the server passes. It is 1 if the server breaks a MUST of the specification,
or fails one of the options above. It is 2 if there is no verdict, because something could not be judged.
docs/protocol.md says more, and docs/protocol-ci.md has the files' formats and a CI job.
";

/// The options that go with a command, and that a user may put after it by mistake.
const OWN_OPTIONS: [&str; 12] = [
    "--call",
    "--call-once",
    "--prompt",
    "--expect",
    "--revision",
    "--strict",
    "--baseline",
    "--update-baseline",
    "--json",
    "--report",
    "--junit",
    "--timeout",
];

#[derive(Default)]
pub struct Request {
    target: Target,
    calls: Vec<Call>,
    prompts: Vec<(String, Value)>,
    expect: Vec<PathBuf>,
    revision: Option<String>,
    may_contact_authorization_server: bool,
    gate: Gate,
    json: bool,
    page: Option<PathBuf>,
    junit: Option<PathBuf>,
    timeout: Option<u16>,
    help: bool,
}

/// Reads the arguments that follow `protocol`. No error message repeats an argument, because it
/// could be part of a secret header.
pub fn read(parser: &mut lexopt::Parser) -> Result<Request> {
    let mut request = Request::default();
    let target = &mut request.target;
    loop {
        if let Some(mut rest) = parser.try_raw_args()
            && rest.next_if(|word| word == "--").is_some()
        {
            target.command = rest.collect();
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
            Long("baseline") => set_once(
                &mut request.gate.baseline,
                "baseline",
                parser.value()?.into(),
            )?,
            Long("update-baseline") => request.gate.updates_baseline = true,
            Long("json") => request.json = true,
            Long("url") => target.url = Some(text(parser)?),
            Long("header") => target.headers.push(target::header(&text(parser)?)?),
            Long("config") => set_once(&mut target.config, "config", parser.value()?.into())?,
            Long("server") => set_once(&mut target.name_in_config, "server", text(parser)?)?,
            Long("revision") => set_once(&mut request.revision, "revision", text(parser)?)?,
            Long("contact-auth-server") => request.may_contact_authorization_server = true,
            Long("expect") => request.expect.push(parser.value()?.into()),
            Long("report") => request.page = Some(parser.value()?.into()),
            Long("junit") => request.junit = Some(parser.value()?.into()),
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
            Value(_)
                if target.config.is_some()
                    && target.name_in_config.is_none()
                    && target.headers.is_empty() =>
            {
                bail!("there is a word too many. The name of a server goes after --server")
            }
            // Cargo takes the first `--` for its own.
            Value(program) if target.url.is_none() && target.headers.is_empty() => {
                target.command = [program].into_iter().chain(parser.raw_args()?).collect();
            }
            Value(_) => bail!(
                "there is a word too many. A header goes in quotes, as in --header 'NAME: VALUE'"
            ),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if !request.help {
        request.target.require_one_server()?;
    }
    Ok(request)
}

/// If the second value replaced the first, a user could believe that both had been judged.
fn set_once<T>(setting: &mut Option<T>, option: &str, value: T) -> Result<()> {
    ensure!(
        setting.replace(value).is_none(),
        "give --{option} only once. For another, run the command again"
    );
    Ok(())
}

fn revision_named(name: &str) -> Result<&'static str> {
    let revisions: Vec<&str> = [MODERN].into_iter().chain(LEGACY).collect();
    let found = revisions.iter().copied().find(|revision| *revision == name);
    found.with_context(|| {
        format!(
            "there is no revision `{name}`. Give one of {}",
            revisions.join(", ")
        )
    })
}

pub fn run(request: Request) -> Result<bool> {
    if request.help {
        let usage = USAGE.replace(" check ", &format!(" {} ", terminal::own_name()));
        return terminal::print(&usage).map(|()| true);
    }
    let is_ours = |word: &&OsString| OWN_OPTIONS.iter().any(|option| *word == option);
    if let Some(option) = request.target.command.iter().find(is_ours) {
        eprintln!(
            "note: {} comes after the command, so it is passed to your server. \
             If it is meant for `{}`, put it before `--`.",
            option.display(),
            terminal::own_name()
        );
    }
    if let Some(path) = &request.junit {
        junit::FORMAT.require_replaceable(path)?;
    }
    let began = Instant::now();
    let mut secrets = Secrets::default();
    let report = judge(&request, &mut secrets).and_then(|report| show(&request, report));
    let report = report.map_err(|error| secrets.without(&format!("{error:#}")));
    if let Some(path) = &request.junit {
        let xml = match &report {
            Ok(report) => junit::of_report(report, began.elapsed()),
            Err(why) => junit::of_error(why.clone(), began.elapsed()),
        };
        junit::FORMAT.write(path, &xml)?;
    }
    let report = report.map_err(|why| anyhow!(why))?;
    ensure!(!report.has_no_verdict(), "{}", report.unjudged.join("\n"));
    Ok(!report.fails())
}

/// Every file is read before the server is started, so that a mistake in one costs no call.
fn judge(request: &Request, secrets: &mut Secrets) -> Result<Report> {
    if let Some(path) = &request.page {
        page::FORMAT.require_replaceable(path)?;
    }
    let revision = request
        .revision
        .as_deref()
        .map(revision_named)
        .transpose()?;
    let baseline = request.gate.read_baseline()?;
    let mut expectations = Vec::new();
    for path in &request.expect {
        let calls = expect::read(path);
        expectations.extend(
            calls.with_context(|| format!("cannot take the calls from {}", path.display()))?,
        );
    }
    let (server, title) = request.target.resolve(secrets)?;
    let expected_calls = expectations.iter().map(|expected| &expected.call);
    let options = Options {
        server,
        calls: expected_calls.chain(&request.calls).cloned().collect(),
        prompts: request.prompts.clone(),
        revision,
        may_contact_authorization_server: request.may_contact_authorization_server,
        timeout: Duration::from_secs(request.timeout.unwrap_or(20).into()),
        schema_check: &|| kit_program("schema-check").map_err(|error| format!("{error:#}")),
    };
    os::adopt_orphans();
    let judgement = with_clean_up_on_interrupt(os::end_children, || {
        let judgement = protocol::judge(&options);
        os::end_children();
        judgement
    })?;
    let judgement = judgement.map_err(|why| anyhow!(secrets.hide(&why)))?;
    let mut report = Report::new(judgement, &expectations, &title, revision, secrets);
    request.gate.decide(&mut report, baseline)?;
    Ok(report)
}

fn show(request: &Request, report: Report) -> Result<Report> {
    terminal::print_verbatim(&if request.json {
        report.json()?
    } else {
        report.text()
    })?;
    request.gate.explain(&report);
    if let Some(path) = &request.page {
        page::FORMAT.write(path, &page::of_report(&report))?;
    }
    Ok(report)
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
