//! Works out which server to judge, from a command, an address or a host's config.

use super::secrets::Secrets;
use super::variables::Variables;
use super::{config, kit_program};
use anyhow::{Context, Result, bail, ensure};
use grader::os;
use protocol::{Endpoint, Program, Server};
use serde_json::Value;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// What the command line says about the server.
#[derive(Default)]
pub struct Target {
    pub command: Vec<OsString>,
    pub url: Option<String>,
    pub headers: Vec<(String, String)>,
    pub config: Option<PathBuf>,
    pub name_in_config: Option<String>,
}

pub enum Connection {
    Program(Program),
    Address(Address),
}

pub struct Address {
    pub url: String,
    pub headers: Vec<(String, String)>,
}

impl Target {
    pub fn require_one_server(&self) -> Result<()> {
        ensure!(
            self.name_in_config.is_none() || self.config.is_some(),
            "--server needs --config FILE, to say which file lists that server"
        );
        let ways = [
            !self.command.is_empty(),
            self.url.is_some(),
            self.config.is_some(),
        ];
        ensure!(
            ways.into_iter().filter(|is_given| *is_given).count() == 1,
            "give either `-- COMMAND`, which starts the server, or --url URL, or --config FILE"
        );
        Ok(())
    }

    /// Returns the server, and what a report calls it. Whatever must not be shown goes in `secrets`.
    pub fn resolve(&self, secrets: &mut Secrets) -> Result<(Server, String)> {
        let from_config = self.config.as_ref().map(|path| {
            let name = self.name_in_config.as_deref();
            let (name, connection) = config::read(path, name, &self.headers, secrets)
                .with_context(|| format!("cannot use {}", path.display()))?;
            anyhow::Ok((connection, format!("{name} in {}", path.display())))
        });
        let mut variables = Variables {
            workspace: env::current_dir().unwrap_or_default(),
            inputs: Value::Null,
            secrets,
        };
        let (connection, title) = match (from_config.transpose()?, &self.url) {
            (Some(found), _) => found,
            (None, Some(url)) => {
                let address = Address {
                    url: variables.expand_for_request(url).context("in --url")?,
                    headers: Vec::new(),
                };
                (Connection::Address(address), without_credentials(url))
            }
            (None, None) => {
                let program = Program {
                    words: self.command.clone(),
                    ..Program::default()
                };
                let words: Vec<String> = self
                    .command
                    .iter()
                    .map(|word| word.to_string_lossy().into())
                    .collect();
                variables.secrets.add_command(&words);
                (Connection::Program(program), words.join(" "))
            }
        };
        let server = match connection {
            Connection::Program(_) if !self.headers.is_empty() => {
                bail!("--header goes with --url, or with a server that has a `url` in its config")
            }
            Connection::Program(program) => {
                variables.secrets.add_environment();
                Server::Command(located(program))
            }
            Connection::Address(address) => Server::Url(self.endpoint(address, &mut variables)?),
        };
        Ok((server, title))
    }

    fn endpoint(&self, address: Address, variables: &mut Variables) -> Result<Endpoint> {
        let Address { url, mut headers } = address;
        variables.secrets.add_credentials_in(&url);
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "begin the address with http:// or https://"
        );
        for (name, value) in &self.headers {
            let value = variables.expand_for_request(value);
            let value = value.with_context(|| format!("in the header {name}"))?;
            variables.secrets.add(&value);
            headers.push((name.clone(), value));
        }
        for (name, value) in &headers {
            ensure!(
                is_header_name(name),
                "the name of a header may have only letters, digits, `-`, `_` and `.`"
            );
            ensure!(
                !value.contains(char::is_control),
                "the value of {name} has a line break or another control character in it"
            );
            // Between double quotes, a shell replaces a variable that it lacks with nothing. Between
            // single quotes, it leaves `$TOKEN` as it is.
            ensure!(
                value.trim_end() != "Bearer" && !value.starts_with("Bearer $"),
                "{name} has no token after `Bearer`. To take one from the environment, write it with single quotes and braces: '{name}: Bearer ${{TOKEN}}'"
            );
        }
        Ok(Endpoint {
            url,
            headers,
            program: kit_program("http-request")?,
        })
    }
}

/// Splits the value of `--header`.
pub fn header(text: &str) -> Result<(String, String)> {
    let (name, value) = text
        .split_once(':')
        .filter(|(name, _)| is_header_name(name))
        .context("write a header as --header 'NAME: VALUE'")?;
    Ok((name.into(), value.trim().into()))
}

fn is_header_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    !name.is_empty() && name.bytes().all(is_allowed)
}

/// A query, or the part before an `@`, may hold a key.
fn without_credentials(url: &str) -> String {
    let start = url.split(['?', '#']).next().unwrap_or_default();
    match start.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest)),
        None => start.into(),
    }
}

/// Finds the program as it would be found from its own folder, with its own `PATH`.
fn located(mut program: Program) -> Program {
    let folder = program.folder.as_deref().unwrap_or(".".as_ref());
    let name = &mut program.words[0];
    let own_path = program.env.iter().rfind(|(variable, _)| variable == "PATH");
    if program.folder.is_some() && Path::new(name).components().count() > 1 {
        *name = folder.join(&*name).into();
    } else if let Some(found) =
        own_path.and_then(|(_, path)| os::find_program_on(&*name, path.as_ref()))
    {
        *name = found.into();
    }
    let python =
        os::find_program(&*name).and_then(|found| grader::pyenv::python_behind(&found, folder));
    if let Some(python) = python {
        *name = python.into();
    }
    program
}
