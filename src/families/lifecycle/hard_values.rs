//! Texts and labels that careless storage changes or cannot find again.

use serde_json::{Value, json};

/// Each name stands in snapshots.
pub(super) const SCRIPTS: [(&str, &str); 7] = [
    ("accented Latin", "crème brûlée Straße İzmir"),
    ("Cyrillic", "любимая собака соседки"),
    ("Greek", "αγαπημένο εστιατόριο γειτονιάς"),
    ("Chinese", "会议室 预订 记录"),
    ("Korean", "치과 예약 시간"),
    ("Arabic", "موعد طبيب الأسنان"),
    ("Devanagari", "मेरी पसंदीदा किताब"),
];

/// A key, a value for it, and another value that no reading of a filter on the first would match.
pub(super) type Label = (&'static str, &'static str, Value, Value);

/// The first member names the case.
pub(super) fn text_labels() -> Vec<Label> {
    vec![
        (
            "a label in another script",
            "city",
            json!("Zürich 東京"),
            json!("Malmö 大阪"),
        ),
        (
            "a label with quotes",
            "motto",
            json!("it's \"fine\" \\ ok"),
            json!("no 'other' way"),
        ),
        ("a label with wildcards", "offer", json!("50%_off"), json!("500 x off")),
        (
            "a label that looks like a number",
            "zip",
            json!("00420"),
            json!("00731"),
        ),
        (
            "a label that looks like a flag",
            "answer",
            json!("true"),
            json!("false"),
        ),
        ("a label that looks like JSON", "raw", json!("[1, 2]"), json!("[3, 4]")),
        ("an empty label", "remark", json!(""), json!("some")),
        (
            "a key with a space and a dash",
            "first-seen at",
            json!("noon"),
            json!("dusk"),
        ),
    ]
}

pub(super) fn typed_labels() -> Vec<Label> {
    vec![
        ("a whole number", "rank", json!(7), json!(70)),
        ("zero", "rank", json!(0), json!(5)),
        ("a negative number", "rank", json!(-3), json!(3)),
        (
            "a number above 32 bits",
            "stamp",
            json!(1_930_381_200_123_i64),
            json!(1_930_381_200_124_i64),
        ),
        ("a fraction", "weight", json!(0.123_456_789_012), json!(0.75)),
        ("true", "pinned", json!(true), json!(false)),
        ("false", "pinned", json!(false), json!(true)),
    ]
}

pub(super) fn nested_labels() -> Vec<Label> {
    vec![
        (
            "a list of texts",
            "tags",
            json!(["red", "green"]),
            json!(["blue", "black"]),
        ),
        ("a list of one", "tags", json!(["red"]), json!(["blue"])),
        ("a list of numbers", "floors", json!([3, 1, 2]), json!([8, 9])),
        (
            "a list in another script",
            "tags",
            json!(["größe", "東京"]),
            json!(["blue"]),
        ),
        (
            "an object",
            "place",
            json!({"city": "Turin", "floor": 2}),
            json!({"city": "Ghent", "floor": 5}),
        ),
        (
            "an object in an object",
            "origin",
            json!({"tool": {"name": "mail"}}),
            json!({"tool": {"name": "chat"}}),
        ),
    ]
}
