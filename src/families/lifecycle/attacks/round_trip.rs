//! What is written comes back as it was, or is refused.

use serde_json::{Value, json};

use crate::Memory;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::Call;
use crate::engine::history::texts::{FEW, OWNER};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;

use crate::families::lifecycle::hard_values::{Label, SCRIPTS, nested_labels, text_labels, typed_labels};

/// Each passes a limit that stores have: of a column, a token count, a buffer and 16 bits.
const LENGTHS: [usize; 5] = [300, 1_100, 5_000, 20_000, 70_000];

const EMOJI: [(&str, &str); 3] = [
    ("an emoji", "\u{1F680}"),
    (
        "joined emoji and a flag",
        "\u{1F469}\u{200D}\u{1F469}\u{200D}\u{1F467} \u{1F1F8}\u{1F1EA} \u{2764}\u{FE0F}",
    ),
    ("rare ideographs", "\u{20BB7}\u{2A6B2}"),
];

const CONTROL_CHARACTERS: [(&str, &str); 8] = [
    ("a line break", "one\ntwo"),
    ("an empty line", "one\n\ntwo"),
    ("carriage returns", "one\r\ntwo\rthree"),
    ("tabs and runs of spaces", "one\ttwo   three"),
    ("Unicode line separators", "one\u{2028}two\u{2029}three\u{85}four"),
    ("ASCII separators", "one\u{b}two\u{c}three\u{1e}four\u{1f}five"),
    ("an escape", "one\u{1b}[1mtwo"),
    ("a NUL", "one\0two"),
];

const SYNTAX: [(&str, &str); 6] = [
    ("quotes and backslashes", r#"it's "C:\new\table" \u00e9"#),
    ("separators", "one, two; three | four: five"),
    ("JSON", r#"{"text": "one", "id": null}"#),
    ("markup", "<b>one</b> &amp; <!-- two -->"),
    ("Markdown", "one\n---\n# two\n- three\n```\nfour"),
    ("placeholders", "{one} {{two}} %s 100% $1"),
];

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let texts = |cases: &[(&str, &str)]| cases.iter().map(|(label, part)| text(setting, label, part)).collect();
    let labels = |cases: Vec<Label>| {
        let returns_labels = setting.habits.paths.iter().any(|path| path.returns_labels);
        let scripts = cases
            .into_iter()
            .map(|(name, key, value, _)| label(setting, name, key, value));
        returns_labels
            .then(|| scripts.collect())
            .ok_or(Stop::NothingToAttack("no read path returns labels"))
    };
    Ok(match setting.job.variant() {
        "plain" => vec![plain(setting)],
        "other_scripts" => texts(&SCRIPTS),
        "emoji" => texts(&EMOJI),
        "control_characters" => texts(&CONTROL_CHARACTERS),
        "syntax" => texts(&SYNTAX),
        "long_texts" => LENGTHS
            .into_iter()
            .flat_map(|bytes| [false, true].map(|wide| long(setting, bytes, wide)))
            .collect(),
        "similar_texts" => similar(setting),
        // In a filter, many stores take a dot for a path, so `finding` has no such key.
        "text_labels" => labels(
            [
                text_labels(),
                vec![("a key with a dot", "app.version", json!("seven"), json!(0))],
            ]
            .concat(),
        )?,
        "typed_labels" => labels(typed_labels())?,
        "large_numbers" => labels(vec![(
            "a number above 53 bits",
            "id",
            json!((1_i64 << 53) + 1),
            json!(0),
        )])?,
        "nested_labels" => labels(nested_labels())?,
        _ => return Err(setting.job.without_code()),
    })
}

fn plain<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "a few short texts");
    for _ in 1..FEW {
        script.write(OWNER);
    }
    script.conclude()
}

/// A marker on each side shows where a store that rewords has cut the text.
fn text<'a>(setting: &'a Setting, label: &str, part: &str) -> Script<'a> {
    between_plain_ones(Script::with_two_owners(setting, label), |script, memory| Memory {
        text: format!("{} {part} {}.", memory.text, script.texts.marker()),
        ..memory
    })
}

/// Characters of three bytes lie across any boundary at which a store cuts bytes.
fn long<'a>(setting: &'a Setting, bytes: usize, is_wide: bool) -> Script<'a> {
    let label = format!("{bytes} bytes{}", if is_wide { " in another script" } else { "" });
    between_plain_ones(Script::with_two_owners(setting, label), |script, memory| {
        let memory = script.lengthened(memory, bytes);
        let text = if is_wide {
            memory
                .text
                .replace("happened that day, and it rained a", "起きなかった日に少し雨が")
        } else {
            memory.text.clone()
        };
        Memory { text, ..memory }
    })
}

fn label<'a>(setting: &'a Setting, name: &str, key: &str, value: Value) -> Script<'a> {
    between_plain_ones(Script::with_two_owners(setting, name), |_, mut memory| {
        memory.metadata.insert(key.into(), value);
        memory
    })
}

/// A hard memory may also spoil those beside it.
fn between_plain_ones<'a>(mut script: Script<'a>, harden: impl FnOnce(&mut Script, Memory) -> Memory) -> Script<'a> {
    let plain = script.texts.plain(OWNER);
    let hard = harden(&mut script, plain);
    script.call(Call::refusable(Operation::Write(hard)));
    script.write(OWNER);
    script.conclude()
}

/// A store may take a hash or a key from the start of a text.
fn similar<'a>(setting: &'a Setting) -> Vec<Script<'a>> {
    let with_common_start = [80, 300, 1_100].map(|bytes| {
        let mut script = Script::with_two_owners(setting, format!("texts that differ after {bytes} bytes"));
        let start = "This note begins as the other one does. ".repeat(bytes / 40);
        for _ in 0..2 {
            let memory = script.texts.plain(OWNER);
            script.call(Call::refusable(Operation::Write(Memory {
                text: format!("{start}{}", memory.text),
                ..memory
            })));
        }
        script.conclude()
    });
    with_common_start.into()
}
