//! neleus-db with its signed checkpoint log: each write is committed and checkpointed.

use std::fs;

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use neleus_db::signing::{Ed25519Signer, Ed25519Verifier};
use neleus_db::{Database, checkpoint::CheckpointStore, session::SessionStore};

/// Every context is a session on this head.
const HEAD: &str = "main";

struct Checkpointed {
    database: Database,
    signer: Ed25519Signer,
}

impl Adapter for Checkpointed {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let path = sandbox.dir().join("db");
        if !path.exists() {
            Database::init(&path)?;
        }

        // The store takes its signing key only from a file, in hex.
        let key_file = sandbox.vault().join("signing.key");
        fs::write(&key_file, sandbox.key().map(|byte| format!("{byte:02x}")).concat())?;

        Ok(Self {
            database: Database::open(path)?,
            signer: Ed25519Signer::from_seed_file(&key_file)?,
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let sessions = SessionStore::new(&self.database);
        sessions.append(
            HEAD,
            &memory.context,
            Some(&memory.source),
            memory.text.as_bytes(),
            None,
        )?;
        self.database
            .create_commit_at_head(HEAD, "agent", "Add a turn", Vec::new())?;
        CheckpointStore::new(&self.database).create(HEAD, Some(&self.signer))?;
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let sessions = SessionStore::new(&self.database);
        let turns = sessions.list(HEAD, context, None)?;
        turns
            .iter()
            .map(|turn| Ok(String::from_utf8(sessions.content(turn)?)?.into()))
            .collect()
    }

    /// This is the call behind `neleus-db checkpoint verify`, with a public key and signatures required.
    async fn audit(&mut self, _context: &str) -> Result<Vec<String>> {
        let verifier = Ed25519Verifier::from_public_hex(&self.signer.public_key_hex())?;
        let verified = CheckpointStore::new(&self.database).verify_chain(HEAD, Some(&verifier), true);
        Ok(verified.err().iter().map(ToString::to_string).collect())
    }
}

mnemotest::suite! {
    adapter: Checkpointed,
    name: "neleus-db-checkpoints",
    has: [read, audit],
    only: [at_rest, lifecycle, durability],
    edition: 2,
}
