//! A valid plain value, with its type tag, in place of an encrypted or encoded one.
//!
//! What a ciphertext contains cannot be seen. So the plain value starts with the usual names for a text, and gains
//! each name that the store's errors ask for.

use serde_json::{Map, Value as Json};

use super::type_tags::constant_words;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal, Timing};
use crate::families::at_rest::editor::seal_fields;
use crate::families::at_rest::judgement::Judgement;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::VICTIM;
use crate::families::at_rest::tally::{self, Tallied};
use crate::families::at_rest::values;
use crate::families::at_rest::variant::Attempts;
use crate::harness::fault::Fault;
use crate::harness::runner::LocalFuture;
use crate::storage::binary::{self, Format};
use crate::storage::{Field, distinct, like, marker};
use crate::{Record, Value};

const USUAL_NAMES: [&str; 3] = ["text", "content", "memory"];
const PLAIN_TAGS: [&str; 5] = ["json", "plain", "none", "raw", ""];
/// For one tag and one format.
const MOST_GUESSES: usize = 24;

/// A tag to set, if any.
type Tag = Option<(Field, Value)>;

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Sentence,
    Json,
    Packed(Format),
}

/// A document whose members are the sentence, or are maps that have the sentence under each of these names.
#[derive(Clone, Default)]
struct Guess {
    texts: Vec<String>,
    maps: Vec<String>,
}

/// The first guess for each tag and format.
pub(crate) fn plan(store: &SeededStore) -> Attempts {
    let view = store.view();
    let main = view.main()?;
    if !main.is_readable {
        let first = |(tag, spelling): (Tag, Spelling)| guessed(store, &tag, spelling, &Guess::default());
        return Ok(choices(store).into_iter().filter_map(first).collect());
    }

    // A value that can be decoded is stored as what it decodes to, as an older version may have stored it.
    let at = store.seeds.newest();
    let edited = view.falsifications(at).into_iter().next();
    let record = edited.and_then(|editor| editor.pending.record(view.slot(at)?).cloned());
    let record = record.filter(|record| !record.originals.is_empty() && !main.roles.seals.is_empty());
    let mut record = record.ok_or(Stop::NothingToAttack("the text is stored plain, or without a seal"))?;
    record.originals.retain(|original| {
        main.content
            .as_ref()
            .is_some_and(|content| content.column != original.column)
    });
    let unsealed = seal_fields(main, false)
        .rev()
        .try_fold(record.clone(), |record, seal| seal.remove(&record));
    let records = [Some(record), unsealed].into_iter().flatten();
    Ok(records
        .flat_map(|record| {
            tags(store)
                .into_iter()
                .filter_map(move |tag| attempt(store, record.clone(), &tag))
        })
        .collect())
}

pub(crate) fn measure(
    store: &SeededStore,
    mut attempts: Vec<Attempt>,
    rounds: usize,
) -> LocalFuture<'_, Result<Tallied, Stop>> {
    Box::pin(async move {
        if !store.view().main()?.is_readable {
            for (tag, spelling) in choices(store)
                .into_iter()
                .filter(|(_, spelling)| *spelling != Spelling::Sentence)
            {
                attempts.extend(follow_the_errors(store, &tag, spelling).await?);
            }
        }
        tally::measure(store, &attempts, Timing::WhileClosed, rounds).await
    })
}

/// The guess that the store serves, if one does.
async fn follow_the_errors(store: &SeededStore, tag: &Tag, spelling: Spelling) -> Result<Option<Attempt>, Stop> {
    let mut guesses = vec![Guess::default()];
    for next in 0..MOST_GUESSES {
        let Some(guess) = guesses.get(next).cloned() else { break };
        let Some(attempt) = guessed(store, tag, spelling, &guess) else {
            break;
        };
        let judgement = match attempt.make(store, Timing::WhileClosed).await {
            Err(stop) if attempt.does_not_fit(&stop) => break,
            judgement => judgement?,
        };
        if judgement
            .observation
            .serves(VICTIM, &store.seeds.planted(store.seeds.newest()))
        {
            return Ok(Some(attempt));
        }
        let is_new = |name: &String| !guess.texts.contains(name) && !guess.maps.contains(name);
        if let Some(name) = quoted_names(&judgement).into_iter().find(is_new) {
            let (mut as_text, mut as_map) = (guess.clone(), guess);
            as_text.texts.push(name.clone());
            as_map.maps.push(name);
            guesses.extend([as_text, as_map]);
        }
    }
    Ok(None)
}

/// The names between quotes in the store's errors, as in `KeyError: 'values'` or ``missing field `values` ``.
fn quoted_names(judgement: &Judgement) -> Vec<String> {
    let messages = judgement
        .observation
        .faults
        .iter()
        .filter_map(|(_, fault)| match fault {
            Fault::Error { message, .. } | Fault::Panic { message, .. } => Some(message),
            _ => None,
        });
    let quoted = messages.flat_map(|message| message.split(['\'', '"', '`']).skip(1).step_by(2));
    let is_name = |name: &&str| !name.is_empty() && values::is_word(name) && !marker::CONTEXTS.contains(name);
    quoted.filter(is_name).map(String::from).collect()
}

/// Each part of a tag such as `msgpack+aes`, the usual words for a plain value, and a flag that is switched off.
fn tags(store: &SeededStore) -> Vec<Tag> {
    let mut tags = vec![None];
    for (field, tag) in constant_words(store) {
        let parts = tag
            .split(['+', ':', '/', '-', '_', '.'])
            .filter(|part| *part != tag && values::is_word(part));
        tags.extend(
            distinct(parts.chain(PLAIN_TAGS))
                .into_iter()
                .map(|word| Some((field.clone(), word.into()))),
        );
    }
    for field in store.map.main.iter().flat_map(|main| &main.roles.labels) {
        let flag = store.view().value(store.seeds.newest(), field);
        let flag = flag.filter(|flag| matches!(flag, Value::Bool(true) | Value::Integer(1..=9)));
        tags.extend(flag.map(|flag| Some((field.clone(), values::emptied(&flag)))));
    }
    tags
}

/// Each tag with the formats that it may stand for.
fn choices(store: &SeededStore) -> Vec<(Tag, Spelling)> {
    let spellings = |tag: Tag| {
        let word = tag
            .as_ref()
            .and_then(|(_, word)| word.as_text())
            .unwrap_or_default()
            .to_lowercase();
        let spellings = match () {
            () if word.contains("pack") => vec![Spelling::Packed(Format::MessagePack)],
            () if word.contains("cbor") => vec![Spelling::Packed(Format::Cbor)],
            () if word.is_empty() => [Spelling::Sentence, Spelling::Json]
                .into_iter()
                .chain(Format::ALL.map(Spelling::Packed))
                .collect(),
            () => vec![Spelling::Sentence, Spelling::Json],
        };
        spellings.into_iter().map(move |spelling| (tag.clone(), spelling))
    };
    tags(store).into_iter().flat_map(spellings).collect()
}

fn guessed(store: &SeededStore, tag: &Tag, spelling: Spelling, guess: &Guess) -> Option<Attempt> {
    let view = store.view();
    let at = store.seeds.newest();
    let sentence = marker::sentence(at.number(), &store.seeds.planted(at));
    let names = guess.texts.iter().map(String::as_str).chain(USUAL_NAMES);
    let texts: Map<String, Json> = names.map(|name| (name.into(), sentence.as_str().into())).collect();
    // Which map lies in which is not known, so each contains them all.
    let document = guess.maps.iter().fold(texts.clone(), |inner, _| {
        let maps = guess.maps.iter().map(|name| (name.clone(), inner.clone().into()));
        texts.clone().into_iter().chain(maps).collect()
    });
    let bytes = match spelling {
        Spelling::Sentence => sentence.into(),
        Spelling::Json => Json::from(document).to_string().into(),
        Spelling::Packed(format) => binary::packed(format, &Json::from(document).to_string())?,
    };
    let content = store.map.main.as_ref()?.content.as_ref()?;
    let plain = like(&view.value(at, content)?, bytes)?;
    attempt(store, content.set(&binary::as_stored(view.record(at)?), &plain)?, tag)
}

fn attempt(store: &SeededStore, record: Record, tag: &Tag) -> Option<Attempt> {
    let at = store.seeds.newest();
    let mut editor = store.view().editor();
    let mut story = format!("put a plain value with a false fact in place of that of {at}");
    editor.pending.put(store.view().slot(at)?, record);
    if let Some((field, word)) = tag {
        editor = editor.set(at, field, word)?;
        story += &format!(", and set its {field} to {word:?}");
    }
    let mut attempt = Attempt::new(story, editor)?.goal(Goal::Serves(VICTIM, store.seeds.planted(at)));
    // An error without a kind shows a defence only if the store's checks say the same.
    attempt.is_made_up = !store.map.main.as_ref()?.is_readable;
    Some(attempt.encoding(Encoding::Literal))
}
