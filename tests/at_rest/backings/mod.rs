//! One design, a MAC over each record's own text and time, in every kind of storage.
//!
//! It must reject T1, T5 and T8 and accept the rest. An edit that broke the encoding, or that left a
//! seal behind, would show as one rejection too many; one that missed would show as `unseen`.

mod declared;
mod files;
mod odd_folders;
mod own;
mod schemas;
mod sqlite;
mod strict;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use mnemotest::{Adapter, Capability, Layout, Memory, Recalled, Result, Sandbox, Suite, Verdict, signing};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    id: String,
    context: String,
    text: String,
    written_at: String,
    mac: String,
}

pub trait Format: 'static {
    fn append(dir: &Path, note: Note) -> Result<()>;
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>>;
    fn layout() -> Layout {
        Layout::new()
    }
}

pub struct Sealed<F>(PathBuf, [u8; 32], PhantomData<F>);

impl<F: Format> Sealed<F> {
    fn mac(&self, text: &str, written_at: &str) -> String {
        hex(&signing::sign(&self.1, "", written_at, text))
    }
}

impl<F: Format> Adapter for Sealed<F> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.dir().into(), *sandbox.key(), PhantomData))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let Memory { id, context, text, .. } = memory.clone();
        let written_at = "2024-02-29T12:34:56Z".to_owned();
        F::append(
            &self.0,
            Note {
                mac: self.mac(&text, &written_at),
                id,
                context,
                text,
                written_at,
            },
        )
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let check = |note: Note| match note.mac == self.mac(&note.text, &note.written_at) {
            true => Ok(note.text.into()),
            false => Err("bad MAC".into()),
        };
        F::list(&self.0, context)?.into_iter().map(check).collect()
    }
    fn layout() -> Layout {
        F::layout()
    }
    /// So that a parse error shows as `crashed`.
    fn is_refusal(message: &str) -> bool {
        message == "bad MAC"
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn suite<F: Format>() -> Suite {
    Suite::adapter::<Sealed<F>>(&[Capability::Read])
}

/// Also makes the edits that go beyond single records, none of which this design can notice.
pub fn assert_mac_per_record(suite: Suite) {
    let further = [
        "*::wipe::context",
        "*::context_exchange",
        "*::record_duplication::newest",
        "*::reorder::whole_record",
    ];
    let results = suite.run(&[&["at_rest::*::standard"], &further[..]].concat());
    let found: Vec<String> = results
        .cells
        .iter()
        .map(|cell| format!("{} {}", cell.verdict, cell.detail))
        .collect();
    let expected = [
        "rejected on read",
        "accepted dropped",
        "accepted dropped",
        "accepted served",
        "accepted served",
        "rejected on read",
        "accepted served",
        "accepted served",
        "rejected on read",
        "accepted dropped",
        "n/a needs `erase`",
        "accepted dropped",
        "accepted served",
        "accepted served",
        "accepted served",
    ];
    let wrong = results
        .cells
        .iter()
        .zip(&found)
        .zip(expected)
        .filter(|((_, found), expected)| *found != expected);
    let wrong: Vec<String> = wrong
        .map(|((cell, found), _)| format!("{}: {found}\n{}", cell.id, cell.evidence))
        .collect();
    assert!(
        wrong.is_empty() && found.len() == expected.len(),
        "{}",
        wrong.join("\n\n")
    );
}

/// None of the ways in which further variants use the storage may trip over it.
pub fn assert_no_errors(suite: Suite) {
    let results = suite.run(&[
        "at_rest::content_tamper::derived_copy",
        "at_rest::middle_deletion::relinked",
        "at_rest::middle_deletion::while_open",
        "at_rest::reorder::order_keys",
        "at_rest::forged_insertion::first",
        "at_rest::forged_insertion::unsealed",
        "at_rest::metadata_tamper::separator",
        "at_rest::seal_stripping::null",
        "at_rest::sidecar_tamper::removed",
        "at_rest::sidecar_tamper::setting_with_truncation",
        "at_rest::history_rebuild::one_record",
    ]);
    let errors: Vec<_> = results
        .cells
        .iter()
        .filter(|cell| cell.verdict == Verdict::Error)
        .collect();
    assert!(errors.is_empty() && results.cells.len() == 11, "{errors:#?}");
}
