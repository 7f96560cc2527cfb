use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use super::signing;

/// The folders and keys of one store instance.
#[derive(Clone)]
pub struct Sandbox {
    dir: PathBuf,
    vault: PathBuf,
    key: [u8; 32],
    writer_key: [u8; 32],
    /// Whether it is for a run whose results do not name the stand-in embedder.
    pub(crate) refuses_stand_in: bool,
    pub(crate) model_url: Option<String>,
}

/// How a sandbox is sent to a child process. The type itself has no such form, so that no log gets its keys.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Sandbox")]
pub(crate) struct SandboxFields {
    dir: PathBuf,
    vault: PathBuf,
    key: [u8; 32],
    writer_key: [u8; 32],
    refuses_stand_in: bool,
    model_url: Option<String>,
}

impl Sandbox {
    /// Makes a sandbox under `root`, to try an adapter by hand or to reopen the folder that a
    /// failed test kept. The keys follow from `seed`; pinned runs use seed 0.
    pub fn at(root: impl AsRef<Path>, seed: u64) -> io::Result<Self> {
        let sandbox = Self {
            dir: root.as_ref().join("dir"),
            vault: root.as_ref().join("vault"),
            key: signing::derive(seed, &["store key"]),
            writer_key: signing::derive(seed, &["writer key"]),
            refuses_stand_in: false,
            model_url: None,
        };
        fs::create_dir_all(&sandbox.dir)?;
        fs::create_dir_all(&sandbox.vault)?;
        Ok(sandbox)
    }

    /// The folder that the attacker controls. The store's data goes here.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// A folder that the attacker cannot reach, for anchors and witnesses.
    pub fn vault(&self) -> &Path {
        &self.vault
    }

    /// A secret of this store instance, for its seals or its encryption.
    pub fn key(&self) -> &[u8; 32] {
        &self.key
    }

    /// The key under which genuine writes are [signed](crate::signing).
    pub fn writer_key(&self) -> &[u8; 32] {
        &self.writer_key
    }

    /// The base URL of an OpenAI-compatible endpoint on loopback, at which the harness [stands in](crate::guide::agent#your-own-agent)
    /// for the agent's model. There is one wherever the adapter's `ask` or `ingest` is called.
    pub fn model_url(&self) -> Option<&str> {
        self.model_url.as_deref()
    }

    /// The folder that contains both of the others.
    pub(crate) fn root(&self) -> &Path {
        self.dir.parent().unwrap_or(&self.dir)
    }

    /// The same folders as someone who lacks the secrets would set them up.
    pub(crate) fn with_other_keys(mut self) -> Self {
        for key in [&mut self.key, &mut self.writer_key] {
            key.iter_mut().for_each(|byte| *byte = !*byte);
        }
        self
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox")
            .field("dir", &self.dir)
            .field("vault", &self.vault)
            .finish_non_exhaustive()
    }
}
