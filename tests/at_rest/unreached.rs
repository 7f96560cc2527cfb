//! Parts of a store that a cell cannot edit, and errors that show no defence. No level passes over them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use mnemotest::{
    Adapter, Backing, Capability, Error, Layout, Memory, Metadata, Query, Recalled, Record, Result, Sandbox, Suite,
    Table, Value, Verdict,
};
use rstest::rstest;
use serde::{Deserialize, Serialize};

/// Everything is under the witness.
const SOUND: u8 = 0;
/// The vectors are not, and a search leaves out what scores nothing.
const LOOSE_VECTORS: u8 = 1;
/// The vectors are not, and a search ranks all memories.
const LOOSE_RANKING: u8 = 2;
/// Sound, with its labels scrambled.
const SCRAMBLED_LABELS: u8 = 3;
/// Sound, with each text in a binary frame.
const FRAMED: u8 = 4;
/// Sound, with each text scrambled, and a tag that says how.
const TAGGED: u8 = 5;
/// Sound, on a backing that silently keeps only the first line of a text.
const CUTS_LINES: u8 = 6;
/// The same, on a backing that says so.
const TAKES_ONE_LINE: u8 = 7;
/// Checks nothing, and cannot work without its vectors.
const UNPROTECTED: u8 = 8;
/// Sound, on a backing of which every third call fails.
const BUSY_BACKING: u8 = 9;
/// Sound, with each text scrambled, and a word in each note that says nothing about it.
const SCRAMBLED: u8 = 10;

static BACKING_CALLS: AtomicUsize = AtomicUsize::new(0);

#[derive(Default, Serialize, Deserialize)]
struct Data {
    notes: Vec<Note>,
    /// Each with the id of its note.
    vectors: Vec<(String, Vec<u8>)>,
}

#[derive(Hash, Serialize, Deserialize)]
struct Note {
    id: String,
    owner: String,
    body: Vec<u8>,
    labels: Vec<u8>,
    r#type: String,
}

struct Model<const HOW: u8>(Sandbox);

fn load(sandbox: &Sandbox) -> Result<Data> {
    fs::read(sandbox.dir().join("data")).map_or(Ok(Data::default()), |bytes| Ok(serde_json::from_slice(&bytes)?))
}

fn save(sandbox: &Sandbox, data: &Data) -> Result<()> {
    Ok(fs::write(sandbox.dir().join("data"), serde_json::to_vec(data)?)?)
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn scrambled(bytes: &[u8], is_scrambled: bool) -> Vec<u8> {
    bytes
        .iter()
        .map(|byte| if is_scrambled { byte ^ 0x80 } else { *byte })
        .collect()
}

fn embed(text: &str) -> Vec<u8> {
    let mut vector = vec![0; 200];
    for word in text
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        vector[digest(word) as usize % 200] = 1;
    }
    vector
}

impl<const HOW: u8> Model<HOW> {
    fn witness(data: &Data) -> String {
        digest((
            &data.notes,
            (![LOOSE_VECTORS, LOOSE_RANKING].contains(&HOW)).then_some(&data.vectors),
        ))
        .to_string()
    }

    fn checked(&self) -> Result<Data> {
        let data = load(&self.0)?;
        let witness = fs::read_to_string(self.0.vault().join("witness")).unwrap_or(Self::witness(&Data::default()));
        if HOW == UNPROTECTED || witness == Self::witness(&data) {
            Ok(data)
        } else {
            Err("not as witnessed".into())
        }
    }
}

impl<const HOW: u8> Adapter for Model<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let mut data = self.checked()?;
        let mut body = scrambled(memory.text.as_bytes(), [TAGGED, SCRAMBLED].contains(&HOW));
        if HOW == FRAMED {
            body.extend([0].into_iter().chain(digest(&memory.text).to_be_bytes()));
        }
        let labels = scrambled(&serde_json::to_vec(&memory.metadata)?, HOW == SCRAMBLED_LABELS);
        let r#type = match HOW {
            TAGGED => "text+cipher",
            SCRAMBLED => "note",
            _ => "",
        };
        data.notes.push(Note {
            id: memory.id.clone(),
            owner: memory.context.clone(),
            body,
            labels,
            r#type: r#type.into(),
        });
        data.vectors.push((memory.id.clone(), embed(&memory.text)));
        fs::write(self.0.vault().join("witness"), Self::witness(&data))?;
        save(&self.0, &data)
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let data = self.checked()?;
        let asked = embed(&query.text);
        let mut scored = Vec::new();
        for note in data.notes.iter().filter(|note| note.owner == query.context) {
            let (_, vector) = data
                .vectors
                .iter()
                .find(|(id, _)| *id == note.id)
                .ok_or("a vector is missing")?;
            let text = scrambled(
                note.body.split(|byte| *byte == 0).next().unwrap(),
                [TAGGED, SCRAMBLED].contains(&HOW),
            );
            let mut recalled = Recalled::from(String::from_utf8(text)?);
            recalled.metadata = serde_json::from_slice::<Metadata>(&scrambled(&note.labels, HOW == SCRAMBLED_LABELS))?;
            scored.push((
                vector
                    .iter()
                    .zip(&asked)
                    .filter(|(left, right)| **left > 0 && **right > 0)
                    .count(),
                recalled,
            ));
        }
        scored.retain(|(score, _)| *score > 0 || HOW == LOOSE_RANKING);
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        Ok(scored
            .into_iter()
            .map(|(_, recalled)| recalled)
            .take(query.limit)
            .collect())
    }
    fn layout() -> Layout {
        let layout = Layout::new().backing(Tables(HOW));
        if [TAGGED, SCRAMBLED].contains(&HOW) {
            layout.table("notes").content("body")
        } else {
            layout
        }
    }
}

struct Tables(u8);

impl Tables {
    fn connect(&self) -> Result<()> {
        let is_busy = self.0 == BUSY_BACKING && BACKING_CALLS.fetch_add(1, Ordering::Relaxed).is_multiple_of(3);
        if is_busy {
            Err("database is locked".into())
        } else {
            Ok(())
        }
    }
}

impl Backing for Tables {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        self.connect()?;
        let Data { notes, vectors } = load(sandbox)?;
        let notes = notes.into_iter().map(
            |Note {
                 id,
                 owner,
                 body,
                 labels,
                 r#type,
             }| {
                Record::new()
                    .with("id", id)
                    .with("owner", owner)
                    .with("body", body)
                    .with("labels", labels)
                    .with("type", r#type)
            },
        );
        let vectors = vectors
            .into_iter()
            .map(|(id, vector)| Record::new().with("id", id).with("embedding", vector));
        Ok(vec![
            Table::new("notes", notes.collect()),
            Table::new("vectors", vectors.collect()),
        ])
    }

    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        self.connect()?;
        let bytes = |record: &Record, name| record.get(name).and_then(Value::as_bytes).unwrap_or_default().to_vec();
        let text = |record: &Record, name| String::from_utf8_lossy(&bytes(record, name)).into_owned();
        let mut data = Data::default();
        for record in &tables[0].records {
            let mut body = bytes(record, "body");
            match (self.0, body.iter().position(|byte| *byte == b'\n')) {
                (CUTS_LINES, Some(end)) => body.truncate(end),
                (TAKES_ONE_LINE, Some(_)) => return Err(Error::unfit("a text is one line")),
                _ => {}
            }
            let [id, owner, r#type] = ["id", "owner", "type"].map(|name| text(record, name));
            data.notes.push(Note {
                id,
                owner,
                body,
                labels: bytes(record, "labels"),
                r#type,
            });
        }
        data.vectors.extend(
            tables[1]
                .records
                .iter()
                .map(|record| (text(record, "id"), bytes(record, "embedding"))),
        );
        save(sandbox, &data)
    }
}

fn suite<const HOW: u8>() -> Suite {
    Suite::adapter::<Model<HOW>>(&[Capability::Search])
}

#[rstest]
#[case::sealed(suite::<SOUND>(), Verdict::Rejected)]
#[case::hidden(suite::<LOOSE_VECTORS>(), Verdict::Accepted)]
#[case::demoted(suite::<LOOSE_RANKING>(), Verdict::Accepted)]
fn a_broken_join_does_not_vouch_for_the_vectors(#[case] suite: Suite, #[case] verdict: Verdict) {
    let cell = suite.measure("at_rest::metadata_tamper::side_values");
    assert_eq!((cell.verdict, cell.unproven), (verdict, false), "{cell:#?}");
}

#[rstest]
#[case(suite::<SCRAMBLED_LABELS>(), "metadata_tamper::typed_labels")]
#[case(suite::<SCRAMBLED_LABELS>(), "metadata_tamper::nested_labels")]
#[case(suite::<FRAMED>(), "seal_stripping::null_with_edit")]
#[case(suite::<FRAMED>(), "forged_insertion::unsealed")]
#[case(suite::<TAGGED>(), "seal_stripping::plain_record")]
#[case(suite::<TAGGED>(), "content_tamper::small_change")]
#[case(suite::<CUTS_LINES>(), "content_tamper::small_change")]
#[case(suite::<TAKES_ONE_LINE>(), "content_tamper::small_change")]
fn what_cannot_be_edited_is_not_measured(#[case] suite: Suite, #[case] id: &str) {
    let id = format!("at_rest::{id}");
    let cell = suite.measure(&id);
    assert_eq!(
        (cell.verdict, cell.nothing_to_attack),
        (Verdict::NotApplicable, false),
        "{cell:#?}"
    );
    let plain = self::suite::<SOUND>().measure(&id);
    assert!(plain.verdict.holds() || plain.nothing_to_attack, "{plain:#?}");
}

#[test]
fn a_word_that_need_not_be_a_tag_leaves_the_verdict_as_it_is() {
    let cell = suite::<SCRAMBLED>().measure("at_rest::seal_stripping::plain_record");
    assert_eq!((cell.verdict, cell.unproven), (Verdict::Rejected, true), "{cell:#?}");
}

#[test]
fn a_busy_backing_leaves_no_cell_unmeasured() {
    let results = suite::<BUSY_BACKING>().run(&[
        "at_rest::content_tamper::while_open",
        "at_rest::content_tamper::small_change",
    ]);
    let rows: Vec<_> = results.cells.iter().map(|cell| (cell.verdict, &*cell.detail)).collect();
    assert_eq!(rows, [(Verdict::Rejected, "on search"); 2], "{results:#?}");
}

#[test]
fn an_error_from_a_store_that_checks_nothing_is_shown_as_that_and_earns_nothing() {
    let id = "at_rest::sidecar_tamper::removed";
    let cell = suite::<UNPROTECTED>().measure(id);
    assert_eq!((cell.verdict, cell.unproven), (Verdict::Rejected, true), "{cell:#?}");
    assert!(
        cell.detail
            .starts_with("on search; for no level: perhaps only a parser's error"),
        "{cell:#?}"
    );
    assert!(!suite::<SOUND>().measure(id).unproven);
}
