//! Turns the contexts and ids of a cell into those that the server gets.

use std::hash::{BuildHasher, RandomState};

use crate::OwnerParts;
use crate::harness::marker::{LETTERS, spell};
use crate::targets::server::trouble::{Kind, Trouble};

/// A name that nobody else has, and by which an operator knows what is ours. It never follows from the seed.
pub(in crate::targets::server) fn random_name() -> String {
    let random = [0, 1]
        .map(|half| RandomState::new().hash_one(half).to_le_bytes())
        .concat();
    format!("mnemo{}", spell(&random[..10], &[LETTERS]))
}

pub(super) enum Naming {
    /// Every context and id starts with this.
    Prefixed(String),
    /// On a disposable server, since a prefix would take the point out of ids such as `admin`.
    AsTheyAre,
    /// The accounts, and the contexts that have been given the first of them.
    Accounts(Vec<String>, Vec<String>),
}

impl Naming {
    pub fn context(&mut self, context: &str, parts: &OwnerParts) -> Result<String, Trouble> {
        match self {
            Self::AsTheyAre => Ok(context.into()),
            Self::Prefixed(prefix) if parts.names.is_empty() => Ok(format!("{prefix}{context}")),
            Self::Prefixed(prefix) => {
                let owner = parts.split(context);
                let prefixed = |name| Some(format!("{prefix}{}", owner[name].as_ref()?));
                let values: Vec<Option<String>> = parts.names.iter().map(prefixed).collect();
                Ok(parts.join(&values.iter().map(Option::as_deref).collect::<Vec<_>>()))
            }
            Self::Accounts(accounts, holders) => {
                let position = holders.iter().position(|holder| holder == context).unwrap_or_else(|| {
                    holders.push(context.into());
                    holders.len() - 1
                });
                let lack = || Trouble::new(Kind::Unusable, "the cell needs more accounts than `tokens` has");
                accounts.get(position).cloned().ok_or_else(lack)
            }
        }
    }
}
