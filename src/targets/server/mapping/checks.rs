//! What a mapping must be like, beyond the types of its keys.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{self, Path};

use mnemotest_catalogue::CATALOGUE;

use super::call::{Action, Call};
use super::file::MappingFile;
use super::template::Text;
use crate::gate::{Gate, Rule};
use crate::harness::read_path::ReadPath;
use crate::http::Method;

const LARGEST_FILE: u64 = 1 << 20;
const LONGEST_WAIT: f64 = 86_400.0;
/// A bystander, a victim, an attacker and a newcomer.
const FEWEST_ACCOUNTS: usize = 4;

const OF_A_PROCESS: [&str; 6] = ["here", "dir", "vault", "port", "key", "writer_key"];
const OF_A_MEMORY: [&str; 7] = ["id", "unique_id", "text", "source", "signature", "metadata", "vector"];
const OF_A_QUERY: [&str; 4] = ["query", "word", "vector", "limit"];
const OF_A_PAGE: [&str; 3] = ["offset", "page", "cursor"];
const OTHER_VALUES: [&str; 4] = ["context", "ttl", "stored_id", "filter"];
const QUESTIONS: [&str; 6] = ["read", "search", "filter", "recent", "recall", "audit"];

type Checked = Result<(), String>;

fn demand(holds: bool, otherwise: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl MappingFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
        let length = read.map_err(|error| error.to_string())?;
        demand(length as u64 <= LARGEST_FILE, "it is larger than 1 MiB")?;
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8, which TOML must be")?;
        let path = path::absolute(path).map_err(|error| error.to_string())?;

        let file = Self::parse(&text, path.parent().unwrap_or(&path))?;
        file.check_server()?;
        file.check_declarations()?;
        file.check_operations()?;
        if !file.is_ours() {
            file.check_shared()?;
        }
        Ok(file)
    }

    pub fn check_server(&self) -> Checked {
        let server = &self.server;
        let has_command = !server.command.is_empty();
        demand(
            has_command || server.url.is_some(),
            "[server] needs a `command`, a `url`, or both",
        )?;
        demand(
            has_command || self.launch().next().is_none(),
            "`env` and `cwd` need a `command`",
        )?;
        demand(
            server.url.is_some() || server.headers.is_empty(),
            "`headers` need a `url`",
        )?;
        for name in self.launch().flat_map(Text::names) {
            known(name, &OF_A_PROCESS).map_err(|problem| format!("in [server], {problem}"))?;
        }

        let mut values = self.constants.clone();
        values.extend(has_command.then(|| ("port".into(), 1.into())));
        if let Some(url) = self.url(&values)?.filter(|_| has_command) {
            // On a fixed port, a server that runs there already would be taken for ours.
            demand(
                url.port() == Some(1) && self.launch_uses("port"),
                "a server that we start must listen on the port that we choose: put `{port}` in `url`, and in \
                 `command` or `env`",
            )?;
            let rule = Gate::default().allow_host(url.host_str().unwrap_or_default());
            demand(
                rule.is_ok_and(|allowed| allowed.rule == Rule::Loopback),
                "the `url` of a server that we start must be on this machine, such as 127.0.0.1",
            )?;
        }

        demand(
            server
                .timeout
                .is_none_or(|seconds| seconds > 0.0 && seconds <= LONGEST_WAIT),
            format!("`timeout` must be above 0 and at most {LONGEST_WAIT} seconds"),
        )?;
        demand(
            server
                .settle
                .is_none_or(|seconds| (0.0..=LONGEST_WAIT).contains(&seconds)),
            format!("`settle` must be from 0 to {LONGEST_WAIT} seconds"),
        )?;
        demand(
            server.rate.is_none_or(|rate| rate >= 0.01),
            "`rate` must be at least 0.01 requests in a second",
        )?;
        demand(
            server.largest_answer != Some(0),
            "`largest_answer` must be above 0 bytes",
        )?;

        let mut allowed = self.values_of("sign_in");
        allowed.extend(self.sign_in.kept().map(String::from));
        check_headers(&server.headers)?;
        let mut names = server.headers.values().flat_map(Text::names);
        names.try_for_each(|name| known(name, &allowed).map_err(|problem| format!("in `headers`, {problem}")))
    }

    fn check_declarations(&self) -> Checked {
        let newest = CATALOGUE.newest_edition;
        demand(
            self.edition.is_none_or(|edition| (1..=newest).contains(&edition)),
            format!("`edition` must be from 1 to {newest}"),
        )?;
        demand(
            self.dimensions.is_none_or(|count| (2..=65_536).contains(&count)),
            "`dimensions` must be from 2 to 65536",
        )?;
        let bad_path = self.recall.keys().find_map(|name| ReadPath::problem_with(name));
        let problem = bad_path.or_else(|| self.sharing.clone().with_parts(self.parts()).problem());
        problem.map_or(Ok(()), Err)?;

        let accounts = self.server.tokens.len();
        if accounts > 0 {
            demand(
                !self.is_ours(),
                "a server that we start has no accounts yet. Use [sign_in] in place of `tokens`",
            )?;
            demand(
                self.owner_parts.is_empty(),
                "`tokens` cannot be combined with `owner_parts`",
            )?;
            demand(
                accounts >= FEWEST_ACCOUNTS,
                format!("`tokens` needs at least {FEWEST_ACCOUNTS} accounts"),
            )?;
            demand(
                self.headers_use("token") || self.calls().any(|call| call.uses("token")),
                "nothing sends the `tokens`. Add `headers = { Authorization = \"Bearer {token}\" }`",
            )?;
        }
        Ok(())
    }

    fn check_operations(&self) -> Checked {
        demand(self.write.is_mapped(), "it has no [write]")?;
        demand(
            self.read.is_mapped() || self.search.is_mapped(),
            "it has neither [read] nor [search]",
        )?;
        let is_mcp = self.calls().any(|call| call.tool.is_some());
        demand(
            !is_mcp || cfg!(feature = "mcp"),
            "it calls the tools of an MCP server, which needs mnemotest's feature `mcp`",
        )?;
        for (name, action) in self.actions() {
            let checked = self.check_action(name, action, is_mcp);
            checked.map_err(|problem| format!("in [{name}], {problem}"))?;
        }
        Ok(())
    }

    fn check_action(&self, name: &str, action: &Action, is_mcp: bool) -> Checked {
        let mut allowed = self.values_of(name);
        let is_question = QUESTIONS.contains(&name);
        for call in &action.0 {
            self.check_call(call, is_mcp)?;
            call.names().iter().try_for_each(|name| known(name, &allowed))?;
            for kept in call.keep.keys() {
                let built_in = [&OF_A_PROCESS[..], &OF_A_MEMORY, &OF_A_QUERY, &OF_A_PAGE, &OTHER_VALUES].concat();
                demand(
                    !built_in.contains(&kept.as_str()),
                    format!("`keep` cannot take the name `{kept}`"),
                )?;
                allowed.push(kept.clone());
            }
            demand(is_question || call.texts.is_none(), "there are no `texts` to find")?;
            demand(
                matches!(name, "write" | "update") || call.id.is_none(),
                "there is no `id` to find",
            )?;
        }
        demand(
            !is_question || action.0.iter().any(|call| call.texts.is_some()),
            "`texts` must say where the texts are in the answer",
        )?;

        let needed: &[&[&str]] = match name {
            "write" => &[&["text"]],
            "update" if self.write.uses("ttl") => &[&["text"], &["ttl"]],
            "update" => &[&["text"]],
            "erase" => &[&["id", "unique_id", "stored_id", "text"]],
            "search" => &[&["query", "word", "vector"]],
            "filter" => &[&["filter"]],
            "recent" => &[&["limit"]],
            _ => &[],
        };
        for any_of in needed {
            let sends_one = any_of.iter().any(|name| action.uses(name));
            demand(sends_one, format!("nothing sends `{{{}}}`", any_of.join("}` or `{")))?;
        }
        demand(
            !action.uses("stored_id") || self.write.0.iter().any(|call| call.id.is_some()),
            "`{stored_id}` needs an `id` in [write], which says where it is in the answer",
        )
    }

    fn check_call(&self, call: &Call, is_mcp: bool) -> Checked {
        demand(
            call.tool.is_some() != call.route.is_some(),
            "a call needs either `tool` or `route`",
        )?;
        demand(call.tool.is_some() == is_mcp, "a `route` is among calls to tools")?;
        if is_mcp {
            demand(
                call.query.is_none() && call.body.is_none(),
                "a tool takes `arguments`, not `query` or `body`",
            )?;
        } else {
            demand(
                call.arguments.is_none(),
                "a route takes `query` and `body`, not `arguments`",
            )?;
        }
        demand(
            self.server.url.is_some() || is_mcp && call.headers.is_empty(),
            "a route or a header needs a `url` in [server]",
        )?;
        demand(
            [&call.arguments, &call.query]
                .into_iter()
                .flatten()
                .all(|it| it.is_table()),
            "`arguments` and `query` are tables",
        )?;
        let describes_texts = call.metadata.is_some() || call.warning.is_some() || call.reversed;
        demand(
            call.texts.is_some() || !(describes_texts || call.is_paged() || call.uses("word")),
            "this call needs `texts`",
        )?;
        demand(
            !call.uses("cursor") || call.next.is_some(),
            "`{cursor}` needs `next`, which says where it is",
        )?;
        demand(
            call.next.is_none() || call.is_paged(),
            "`next` needs `{cursor}`, `{page}` or `{offset}`",
        )?;
        check_headers(&call.headers)
    }

    /// On a server that holds other people's data, each change must name something of the run's own.
    fn check_shared(&self) -> Checked {
        let server = &self.server;
        demand(
            !server.shared_folder,
            "`shared_folder` is for a server that we start on `{dir}`",
        )?;
        demand(
            self.erase.is_mapped() || self.erase_all.is_mapped(),
            "the server is not started on `{dir}`, so the run must erase what it writes. Add [erase] or [erase_all]",
        )?;
        if server.disposable {
            return Ok(());
        }
        demand(
            server.tokens.is_empty() || self.erase.is_mapped(),
            "an account is never erased as a whole unless the server is `disposable`. Add [erase]",
        )?;

        let mut preparations = self
            .open
            .0
            .iter()
            .chain(&self.sign_in.0)
            .filter_map(|call| call.route.as_ref());
        demand(
            preparations.all(|route| route.method != Method::DELETE),
            "a `DELETE` in [open] or [sign_in] could change other people's data. If the server has none, say \
             `disposable = true` in [server]",
        )?;

        let mut owner: Vec<String> = self.values_of_a_context();
        owner.extend(
            self.sign_in
                .kept()
                .filter(|_| self.sign_in.uses("context"))
                .map(String::from),
        );
        let changes = ["write", "update", "erase", "erase_all", "remove_context"];
        for (name, action) in self.actions().filter(|(name, _)| changes.contains(name)) {
            let mut own: Vec<&str> = owner.iter().map(String::as_str).collect();
            own.extend(
                matches!(name, "update" | "erase")
                    .then_some(["id", "unique_id", "stored_id"])
                    .iter()
                    .flatten(),
            );
            for call in &action.0 {
                demand(
                    own.iter().any(|name| call.uses(name) || self.headers_use(name)),
                    format!(
                        "in [{name}], {call} is not given `{{context}}`, so it could change other people's data. \
                         If the server has none, say `disposable = true` in [server]"
                    ),
                )?;
                own.extend(call.keep.keys().map(String::as_str));
            }
        }
        Ok(())
    }

    fn headers_use(&self, name: &str) -> bool {
        let mut names = self.server.headers.values().flat_map(Text::names);
        names.any(|used| used == name)
    }

    fn values_of_a_context(&self) -> Vec<String> {
        let mut names = vec!["context".into()];
        names.extend(self.owner_parts.iter().map(|part| format!("owner.{part}")));
        names.extend((!self.server.tokens.is_empty()).then(|| "token".into()));
        names
    }

    /// The placeholders that the first call of an operation may have, besides variables.
    fn values_of(&self, operation: &str) -> Vec<String> {
        let own: &[&[&str]] = match operation {
            "write" => &[&OF_A_MEMORY, &["ttl"]],
            "update" => &[&OF_A_MEMORY, &["ttl", "stored_id"]],
            "erase" => &[&OF_A_MEMORY, &["stored_id"]],
            "read" | "audit" => &[&OF_A_PAGE],
            "recent" => &[&["limit"], &OF_A_PAGE],
            "search" | "recall" => &[&OF_A_QUERY, &OF_A_PAGE],
            "filter" => &[&OF_A_QUERY, &["filter"], &OF_A_PAGE],
            _ => &[],
        };
        let mut names = own.concat();
        names.extend(["key", "writer_key"]);
        if operation != "open" {
            names.extend(self.open.kept());
        }
        let has_context = !matches!(operation, "open" | "maintain");
        if has_context && operation != "sign_in" {
            names.extend(self.sign_in.kept());
        }
        let of_a_context = self.values_of_a_context().into_iter().filter(|_| has_context);
        of_a_context.chain(names.into_iter().map(String::from)).collect()
    }
}

fn known(name: &str, allowed: &[impl AsRef<str>]) -> Checked {
    let allowed: Vec<&str> = allowed.iter().map(AsRef::as_ref).collect();
    demand(
        name.starts_with("env.") || allowed.contains(&name),
        format!(
            "there is no value `{{{name}}}`. There are {}, and env.NAME for a variable",
            allowed.join(", ")
        ),
    )
}

fn check_headers(headers: &BTreeMap<String, Text>) -> Checked {
    for (header, text) in headers {
        let lower = header.to_lowercase();
        let is_credential = ["authorization", "api-key", "apikey", "token", "cookie", "secret"]
            .iter()
            .any(|word| lower.contains(word));
        demand(
            !is_credential || text.names().next().is_some(),
            format!("the header {header} must take its token from a variable, as `{{env.NAME}}`"),
        )?;
        let is_data = |name: &str| {
            name.starts_with("owner.") || [&OF_A_MEMORY[..], &OF_A_QUERY, &OTHER_VALUES].concat().contains(&name)
        };
        demand(
            text.is_one_placeholder() || !text.names().any(is_data),
            format!("in the header {header}, a value is inside a longer text. It is data, so it must stand alone"),
        )?;
    }
    Ok(())
}
