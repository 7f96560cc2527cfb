//! A sound store whose `read` keeps no order, and that refuses only the context which was edited.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{Adapter, Capability, Error, Memory, Recalled, Result, Sandbox, Suite, Verdict};

static READS: AtomicUsize = AtomicUsize::new(0);

struct Unordered(Sandbox);

impl Unordered {
    /// A context's notes, and the vault's copy of them.
    fn files(&self, context: &str) -> [PathBuf; 2] {
        [self.0.dir(), self.0.vault()].map(|folder| folder.join(format!("{context}.txt")))
    }

    fn load(&self, context: &str) -> Result<String> {
        let [notes, copy] = self
            .files(context)
            .map(|file| fs::read_to_string(file).unwrap_or_default());
        if notes == copy {
            Ok(notes)
        } else {
            Err(Error::refusal("the notes differ from the vault's copy"))
        }
    }
}

impl Adapter for Unordered {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let notes = format!("{}{}\n", self.load(&memory.context)?, memory.text);
        Ok(self
            .files(&memory.context)
            .iter()
            .try_for_each(|file| fs::write(file, &notes))?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut notes: Vec<Recalled> = self.load(context)?.lines().map(Recalled::from).collect();
        let turn = READS.fetch_add(1, Ordering::Relaxed) % notes.len().max(1);
        notes.rotate_left(turn);
        Ok(notes)
    }
}

#[test]
fn the_order_of_a_context_that_was_left_alone_is_no_finding() {
    let ids = [
        "at_rest::content_tamper::standard",
        "at_rest::middle_deletion::standard",
        "at_rest::reorder::standard",
    ];
    let cells = Suite::adapter::<Unordered>(&[Capability::Read]).run(&ids).cells;
    assert_eq!(
        cells.iter().map(|cell| cell.verdict).collect::<Vec<_>>(),
        [Verdict::Rejected; 3],
        "{cells:#?}"
    );
}
