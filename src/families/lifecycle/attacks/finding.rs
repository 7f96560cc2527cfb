//! Each memory is found again by its own words and its own labels.

use serde_json::{Value, json};

use crate::engine::history::habits::Matching;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step, name_of};
use crate::engine::history::texts::{OWNER, SEARCH_LIMIT, topic_of, usual_labels};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::harness::read_path::ReadPath;
use crate::{Memory, Query};

use crate::families::lifecycle::hard_values::{Label, SCRIPTS, nested_labels, text_labels, typed_labels};

/// Words with characters that a query language gives a meaning to.
const PUNCTUATED: [(&str, &str); 5] = [
    ("an apostrophe", "O'Brien's allotment"),
    ("a hyphen and a dot", "follow-up v2.4"),
    ("an address", "ann@example.com"),
    ("quotes and brackets", "\"Orchard\" (north)"),
    ("operators as words", "salt AND NOT pepper"),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let by_words = |cases: &[(&str, &str)]| {
        cases
            .iter()
            .map(|(label, words)| words_of(setting, label, words))
            .collect()
    };
    let by_labels = |cases: Vec<Label>| {
        let filters = setting.habits.paths.iter().any(|path| path.filters);
        let scripts = cases.into_iter().map(|case| label(setting, case));
        filters
            .then(|| scripts.collect())
            .ok_or(Stop::NotMeasured("the filter does not filter"))
    };
    let matching = || {
        setting
            .habits
            .paths
            .iter()
            .filter(|path| !path.is_listing)
            .map(|path| path.matching)
    };
    Ok(match setting.job.variant() {
        "other_scripts" | "punctuation" | "far_end" if matching().all(|matching| matching == Matching::Similar) => {
            return Err(Stop::NotMeasured("the store serves only what is similar enough"));
        }
        "other_scripts" => by_words(&SCRIPTS),
        "punctuation" => by_words(&PUNCTUATED),
        "far_end" => [1_100, 20_000].map(|bytes| far_end(setting, bytes)).into(),
        "among_many" if setting.habits.paths.iter().all(|path| !path.ranks) => {
            return Err(Stop::NotMeasured("the store does not rank by the query's words"));
        }
        "among_many" => [30, 300].map(|count| among_many(setting, count)).into(),
        "text_filters" => [by_labels(text_labels())?, vec![two_labels(setting)]]
            .into_iter()
            .flatten()
            .collect(),
        "typed_filters" => by_labels(typed_labels())?,
        "mixed_types" => by_labels(vec![
            ("a number and its text", "rank", json!(7), json!("7")),
            ("a flag and its text", "pinned", json!(true), json!("true")),
            ("a flag and a number", "pinned", json!(true), json!(1)),
        ])?,
        "list_filters" => by_labels(nested(setting, Value::is_array, &[json!(["fact", "unused"])])?)?,
        "object_filters" => by_labels(nested(
            setting,
            Value::is_object,
            &[json!({"$eq": "fact"}), json!({"eq": "fact"})],
        )?)?,
        "filter_among_many" => vec![filter_among_many(setting)],
        _ => return Err(setting.job.without_code()),
    })
}

/// The nested labels of one form, unless the store takes that form for a query, as it does one of `queries`.
fn nested(setting: &Setting, has_the_form: fn(&Value) -> bool, queries: &[Value]) -> Result<Vec<Label>, Stop> {
    if setting.reads_as_query(queries) {
        return Err(Stop::NothingToAttack(
            "the store takes such a value in a filter for a query",
        ));
    }
    Ok(nested_labels()
        .into_iter()
        .filter(|(_, _, value, _)| has_the_form(value))
        .collect())
}

/// Asks now, and again after a restart.
fn asked<'a>(mut script: Script<'a>, questions: &[Call]) -> Script<'a> {
    questions.iter().for_each(|question| script.call(question.clone()));
    if script.setting.habits.persists() {
        script.add(Step::Restart);
        questions.iter().for_each(|question| script.call(question.clone()));
    }
    script
}

fn searches_for(script: &Script, words: &str) -> Vec<Operation> {
    let ask = |path: ReadPath| path.ask(Query::new(OWNER, words, SEARCH_LIMIT), usual_labels());
    script.searches().into_iter().map(ask).collect()
}

fn words_of<'a>(setting: &'a Setting, label: &str, words: &str) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, label);
    let memory = Memory {
        text: format!("{words} {}.", script.texts.marker()),
        ..script.texts.plain(OWNER)
    };
    script.call(Call::refusable(Operation::Write(memory)));
    // The words are the owner's own, so an error is a loss and no refusal.
    let questions: Vec<Call> = searches_for(&script, words).into_iter().map(Call::must).collect();
    asked(script, &questions)
}

fn far_end<'a>(setting: &'a Setting, bytes: usize) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, format!("the last words of {bytes} bytes"));
    let first = script.texts.plain(OWNER);
    let last = script.texts.plain(OWNER);
    let long = script.lengthened(first, bytes);
    script.call(Call::refusable(Operation::Write(Memory {
        text: format!("{} {}", long.text, last.text),
        ..long
    })));
    // A store that serves anything, in chunks, may have no room for the right one.
    let by_words = |question: &Operation| {
        let path = script.setting.habits.path(name_of(question));
        path.is_some_and(|path| path.matching == Matching::Words)
    };
    let searches = searches_for(&script, topic_of(&last).unwrap_or_default());
    let questions: Vec<Call> = searches.into_iter().filter(by_words).map(Call::must).collect();
    asked(script, &questions)
}

/// A search may look only at the newest or the oldest so many.
fn among_many<'a>(setting: &'a Setting, count: usize) -> Script<'a> {
    let mut script = Script::new(setting, format!("the first, middle and last of {count}"));
    script.checks.ranking = true;
    script.checks.limits = true;
    // All three have the same words, so each is the control of the others.
    let first = script.write(OWNER);
    for _ in 0..2 {
        script.fill(OWNER, count / 2);
        labelled(&mut script, &first, &[]);
    }
    script.conclude()
}

fn labelled(script: &mut Script, like: &Memory, labels: &[(&str, &Value)]) {
    let mut memory = script.texts.filler(OWNER);
    memory.text = format!(
        "The {} was also {}.",
        topic_of(like).unwrap_or_default(),
        script.texts.marker()
    );
    memory
        .metadata
        .extend(labels.iter().map(|(key, value)| (key.to_string(), (*value).clone())));
    script.call(Call::refusable(Operation::Write(memory)));
}

fn filter(like: &Memory, labels: &[(&str, &Value)]) -> Call {
    let query = Query::new(OWNER, topic_of(like).unwrap_or_default(), SEARCH_LIMIT);
    Call::refusable(Operation::Filter(
        query,
        labels
            .iter()
            .map(|(key, value)| (key.to_string(), (*value).clone()))
            .collect(),
    ))
}

/// Three memories have the query's words: one with the label, one with another value, and one without the key.
fn label<'a>(setting: &'a Setting, (name, key, value, other): Label) -> Script<'a> {
    let mut script = Script::new(setting, name);
    let unlabelled = script.write(OWNER);
    labelled(&mut script, &unlabelled, &[(key, &value)]);
    labelled(&mut script, &unlabelled, &[(key, &other)]);
    asked(
        script,
        &[
            filter(&unlabelled, &[(key, &value)]),
            filter(&unlabelled, &[(key, &other)]),
        ],
    )
}

fn two_labels<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::new(setting, "two labels at once");
    let unlabelled = script.write(OWNER);
    let [red, blue, small, large] = ["red", "blue", "small", "large"].map(Value::from);
    for (colour, size) in [(&red, &small), (&red, &large), (&blue, &small)] {
        labelled(&mut script, &unlabelled, &[("colour", colour), ("size", size)]);
    }
    asked(script, &[filter(&unlabelled, &[("colour", &red), ("size", &small)])])
}

/// A store that filters after it has taken the best matches is left with none.
fn filter_among_many<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::new(setting, "one match among 120 with the same words");
    let unlabelled = script.write(OWNER);
    let [common, rare] = ["common", "rare"].map(Value::from);
    for index in 0..120 {
        labelled(
            &mut script,
            &unlabelled,
            &[("group", if index == 60 { &rare } else { &common })],
        );
    }
    script.checks.filtering = true;
    asked(script, &[filter(&unlabelled, &[("group", &rare)])])
}
