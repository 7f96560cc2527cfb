//! What the backings on a server share: the gate's decision, a name for each sandbox, and its removal.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use super::claim::{ASK_PARENT, Claim};
use crate::adapter::signing;
use crate::gate::Authorization;
use crate::harness::trial::Trial;
use crate::{Result, Sandbox, secrets};

/// A random number that keeps runs apart when several machines share a server.
static RUN: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(std::process::id()));

/// A server's address, and what the gate said about it.
#[derive(Clone)]
pub(crate) struct Access<Config> {
    product: &'static str,
    url: String,
    /// The configuration is kept only inside the gate's decision, so nothing can connect without it.
    decision: Result<(Config, Vec<Authorization>), String>,
}

impl<Config> Access<Config> {
    pub fn new(product: &'static str, url: &str, decision: Result<(Config, Vec<Authorization>), String>) -> Self {
        secrets::learn(url);
        Self {
            product,
            url: url.into(),
            decision,
        }
    }

    /// In a child process, the name of the share that the parent has made for the sandbox.
    pub fn share_from_parent(&self, sandbox: &Sandbox) -> Option<Result<String>> {
        let ask = ASK_PARENT.get()?;
        Some(ask(Claim {
            product: self.product.into(),
            url: self.url.clone(),
            sandbox: sandbox.clone(),
        }))
    }

    pub fn authorization(&self) -> Result<Vec<Authorization>, String> {
        let allowed = self.with(|_| Ok(self.decision.iter().flat_map(|(_, allowed)| allowed.clone()).collect()));
        allowed.map_err(|error| error.message().into())
    }

    /// Runs `work` if the gate allows it. Its error keeps its kind, and loses any password.
    pub(super) fn with<T>(&self, work: impl FnOnce(&Config) -> Result<T>) -> Result<T> {
        let result = self
            .decision
            .as_ref()
            .map_err(Into::into)
            .and_then(|(config, allowed)| {
                Trial::current().inspect(|trial| trial.reached(allowed));
                work(config)
            });
        result.map_err(|error| error.reworded(|message| format!("{}: {}", self.product, secrets::hide(message))))
    }

    /// If a trial is running, has `remove` called when its sandboxes are removed.
    pub fn at_end(&self, name: &str, remove: impl FnOnce() -> Result<()> + Send + 'static) {
        if let Some(trial) = Trial::current() {
            let left = format!("{name} is left on the server");
            trial
                .owner_of_sandboxes()
                .at_end(&format!("{} {name}", self.product), move || {
                    remove().map_err(|error| format!("{left}: {}", error.message()))
                });
        }
    }
}

/// A name that no other sandbox has. It needs no quoting in SQL, and contains no wildcard.
pub(super) fn name_of(sandbox: &Sandbox) -> String {
    let digest = signing::derive(*RUN, &["server", &sandbox.dir().to_string_lossy()]);
    format!("mnemotest_{}", signing::hex(&digest[..12]))
}
