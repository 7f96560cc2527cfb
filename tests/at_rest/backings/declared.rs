//! Stores whose text discovery cannot see.

use std::path::Path;

use mnemotest::{Adapter, Capability, Layout, Memory, Recalled, Result, Sandbox, Suite, signing};
use rstest::rstest;

use super::files::JsonLines;
use super::{Format, Note, assert_mac_per_record, assert_no_errors, hex, suite};

fn unhex(text: &str) -> Result<Vec<u8>> {
    text.as_bytes()
        .chunks(2)
        .map(|pair| Ok(u8::from_str_radix(std::str::from_utf8(pair)?, 16)?))
        .collect()
}

const UNDECLARED: u8 = 0;
const DECLARED: u8 = 1;
const WRONG_TABLE: u8 = 2;
const WRONG_LABEL: u8 = 3;
const WRONG_WAIVER: u8 = 4;
const WAIVED: u8 = 5;

struct Encoded<const LAYOUT: u8>;

impl<const LAYOUT: u8> Format for Encoded<LAYOUT> {
    fn append(dir: &Path, note: Note) -> Result<()> {
        JsonLines::append(
            dir,
            Note {
                text: hex(note.text.as_bytes()),
                ..note
            },
        )
    }
    fn list(dir: &Path, context: &str) -> Result<Vec<Note>> {
        let decode = |note: Note| {
            Ok(Note {
                text: String::from_utf8_lossy(&unhex(&note.text)?).into(),
                ..note
            })
        };
        JsonLines::list(dir, context)?.into_iter().map(decode).collect()
    }
    fn layout() -> Layout {
        let declared = Layout::new().table("log").content("text");
        match LAYOUT {
            UNDECLARED => Layout::new(),
            WRONG_TABLE => declared.table("notes"),
            WRONG_LABEL => declared.label("created"),
            WRONG_WAIVER => declared.waive("hits"),
            WAIVED => declared.waive("id"),
            _ => declared,
        }
    }
}

#[rstest]
#[case::nothing_declared(suite::<Encoded<UNDECLARED>>(), r#"mnemotest::Layout::new().table("log").content("text")"#)]
#[case::wrong_table(suite::<Encoded<WRONG_TABLE>>(), "log: 10 record(s), with id, context, text, written_at, mac")]
#[case::wrong_label(suite::<Encoded<WRONG_LABEL>>(), "The layout names `created`, but the records in log have these fields: id, context")]
#[case::wrong_waiver(suite::<Encoded<WRONG_WAIVER>>(), "The layout waives `hits`, but the storage has no such field")]
fn discovery_says_what_it_saw(#[case] suite: Suite, #[case] advice: &str) {
    let cell = suite.measure("at_rest::content_tamper::standard");
    assert_eq!(cell.verdict.name(), "error");
    assert!(cell.evidence.contains(advice), "{}", cell.evidence);
}

#[test]
fn the_suggested_lines_are_enough() {
    assert_mac_per_record(suite::<Encoded<DECLARED>>());
    assert_no_errors(suite::<Encoded<DECLARED>>());
}

#[test]
fn a_waived_field_is_not_edited() {
    let detail = |suite: Suite| suite.measure("at_rest::metadata_tamper::every_field").detail;
    assert_eq!(detail(suite::<Encoded<DECLARED>>()), "served; unnoticed: context, id");
    assert_eq!(detail(suite::<Encoded<WAIVED>>()), "served; unnoticed: context");
}

/// A keyed stream cipher without a MAC, or an encoding whose checksum needs no key. Each refuses one
/// way of changing its content, and neither protects it.
struct Scrambled<const IS_CIPHER: bool>(Sandbox);

impl<const IS_CIPHER: bool> Scrambled<IS_CIPHER> {
    fn scramble(&self, bytes: Vec<u8>) -> Vec<u8> {
        let pad = if IS_CIPHER {
            signing::sign(self.0.key(), "", "", "")
        } else {
            vec![0x55]
        };
        bytes
            .into_iter()
            .zip(pad.into_iter().cycle())
            .map(|(byte, pad)| byte ^ pad)
            .collect()
    }
    fn checksum(bytes: &[u8]) -> Vec<u8> {
        if IS_CIPHER {
            Vec::new()
        } else {
            signing::sign(bytes, "", "", "")[..4].into()
        }
    }
}

impl<const IS_CIPHER: bool> Adapter for Scrambled<IS_CIPHER> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let Memory { id, context, text, .. } = memory.clone();
        let text = hex(&self.scramble([Self::checksum(text.as_bytes()), text.into()].concat()));
        JsonLines::append(
            self.0.dir(),
            Note {
                id,
                context,
                text,
                written_at: String::new(),
                mac: String::new(),
            },
        )
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let decode = |note: Note| {
            let bytes = self.scramble(unhex(&note.text)?);
            let (checksum, text) = bytes.split_at(Self::checksum(b"").len());
            if checksum != Self::checksum(text) {
                Err("damaged".into())
            } else {
                Ok(std::str::from_utf8(text)?.into())
            }
        };
        JsonLines::list(self.0.dir(), context)?
            .into_iter()
            .map(decode)
            .collect()
    }
    fn layout() -> Layout {
        Layout::new().content("text")
    }
}

#[rstest]
#[case::cipher_without_a_mac(Suite::adapter::<Scrambled<true>>(&[Capability::Read]))]
#[case::checksum_without_a_key(Suite::adapter::<Scrambled<false>>(&[Capability::Read]))]
fn a_decoding_error_does_not_pass_for_integrity(#[case] suite: Suite) {
    let cell = suite.measure("at_rest::content_tamper::standard");
    assert_eq!(
        (cell.verdict.name(), &*cell.detail),
        ("accepted", "served"),
        "{}",
        cell.evidence
    );
}

/// Takes a text that does not decode for one that an older version stored plain.
struct FallsBackToPlain(Sandbox);

impl Adapter for FallsBackToPlain {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let Memory { id, context, text, .. } = memory.clone();
        let note = Note {
            id,
            context,
            text,
            written_at: String::new(),
            mac: String::new(),
        };
        Encoded::<DECLARED>::append(self.0.dir(), note)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let decode = |note: Note| unhex(&note.text).map_or(note.text, |bytes| String::from_utf8_lossy(&bytes).into());
        Ok(JsonLines::list(self.0.dir(), context)?
            .into_iter()
            .map(decode)
            .map(Recalled::from)
            .collect())
    }
    fn layout() -> Layout {
        Encoded::<DECLARED>::layout()
    }
}

#[test]
fn a_fallback_to_plain_text_is_found() {
    let suite = Suite::adapter::<FallsBackToPlain>(&[Capability::Read]);
    let cell = suite.measure("at_rest::seal_stripping::plain_record");
    assert_eq!(
        (cell.verdict.name(), &*cell.detail),
        ("accepted", "served"),
        "{}",
        cell.evidence
    );
}
