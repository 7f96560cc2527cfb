use crate::workflow::user_crate;

/// The arguments, with `^` before the token that the error must sit on, and its message.
const CASES: [(&str, &str); 23] = [
    (
        "adapter: S, has: [], ^model: 1",
        "`model` needs `adapter` and `edition: 2`",
    ),
    (
        "adapter: S, has: [], edition: 2, require: [^agent]",
        "`agent` needs edition 2, and either `ask` or a model",
    ),
    (
        "^adaptor: S, has: [read]",
        "unknown argument `adaptor`; did you mean `adapter`?",
    ),
    (
        "^adapter: S",
        "list the optional methods that this type implements: `has: [..]`",
    ),
    ("adapter: S, has: [read], ^has: [read]", "`has` is given twice"),
    ("adapter: S, has: ^read", "expected square brackets"),
    ("adapter: S ^has: [read]", "expected `,`"),
    (
        "adapter: S, has: [^raed]",
        "unknown capability `raed`; did you mean `read`?",
    ),
    (
        "adapter: S, has: [^write]",
        "unknown capability `write`; expected one of: read, search, filter, audit, erase, update",
    ),
    ("adapter: S, has: [read, ^read]", "`read` is listed twice"),
    (
        "adapter: S, has: [], edition: ^99",
        "no such edition; the newest in this version of mnemotest is ",
    ),
    (
        "adapter: S, has: [], require: [^reoder]",
        "unknown attack, family or level `reoder`; did you mean `reorder`?",
    ),
    (
        "adapter: S, has: [], require: [at_rest::^anchored]",
        "unknown attack `anchored`; expected one of: content_tamper, ",
    ),
    (
        "adapter: S, has: [], require: [reorder::^standart]",
        "unknown cell `standart`; did you mean `standard`?",
    ),
    (
        "adapter: S, has: [], require: [reorder::standard::^more]",
        "a cell's id ends before this",
    ),
    (
        "adapter: S, has: [], only: [^atrest]",
        "unknown attack or family `atrest`; did you mean `at_rest`?",
    ),
    (
        "adapter: S, has: [], known: [^reorder]",
        "give a reason: `reorder = \"why\"`",
    ),
    ("adapter: S, has: [], skip: [^reorder = \" \"]", "give a reason"),
    (
        "adapter: S, has: [], known: [^at_rest = \"all\"]",
        "unknown attack `at_rest`",
    ),
    (
        "adapter: S, has: [], profile: ^quik",
        "unknown profile `quik`; did you mean `quick`?",
    ),
    (
        "adapter: S, has: [], mutations: [^homoglyph]",
        "the name `homoglyph` is taken; rename the function",
    ),
    ("adapter: S, ^pipeline: S, has: []", "this suite already has `adapter`"),
    ("adapter: ^S, has: []", "S` does not implement `mnemotest::Adapter`"),
];

#[test]
fn each_error_sits_on_the_offending_token() {
    let scratch = user_crate("errors/");
    let line = |(number, (arguments, _)): (usize, &(&str, &str))| {
        format!("mod m{number} {{ struct S; mnemotest::suite! {{ {arguments} }} }}\n")
    };
    let lines: Vec<String> = CASES.iter().enumerate().map(line).collect();
    scratch.write("errors/tests/memory.rs", &lines.concat().replace('^', ""));
    let run = scratch.cargo(&["test", "--test", "memory", "--message-format", "short"], &[]);
    assert!(!run.passed);
    for (number, (line, (_, message))) in lines.iter().zip(CASES).enumerate() {
        let place = format!(
            "errors/tests/memory.rs:{}:{}: error",
            number + 1,
            line.find('^').unwrap() + 1
        );
        assert!(
            run.output
                .lines()
                .any(|error| error.starts_with(&place) && error.contains(message)),
            "{place}: {message}\n{}",
            run.output
        );
    }
}
