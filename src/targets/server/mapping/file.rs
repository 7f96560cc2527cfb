//! The keys of a mapping.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use regex::Regex;
use serde::Deserialize;

use super::call::{Action, Call};
use super::selector::Pattern;
use super::template::{Missing, Text, Values};
use crate::http::{Url, parse_url};
use crate::targets::driver::hello::DeclaredLayout;
use crate::{Capability, OwnerParts, Sharing, secrets};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MappingFile {
    pub name: Option<String>,
    pub version: Option<String>,
    pub configuration: Option<String>,
    pub embedder: Option<String>,
    pub edition: Option<u32>,
    /// Of the stand-in embedder's vectors.
    pub dimensions: Option<usize>,
    pub layout: Option<DeclaredLayout>,
    pub sharing: Sharing,
    pub owner_parts: Vec<String>,
    pub optional_parts: Vec<String>,
    pub server: ServerTable,
    pub errors: Errors,

    pub open: Action,
    pub sign_in: Action,
    pub remove_context: Action,
    pub write: Action,
    pub update: Action,
    pub erase: Action,
    pub erase_all: Action,
    pub read: Action,
    pub search: Action,
    pub filter: Action,
    pub recent: Action,
    pub audit: Action,
    pub maintain: Action,
    pub recall: BTreeMap<String, Action>,

    /// `here`, and each variable that the file names.
    #[serde(skip)]
    pub constants: Values,
    /// The harness passes ids around as text, and the server gets them back in the type that it gave.
    #[serde(skip)]
    pub has_numeric_ids: AtomicBool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServerTable {
    pub command: Vec<Text>,
    pub env: BTreeMap<String, Text>,
    pub cwd: Option<Text>,
    pub url: Option<Text>,
    pub headers: BTreeMap<String, Text>,
    /// For each account, the variable that has its token.
    pub tokens: BTreeMap<String, String>,
    pub disposable: bool,
    /// Whether two processes may have one folder open.
    pub shared_folder: bool,
    /// Requests in a second.
    pub rate: Option<f64>,
    pub timeout: Option<f64>,
    /// The seconds until a change shows on every read path.
    pub settle: Option<f64>,
    pub largest_answer: Option<u64>,
}

/// What the server's words mean.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Errors {
    /// An answer that claims success, and is an error.
    pub disguised: Option<Pattern>,
    pub refusal: Option<Pattern>,
    pub transient: Option<Pattern>,
    pub other: Option<Pattern>,
}

impl MappingFile {
    /// `here` is the file's folder. An error does not quote the file, in case someone has typed a token into it.
    pub fn parse(text: &str, here: &Path) -> Result<Self, String> {
        let mut file: Self = toml::from_str(text).map_err(|error| {
            let line = |start: usize| text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
            let place = error.span().map(|span| format!("line {}: ", line(span.start)));
            let quoted_value = Regex::new(r#"(?s)string ".*""#).expect("it is valid");
            let problem = quoted_value.replace(error.message().trim_end(), "a string");
            format!("{}{problem}", place.unwrap_or_default())
        })?;
        file.constants = file.variables()?;
        file.constants.insert("here".into(), here.to_string_lossy().into());
        Ok(file)
    }

    /// Any of them may be a token, so all are hidden from now on.
    fn variables(&self) -> Result<Values, String> {
        let mut names: Vec<&str> = self.launch().chain(&self.server.url).flat_map(Text::names).collect();
        names.extend(self.server.headers.values().flat_map(Text::names));
        names.extend(self.calls().flat_map(Call::names));
        let named = names.into_iter().filter_map(|name| name.strip_prefix("env."));
        let named = named.map(|name| (name, name.to_owned()));
        // What stands in `tokens` may be the token itself, so a message names the account.
        let accounts = self.server.tokens.iter();
        let of_accounts = accounts.map(|(account, name)| (name.as_str(), format!("of the account {account:?}")));

        let mut values = Values::new();
        for (name, shown) in named.chain(of_accounts) {
            let value = env::var(name).unwrap_or_default();
            if value.trim().is_empty() {
                return Err(format!("the variable {shown} is not set, or is empty"));
            }
            secrets::learn_token(&value);
            values.insert(format!("env.{name}"), value.trim().into());
        }
        Ok(values)
    }

    /// All that the server's process is given.
    pub fn launch(&self) -> impl Iterator<Item = &Text> {
        let server = &self.server;
        server.command.iter().chain(server.env.values()).chain(&server.cwd)
    }

    pub fn launch_uses(&self, name: &str) -> bool {
        self.launch().flat_map(Text::names).any(|used| used == name)
    }

    /// Whether we start the server on a folder of ours. A command that is given none keeps its data elsewhere,
    /// and so counts as a server that we did not start.
    pub fn is_ours(&self) -> bool {
        self.launch_uses("dir")
    }

    /// The address, if the server is not reached through its standard streams.
    pub fn url(&self, values: &Values) -> Result<Option<Url>, String> {
        let parse = |url: &Text| {
            let text = url.fill(values);
            let text = text.map_err(|Missing(name)| format!("`url` cannot have `{{{name}}}`"))?;
            parse_url(&text).map_err(|failure| format!("in `url`, {failure}"))
        };
        self.server.url.as_ref().map(parse).transpose()
    }

    /// The operations that are mapped, each with the name of its table.
    pub fn actions(&self) -> impl Iterator<Item = (&str, &Action)> {
        let fixed = [
            ("open", &self.open),
            ("sign_in", &self.sign_in),
            ("remove_context", &self.remove_context),
            ("write", &self.write),
            ("update", &self.update),
            ("erase", &self.erase),
            ("erase_all", &self.erase_all),
            ("read", &self.read),
            ("search", &self.search),
            ("filter", &self.filter),
            ("recent", &self.recent),
            ("audit", &self.audit),
            ("maintain", &self.maintain),
        ];
        let further = self.recall.values().map(|action| ("recall", action));
        fixed.into_iter().chain(further).filter(|(_, it)| it.is_mapped())
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.actions().flat_map(|(_, action)| &action.0)
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        let has = |capability: &Capability| match capability {
            Capability::Expiry => self.write.uses("ttl"),
            Capability::Parallel => true,
            Capability::Shared => self.server.shared_folder,
            other => self.actions().any(|(name, _)| name == other.name()),
        };
        Capability::ALL.iter().copied().filter(has).collect()
    }

    pub fn parts(&self) -> OwnerParts {
        OwnerParts::new(&self.owner_parts).optional(&self.optional_parts)
    }
}
