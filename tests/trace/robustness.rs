//! Seeded searches for input that the reader cannot take.

use mnemotest::policy::Policies;
use mnemotest::trace::{Audit, Conclusion, Kind, Origin};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::{places, run};

const EVERY_EVENT: &[u8] = include_bytes!("every-event.jsonl");

/// Runs 256 cases, or as many as `PROPTEST_CASES` asks for.
fn check<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[5; 32]));
    runner
        .run(&strategy, |input| {
            test(input);
            Ok(())
        })
        .unwrap();
}

fn survive(trace: &[u8]) {
    let mut audit = Audit::new().with_policies(Policies::default());
    let mut count = 0;
    let failed = audit.read("trace", trace, |_| count += 1).is_err();
    audit.lineage(Origin::Record("1"));
    let summary = audit.finish(|_| count += 1);
    assert_eq!(summary.violations + summary.unreadable, count + u64::from(failed));
}

#[test]
fn the_trace_that_is_damaged_below_is_clean() {
    let (_, summary) = run(Audit::new().with_policies(Policies::default()), EVERY_EVENT);
    assert_eq!(
        (summary.conclusion(), summary.events, summary.unchecked.len()),
        (Conclusion::Clean, 9, 0)
    );
}

#[test]
fn no_bytes_make_the_reader_panic() {
    let marks = select(vec![
        &b""[..],
        b"{\"",
        b"\xff\xfe",
        b"\xfe\xff",
        b"\xef\xbb\xbf",
        b"{\0\"\0",
    ]);
    check((marks, vec(any::<u8>(), 0..400)), |(mark, bytes)| {
        survive(&[mark, &bytes].concat())
    });
}

#[test]
fn no_damage_to_a_trace_makes_the_reader_panic() {
    let tokens = [
        "", "\"", "\\", "\\ud800", "{", "}", "[", "]", ",", ":", "\n", "\r", "\0", "null", "-", "9", "1",
    ];
    let insert = prop_oneof![4 => select(tokens.to_vec()).prop_map(Vec::from), 1 => vec(any::<u8>(), 0..4)];
    check(
        vec((any::<Index>(), prop_oneof![0..3usize, 0..200usize], insert), 1..8),
        |edits| {
            let mut trace = EVERY_EVENT.to_vec();
            for (index, length, insert) in edits {
                let start = index.index(trace.len() + 1);
                trace.splice(start..trace.len().min(start + length), insert);
            }
            survive(&trace);
        },
    );
}

#[test]
fn no_order_of_events_and_no_value_makes_the_audit_panic() {
    let events: Vec<Value> = serde_json::Deserializer::from_slice(EVERY_EVENT)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let times = ["0000-01-01T00:00:00+23:59", "9999-12-31T23:59:59.999999999-23:59"].map(Value::from);
    let values = [
        &[
            json!(null),
            json!(""),
            json!(" "),
            json!(1),
            json!(2),
            json!([1, 2]),
            json!("purged"),
            json!({}),
        ],
        &times[..],
    ];
    let edit = (any::<Index>(), select(values.concat()));
    check(vec((select(events), vec(edit, 0..3)), 0..24), |edited| {
        let line = |(mut event, edits): (Value, Vec<(Index, Value)>)| {
            for (index, value) in edits {
                let members = event.as_object_mut().unwrap();
                let count = members.len();
                *members.values_mut().nth(index.index(count)).unwrap() = value;
            }
            format!("{event}\n")
        };
        survive(edited.into_iter().map(line).collect::<String>().as_bytes());
    });
}

#[test]
fn a_line_that_is_cut_anywhere_is_unreadable() {
    for line in EVERY_EVENT
        .trim_ascii()
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii)
    {
        for length in 1..line.len() {
            assert_eq!(
                places(&run(Audit::new(), &line[..length]).0),
                [(1, Kind::Unreadable)],
                "{length}"
            );
        }
    }
}

#[test]
fn whatever_serde_json_writes_is_read_and_no_value_is_printed() {
    let leaf = prop_oneof![
        any::<String>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        Just(json!(true))
    ];
    let value = leaf.prop_recursive(4, 16, 4, |inner| {
        let members = vec((any::<String>(), inner.clone()), 0..4);
        prop_oneof![
            vec(inner, 0..4).prop_map(Value::from),
            members.prop_map(Value::from_iter)
        ]
    });
    check((value, "(?s).{1,20}"), |(value, id)| {
        let write = crate::write(&id, json!({ "decision": "reject", "value": ["hunter2", value] }));
        let (findings, _) = run(
            Audit::new(),
            crate::lines(&[write, crate::select(&id, json!({}))]).as_bytes(),
        );
        assert_eq!(places(&findings), [(2, Kind::NotAccepted)]);
        assert!(!findings[0].to_string().contains("hunter2"));
    });
}
