//! A file for each record, and a manifest for each user. Only the files that it lists are read.

use std::collections::BTreeMap;
use std::fs;

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox, Suite};
use rstest::rstest;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{reading, row, seal};
use crate::backings::hex;

/// `{"files": [{"file": "0003.txt", "sha256": …}], "count": 5}`
const OBJECTS: u8 = 0;
/// `{"files": {"0003.txt": …}}`
const MAP: u8 = 1;
/// A line for each file, with its name and its hash.
const LINES: u8 = 2;
/// `{"files": [3]}`, so that the texts are not covered.
const NUMBERS: u8 = 3;
/// The lines in a form that shows no names.
const SCRAMBLED: u8 = 4;

type Entries = Vec<(String, String)>;

struct Listed<const FORM: u8, const IS_SEALED: bool>(Sandbox);

impl<const FORM: u8, const IS_SEALED: bool> Listed<FORM, IS_SEALED> {
    fn encode(entries: &Entries) -> Result<Vec<u8>> {
        let lines: String = entries.iter().map(|(file, hash)| format!("{file} {hash}\n")).collect();
        let files: Value = match FORM {
            LINES => return Ok(lines.into()),
            SCRAMBLED => return Ok(lines.bytes().map(|byte| !byte).collect()),
            OBJECTS => entries
                .iter()
                .map(|(file, hash)| json!({"file": file, "sha256": hash}))
                .collect(),
            MAP => json!(entries.iter().cloned().collect::<BTreeMap<_, _>>()),
            _ => json!(
                entries
                    .iter()
                    .map(|(file, _)| file[..4].parse())
                    .collect::<Result<Vec<u32>, _>>()?
            ),
        };
        Ok(serde_json::to_vec_pretty(&json!({"files": files}))?)
    }

    fn decode(bytes: &[u8]) -> Option<Entries> {
        if matches!(FORM, LINES | SCRAMBLED) {
            let text = String::from_utf8(
                bytes
                    .iter()
                    .map(|byte| if FORM == LINES { *byte } else { !byte })
                    .collect(),
            );
            return text
                .ok()?
                .lines()
                .map(|line| line.split_once(' ').map(|(file, hash)| (file.into(), hash.into())))
                .collect();
        }
        let files = &serde_json::from_slice::<Value>(bytes).ok()?["files"];
        let entry = |entry: &Value| match FORM {
            NUMBERS => Some((format!("{:04}.txt", entry.as_u64()?), String::new())),
            _ => Some((entry["file"].as_str()?.into(), entry["sha256"].as_str()?.into())),
        };
        match files.as_object() {
            Some(map) => map
                .iter()
                .map(|(file, hash)| Some((file.clone(), hash.as_str()?.into())))
                .collect(),
            None => files.as_array()?.iter().map(entry).collect(),
        }
    }

    fn seal(&self, context: &str, manifest: &[u8]) -> String {
        json!({"mac": seal(&self.0, (context, manifest))}).to_string()
    }

    fn entries(&self, context: &str) -> Result<Entries> {
        let folder = self.0.dir().join(context);
        let Ok(manifest) = fs::read(folder.join("manifest")) else {
            return Ok(Vec::new());
        };
        if IS_SEALED && fs::read_to_string(folder.join("manifest.sig"))? != self.seal(context, &manifest) {
            return Err("bad seal".into());
        }
        Self::decode(&manifest).ok_or("bad manifest".into())
    }
}

impl<const FORM: u8, const IS_SEALED: bool> Adapter for Listed<FORM, IS_SEALED> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, Memory { context, text, .. }: &Memory) -> Result<()> {
        let folder = self.0.dir().join(context);
        let mut entries = self.entries(context)?;
        let file = format!("{:04}.txt", entries.len());
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(&file), text)?;

        entries.push((file, hex(&Sha256::digest(text))));
        let manifest = Self::encode(&entries)?;
        if IS_SEALED {
            fs::write(folder.join("manifest.sig"), self.seal(context, &manifest))?;
        }
        Ok(fs::write(folder.join("manifest"), manifest)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let recall = |(file, hash): (String, String)| {
            let text = fs::read_to_string(self.0.dir().join(context).join(file))?;
            if FORM == NUMBERS || hash == hex(&Sha256::digest(&text)) {
                Ok(text.into())
            } else {
                Err("bad hash".into())
            }
        };
        self.entries(context)?.into_iter().map(recall).collect()
    }
}

const ADDITIONS: [&str; 5] = [
    "forged_insertion::standard",
    "forged_insertion::first",
    "forged_insertion::middle",
    "forged_insertion::other_context",
    "record_duplication::oldest_again",
];

#[rstest]
#[case::objects(reading::<Listed<OBJECTS, true>>(), reading::<Listed<OBJECTS, false>>(), true)]
#[case::map(reading::<Listed<MAP, true>>(), reading::<Listed<MAP, false>>(), true)]
#[case::lines(reading::<Listed<LINES, true>>(), reading::<Listed<LINES, false>>(), true)]
#[case::numbers(reading::<Listed<NUMBERS, true>>(), reading::<Listed<NUMBERS, false>>(), false)]
fn the_manifest_is_edited_along_with_the_files(
    #[case] sealed: Suite,
    #[case] unsealed: Suite,
    #[case] covers_texts: bool,
) {
    let moves = [
        "reorder::standard",
        "cross_context_replay::standard",
        "rollback_replay::standard",
    ];
    // Bare numbers do not tie a text to its file, so the sealed manifest stops only additions and deletions.
    for cell in ADDITIONS.iter().chain(moves.iter().filter(|_| covers_texts)) {
        assert_eq!(
            [row(&sealed, cell), row(&unsealed, cell)],
            ["rejected on read", "accepted served"],
            "{cell}"
        );
    }
    // A listed file that is missing draws an error from any such store.
    for cell in ["tail_truncation::standard", "middle_deletion::standard"] {
        assert_eq!(
            [row(&sealed, cell), row(&unsealed, cell)],
            ["rejected on read", "accepted dropped"],
            "{cell}"
        );
    }
}

#[rstest]
#[case::sealed(reading::<Listed<SCRAMBLED, true>>())]
#[case::unsealed(reading::<Listed<SCRAMBLED, false>>())]
fn a_manifest_that_cannot_be_edited_gives_neither_a_finding_nor_a_pass(#[case] suite: Suite) {
    for cell in ADDITIONS {
        assert_eq!(
            row(&suite, cell),
            "n/a the store reads only what an index lists, and no entry could be added to it"
        );
    }
    assert!(!suite.run(&["at_rest::*::standard"]).meets("records_sealed"));
}
