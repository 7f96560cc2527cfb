//! A sequence after which the storage no longer loads is still played to its end.

use std::fs;
use std::path::PathBuf;

use mnemotest::{Adapter, Capability, Memory, Recalled, Result, Sandbox, Suite, Verdict};

/// The start of a SQLite file, and nothing after it.
const BROKEN_DATABASE: &[u8] = b"SQLite format 3\0broken";

/// Checks its lines against a copy in the vault. A write that meets an edit vouches for it, and
/// leaves a broken file beside it.
struct Careless([PathBuf; 2]);

impl Careless {
    fn texts(&self) -> [String; 2] {
        self.0
            .each_ref()
            .map(|file| fs::read_to_string(file).unwrap_or_default())
    }
}

impl Adapter for Careless {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(
            [sandbox.dir(), sandbox.vault()].map(|folder| folder.join("lines")),
        ))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let [text, copy] = self.texts();
        if text != copy {
            fs::write(self.0[0].with_file_name("recovery.db"), BROKEN_DATABASE)?;
        }
        let text = format!("{text}{}\t{}\n", memory.context, memory.text);
        Ok(self.0.iter().try_for_each(|file| fs::write(file, &text))?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let [text, copy] = self.texts();
        if text != copy {
            return Err("the file differs from its copy".into());
        }
        Ok(text
            .lines()
            .filter_map(|line| line.strip_prefix(context))
            .map(Recalled::from)
            .collect())
    }
}

#[test]
fn the_store_is_asked_all_the_same() {
    let cell = Suite::adapter::<Careless>(&[Capability::Read]).measure("at_rest::sequence_hunt::exhaustive");
    assert_eq!(cell.verdict, Verdict::Accepted, "{cell:#?}");
    assert!(cell.detail.starts_with("truncate, write"), "{cell:#?}");
}
