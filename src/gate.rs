//! Decides which hosts a run may reach. It reads names only: it resolves nothing and connects nowhere.

use std::net::IpAddr;
use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};

const CONSENT_FILE: &str = ".mnemotest-consent";

/// Something that a run reached, and why it was allowed to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Authorization {
    /// `adapter`, `driver`, `unix socket`, or a host's name or address.
    pub target: String,
    /// What allowed it.
    pub rule: Rule,
}

/// A reason for which a target may be tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// The adapter runs in the harness's own process.
    InProcess,
    /// The harness started the driver.
    ChildProcess,
    /// `localhost`, a loopback address or a Unix socket.
    Loopback,
    /// The variable `MNEMOTEST_ALLOW_<HOST>` contains the host's name.
    Variable,
    /// The consent file lists the host.
    ConsentFile,
}

impl Authorization {
    pub(crate) fn in_process() -> Self {
        Self {
            target: "adapter".into(),
            rule: Rule::InProcess,
        }
    }

    #[cfg(any(all(unix, feature = "postgres"), feature = "redis"))]
    pub(crate) fn unix_socket() -> Self {
        Self {
            target: "unix socket".into(),
            rule: Rule::Loopback,
        }
    }

    pub(crate) fn child_process() -> Self {
        Self {
            target: "driver".into(),
            rule: Rule::ChildProcess,
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Denied {
    #[error(
        "{host} is not on this machine, so nothing was sent to it. If it is yours to test, set {}={host}, \
         or put its name on a line of {CONSENT_FILE}", variable_for(.host)
    )]
    NoConsent { host: String },
    // The text is not shown: what fails to parse as a host may be part of a password.
    #[error("an address does not name one plain host, so nothing was sent to it")]
    Unclear,
    #[cfg(any(feature = "postgres", feature = "redis"))]
    #[error(
        "the URL has an `@` that makes its host unclear, so nothing was sent. In a password or an option, \
         write `@` as %40, `/` as %2F, `?` as %3F and `#` as %23"
    )]
    StrayAt,
}

/// What the user has consented to.
#[derive(Default)]
pub(crate) struct Gate {
    variables: Vec<(String, String)>,
    consent: String,
}

impl Gate {
    /// A consent file that cannot be read allows nothing.
    pub fn from_environment() -> Self {
        let file = env::var_os("MNEMOTEST_CONSENT_FILE").map_or(PathBuf::from(CONSENT_FILE), PathBuf::from);
        let variables =
            env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self {
            variables: variables.collect(),
            consent: fs::read_to_string(file).unwrap_or_default(),
        }
    }

    #[cfg(all(test, feature = "http"))]
    pub fn consenting_to(host: &str) -> Self {
        Self {
            variables: Vec::new(),
            consent: host.into(),
        }
    }

    /// Decides on a host that a client has read from `url`. The error does not name it if it may be part of a password.
    #[cfg(any(feature = "postgres", feature = "redis"))]
    pub fn allow_host_of(&self, url: &str, host: &str) -> Result<Authorization, Denied> {
        let rest = url.split_once("://").map_or("", |(_, rest)| rest);
        let has_stray_at = rest
            .rsplit_once('@')
            .is_some_and(|(before, _)| before.contains(['@', '/', '?', '#']));
        self.allow_host(host)
            .map_err(|denied| if has_stray_at { Denied::StrayAt } else { denied })
    }

    pub fn allow_host(&self, host: &str) -> Result<Authorization, Denied> {
        let host = plain_host(host).ok_or(Denied::Unclear)?;
        let names_it = |text: &str| plain_host(text.trim()).is_some_and(|named| named == host);
        let variable = variable_for(&host);
        let rule = if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback()) {
            Rule::Loopback
        // `db-1.test` and `db.1.test` share a variable, so its value has to tell them apart.
        } else if self
            .variables
            .iter()
            .any(|(name, value)| *name == variable && names_it(value))
        {
            Rule::Variable
        } else if self
            .consent
            .lines()
            .any(|line| names_it(line.split('#').next().unwrap_or_default()))
        {
            Rule::ConsentFile
        } else {
            return Err(Denied::NoConsent { host });
        };
        Ok(Authorization { target: host, rule })
    }
}

/// The host in lower case and without brackets, if the text is an address or a name and nothing more.
fn plain_host(text: &str) -> Option<String> {
    let bare = text
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .unwrap_or(text);
    if let Ok(address) = bare.parse::<IpAddr>() {
        return Some(address.to_string());
    }
    let is_name = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    is_name.then(|| text.to_ascii_lowercase())
}

fn variable_for(host: &str) -> String {
    format!(
        "MNEMOTEST_ALLOW_{}",
        host.to_ascii_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    )
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn gate(variables: &[(&str, &str)], consent: &str) -> Gate {
        let variables = variables
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()))
            .collect();
        Gate {
            variables,
            consent: consent.into(),
        }
    }

    #[rstest]
    fn loopback_needs_no_consent(
        #[values(
            "localhost",
            "LocalHost",
            "127.0.0.1",
            "127.8.9.10",
            "::1",
            "[::1]",
            "::ffff:127.0.0.1"
        )]
        host: &str,
    ) {
        assert_eq!(gate(&[], "").allow_host(host).unwrap().rule, Rule::Loopback);
    }

    #[rstest]
    fn what_only_looks_local_is_denied(
        #[values(
            "localhost.example",
            "127.0.0.1.example",
            "db.localhost",
            "0.0.0.0",
            "192.0.2.1",
            "2130706433",
            "::"
        )]
        host: &str,
    ) {
        assert_eq!(
            gate(&[], "").allow_host(host),
            Err(Denied::NoConsent { host: host.into() })
        );
    }

    #[rstest]
    fn more_than_a_host_is_denied_even_with_consent(
        #[values(
            "",
            "localhost@db.example",
            "localhost,db.example",
            "localhost db.example",
            "*",
            "[localhost]"
        )]
        host: &str,
    ) {
        assert_eq!(gate(&[], host).allow_host(host), Err(Denied::Unclear));
    }

    #[rstest]
    #[case::its_own("MNEMOTEST_ALLOW_DB_1_EXAMPLE", "db-1.example", Some(Rule::Variable))]
    #[case::a_host_with_the_same_variable("MNEMOTEST_ALLOW_DB_1_EXAMPLE", "db.1.example", None)]
    #[case::switched_off("MNEMOTEST_ALLOW_DB_1_EXAMPLE", "0", None)]
    #[case::empty("MNEMOTEST_ALLOW_DB_1_EXAMPLE", "", None)]
    #[case::another_name("MNEMOTEST_ALLOW_EXAMPLE", "db-1.example", None)]
    fn a_variable_allows_only_its_host(#[case] name: &str, #[case] value: &str, #[case] rule: Option<Rule>) {
        assert_eq!(
            gate(&[(name, value)], "")
                .allow_host("DB-1.example")
                .ok()
                .map(|allowed| allowed.rule),
            rule
        );
    }

    #[rstest]
    #[case::listed("other.example\r\n  db.example  # staging\n", Some(Rule::ConsentFile))]
    #[case::commented_out("# db.example", None)]
    #[case::a_parent("example", None)]
    #[case::a_wildcard("*.example\n*", None)]
    fn the_consent_file_allows_only_what_it_lists(#[case] consent: &str, #[case] rule: Option<Rule>) {
        assert_eq!(
            gate(&[], consent)
                .allow_host("db.example")
                .ok()
                .map(|allowed| allowed.rule),
            rule
        );
    }
}
