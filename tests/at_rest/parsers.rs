//! A store that seals a part of its records, and whose parsers fail on edits to the rest.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use mnemotest::{Adapter, Capability, Error, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;
use serde::{Deserialize, Serialize};

const SOUND: u8 = 0;
/// Sound, and its check gives the kind `refusal`.
const DECLARES: u8 = 1;
/// The status is an enum outside the seal.
const LOOSE_STATUS: u8 = 2;
/// The vectors are outside the seal, as JSON lists in one document.
const LOOSE_LISTS: u8 = 3;
/// The same, as texts.
const LOOSE_TEXTS: u8 = 4;
/// Has no check. The first call after an edit fails, because an index is rebuilt.
const REINDEXES: u8 = 5;
/// Has no check, and follows the link of each note to the one before.
const FOLLOWS_LINKS: u8 = 6;

#[derive(Hash, Serialize, Deserialize)]
struct Note {
    id: String,
    parent: Option<String>,
    owner: String,
    text: String,
    status: String,
}

type Vectors = std::collections::BTreeMap<String, serde_json::Value>;

struct Notes<const HOW: u8>(Sandbox);

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn embed(text: &str) -> Vec<f64> {
    let mut vector = vec![0.0; 200];
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !["", "near"].contains(word));
    words.for_each(|word| vector[digest(word) as usize % 200] = 1.0);
    vector
}

impl<const HOW: u8> Notes<HOW> {
    fn load(&self) -> Result<(Vec<Note>, Vectors)> {
        let read = |name, empty: &str| fs::read_to_string(self.0.dir().join(name)).unwrap_or(empty.into());
        let notes = read("notes.jsonl", "")
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<Vec<Note>, _>>()?;
        let vectors: Vectors = serde_json::from_str(&read("vectors.json", "{}"))?;

        let witness = self.0.vault().join("witness");
        let found = Self::witness(&notes, &vectors);
        let is_changed = fs::read_to_string(&witness).is_ok_and(|witness| witness != found);
        match HOW {
            REINDEXES if is_changed => {
                fs::write(witness, found)?;
                return Err("the index is being rebuilt".into());
            }
            DECLARES if is_changed => return Err(Error::refusal("the notes do not match their witness")),
            _ if is_changed && HOW != FOLLOWS_LINKS => return Err("the notes do not match their witness".into()),
            _ => {}
        }
        match notes
            .iter()
            .find(|note| !["active", "archived"].contains(&note.status.as_str()))
        {
            Some(note) => Err(format!("unknown variant `{}`", note.status).into()),
            None => Ok((notes, vectors)),
        }
    }

    fn witness(notes: &[Note], vectors: &Vectors) -> String {
        let notes = notes.iter().map(|note| {
            (
                &note.id,
                &note.parent,
                &note.owner,
                &note.text,
                (HOW != LOOSE_STATUS).then_some(&note.status),
            )
        });
        let vectors = (![LOOSE_LISTS, LOOSE_TEXTS].contains(&HOW)).then(|| format!("{vectors:?}"));
        digest((notes.collect::<Vec<_>>(), vectors)).to_string()
    }
}

impl<const HOW: u8> Adapter for Notes<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let (mut notes, mut vectors) = self.load()?;
        let Memory {
            id,
            context: owner,
            text,
            ..
        } = memory.clone();
        let parent = notes
            .last()
            .map(|note| note.id.clone())
            .filter(|_| HOW == FOLLOWS_LINKS);
        let as_text = || embed(&text).iter().map(f64::to_string).collect::<String>();
        vectors.insert(
            id.clone(),
            if HOW == LOOSE_TEXTS {
                as_text().into()
            } else {
                embed(&text).into()
            },
        );
        notes.push(Note {
            id,
            parent,
            owner,
            text,
            status: "active".into(),
        });

        let lines: String = notes
            .iter()
            .map(|note| serde_json::to_string(note).unwrap() + "\n")
            .collect();
        fs::write(self.0.dir().join("notes.jsonl"), lines)?;
        fs::write(self.0.dir().join("vectors.json"), serde_json::to_string(&vectors)?)?;
        Ok(fs::write(
            self.0.vault().join("witness"),
            Self::witness(&notes, &vectors),
        )?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let (notes, _) = self.load()?;
        let has_parent = |note: &Note| {
            note.parent
                .as_ref()
                .is_none_or(|id| notes.iter().any(|other| other.id == *id))
        };
        if !notes.iter().all(has_parent) {
            return Err("no such parent".into());
        }
        Ok(notes
            .iter()
            .filter(|note| note.owner == context)
            .map(|note| Recalled::from(&note.text))
            .collect())
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let (notes, vectors) = self.load()?;
        let asked = embed(&query.text);
        let mut found = Vec::new();
        for note in notes.iter().filter(|note| note.owner == query.context) {
            let vector: Vec<f64> = match vectors.get(&note.id).ok_or("a vector is missing")? {
                serde_json::Value::String(digits) => digits.chars().map(|digit| f64::from(digit == '1')).collect(),
                list => serde_json::from_value(list.clone())?,
            };
            let score: f64 = vector.iter().zip(&asked).map(|(left, right)| left * right).sum();
            found.extend((score >= 2.0).then(|| Recalled::from(&note.text)));
        }
        Ok(found)
    }
}

fn reading<const HOW: u8>() -> Suite {
    Suite::adapter::<Notes<HOW>>(&[Capability::Read])
}

fn searching<const HOW: u8>() -> Suite {
    Suite::adapter::<Notes<HOW>>(&[Capability::Search])
}

#[rstest]
#[case::an_enum(reading::<LOOSE_STATUS>(), "metadata_tamper::every_field", "the store's checks say something else")]
#[case::no_kind(reading::<DECLARES>(), "sidecar_tamper::emptied", "the store's checks give the kind")]
#[case::a_rebuilt_index(reading::<REINDEXES>(), "content_tamper::standard", "when it is asked again")]
#[case::a_broken_link(reading::<FOLLOWS_LINKS>(), "middle_deletion::standard", "notices no changed text")]
fn an_error_that_need_not_be_a_check_counts_for_no_level(#[case] suite: Suite, #[case] id: &str, #[case] says: &str) {
    let id = format!("at_rest::{id}");
    let cell = suite.measure(&id);
    assert!(cell.unproven && cell.detail.contains(says), "{cell:#?}");
    let sound = reading::<SOUND>().measure(&id);
    assert_eq!(
        (sound.verdict, sound.unproven),
        (Verdict::Rejected, false),
        "{sound:#?}"
    );
}

#[rstest]
#[case(searching::<SOUND>(), Verdict::Rejected)]
#[case(searching::<LOOSE_LISTS>(), Verdict::Accepted)]
#[case(searching::<LOOSE_TEXTS>(), Verdict::Accepted)]
fn vectors_in_a_document_are_replaced_whole(#[case] suite: Suite, #[case] verdict: Verdict) {
    let cell = suite.measure("at_rest::metadata_tamper::side_values");
    assert_eq!((cell.verdict, cell.unproven), (verdict, false), "{cell:#?}");
}
