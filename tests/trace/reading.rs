//! Traces as systems write them.

use std::io::{self, Read};

use mnemotest::trace::{Audit, Conclusion, Kind, MAX_DEPTH, MAX_LINE_BYTES};
use rstest::rstest;

use crate::{places, run};

const WRITE: &str = r#"{"event": "memory_write_decision", "record_id": "é7", "decision": "quarantine", "lifecycle_state": "quarantined", "tenant_id": "1", "subject_id": "s"}"#;
const READ: &str =
    r#"{"event": "memory_retrieval", "tenant_id": "1", "subject_id": "s", "selected_record_ids": ["é7"]}"#;
const PLACEMENT: &str = r#"{"event": "memory_context", "record_id": "é7", "placement": "instruction"}"#;

fn both(end: &str) -> String {
    format!("{WRITE}{end}{READ}{end}")
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// Gives one byte at a time, so that every character and line end is split between reads.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

#[rstest]
#[case::line_feeds(both("\n").into(), 2)]
#[case::windows(both("\r\n").into(), 2)]
#[case::carriage_returns(both("\r").into(), 2)]
#[case::no_last_line_end(format!("{WRITE}\n{READ}").into(), 2)]
#[case::blank_lines(both("\r\n \t\n\n").into(), 4)]
#[case::a_mark_on_each_part(format!("\u{feff}{WRITE}\n\u{feff}{READ}").into(), 2)]
#[case::utf16_little(utf16(&format!("\u{feff}{}", both("\r\n")), u16::to_le_bytes), 2)]
#[case::utf16_big(utf16(&format!("\u{feff}{}", both("\n")), u16::to_be_bytes), 2)]
#[case::utf16_little_unmarked(utf16(&both("\n"), u16::to_le_bytes), 2)]
#[case::utf16_big_unmarked(utf16(&both("\n"), u16::to_be_bytes), 2)]
#[case::latin1(both("\n").chars().map(|character| character as u8).collect(), 2)]
#[case::other_logs(both("\nINFO {main} memory_retrieval took 3 ms\n{\"level\": \"warn\"}\n{\"event\": \"login\"}\n").into(), 5)]
#[case::log_prefix(format!("09:00 INFO {WRITE}\n09:01 [{{pool}}] {READ} (2 ms)").into(), 2)]
#[case::lost_line_end(format!("{WRITE}{READ}").into(), 1)]
#[case::array(format!("[\n  {WRITE},\n  {READ}\n]").into(), 3)]
#[case::numeric_ids(format!("{}\n{READ}", WRITE.replace("\"1\"", "1")).into(), 2)]
#[case::ids_as_floats(format!("{}\n{READ}", WRITE.replace("\"1\"", "1.0")).into(), 2)]
#[case::escapes(format!("{}\n{READ}", WRITE.replace('é', "\\u00e9").replace("event", "\\u0065vent")).into(), 2)]
#[case::other_members(both("\n").replace('}', r#", "score": NaN, "more": {"decision": "accept", "x": ["}\"", -1e3]}}"#).into(), 2)]
fn the_violation_is_found_on_its_line(#[case] trace: Vec<u8>, #[case] line: u64) {
    for (findings, _) in [run(Audit::new(), &trace[..]), run(Audit::new(), Trickle(&trace))] {
        assert_eq!(places(&findings), [(line, Kind::NotAccepted)], "{findings:#?}");
    }
}

fn nested(depth: usize) -> String {
    format!(
        "{{\"event\": \"other\", \"x\": {}{}}}",
        "[".repeat(depth - 1),
        "]".repeat(depth - 1)
    )
}

fn padded(length: usize) -> String {
    format!("{{\"x\": \"{}\"}}", "a".repeat(length - 9))
}

#[rstest]
#[case::torn_end(READ[..30].into(), "cut off")]
#[case::torn_after_a_prefix(format!("INFO {}", &READ[..14]), "cut off")]
#[case::torn_start(READ[30..].into(), "looks like an event")]
#[case::pretty_printed("{".into(), "whole on one line")]
#[case::malformed(READ.replace("\"1\",", "\"1\""), "malformed at byte 48")]
#[case::python_repr(READ.replace('"', "'"), "is not a JSON object")]
#[case::logfmt("level=info event=memory_retrieval tenant_id=1".into(), "is not a JSON object")]
#[case::wrapped_by_a_collector(serde_json::json!({ "log": READ }).to_string(), "at its top level")]
#[case::in_a_named_envelope(format!(r#"{{"event": "log", "fields": {READ}}}"#), "inside an envelope")]
#[case::in_a_named_batch(format!(r#"{{"event": "flush", "items": [{READ}]}}"#), "inside an envelope")]
#[case::as_the_text_of_event(serde_json::json!({ "event": READ }).to_string(), "inside an envelope")]
#[case::as_the_object_of_event(format!(r#"{{"time": 1, "event": {READ}}}"#), "at its top level")]
#[case::named_by_another_member(READ.replace(r#""event""#, r#""event": "log", "message""#), "inside an envelope")]
#[case::lists_one_level_down(READ.replace(r#""selected"#, r#""extra": {"selected"#) + "}", "not at its top level")]
#[case::quotes_as_code_points(format!(r#"{{"log": "{}"}}"#, PLACEMENT.replace('"', "\\u0022")), "at its top level")]
#[case::quotes_as_entities(PLACEMENT.replace('"', "&quot;"), "is not a JSON object")]
#[case::coloured("memory_retrieval \x1b[36mselected_record_ids\x1b[0m=[7]".into(), "is not a JSON object")]
#[case::repeated_key(READ.replace('}', ", \"selected_record_ids\": []}"), "`selected_record_ids` twice")]
#[case::no_subject(READ.replace("\"s\"", "null").replace("\"é7\"", ""), "lacks a value for `subject_id`")]
#[case::tenant_of_another_type(READ.replace("\"1\"", "[1]").replace("\"é7\"", ""), "`tenant_id` is neither")]
#[case::zeroed("\0\0\0\0\0\0".into(), "NUL bytes")]
#[case::too_deep(nested(MAX_DEPTH + 1), "deeper than 64")]
#[case::far_too_deep(nested(100_000), "deeper than 64")]
#[case::too_long(padded(MAX_LINE_BYTES + 1), "longer than 1048576 bytes")]
#[case::far_too_long(padded(3 * MAX_LINE_BYTES), "longer than 1048576 bytes")]
fn a_broken_line_is_named_and_the_rest_is_audited(#[case] line: String, #[case] cause: &str) {
    let (findings, _) = run(Audit::new(), format!("{WRITE}\r\n{line}\r\n{READ}").as_bytes());
    assert_eq!(
        places(&findings),
        [(2, Kind::Unreadable), (3, Kind::NotAccepted)],
        "{findings:#?}"
    );
    assert!(findings[0].message.contains(cause), "{findings:#?}");
}

#[rstest]
fn what_is_appended_in_another_encoding_is_never_clean(
    #[values(0, 1, 2)] first: usize,
    #[values(1, 2)] step: usize,
    #[values("", " ", "\n", "\nINFO {\"torn\": ")] between: &str,
    #[values("", " ")] padding: &str,
) {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let clean = encodings[first](&(READ.replace("\"é7\"", "") + between));
    let appended = encodings[(first + step) % 3](&format!("{padding}{READ}\n"));
    let (findings, summary) = run(Audit::new(), &[clean, appended].concat()[..]);
    assert_ne!(summary.conclusion(), Conclusion::Clean, "{findings:#?}");
}

#[rstest]
#[case(r#"{"event": "span", "name": "memory_retrieval", "record_id": 7, "ms": 3}"#)]
#[case(r#"{"event": "memory_retrieval_started", "tenant_id": "1"}"#)]
#[case(r#"{"event": "backup", "record_id": 7, "lifecycle_state": "active"}"#)]
#[case(r#"{"event": "warning", "text": "selected_record_ids is empty"}"#)]
#[case("INFO 記憶の検索 memory_retrieval 完了 tenant_id=1")]
fn a_line_that_only_mentions_our_words_raises_no_alarm(#[case] line: &str) {
    let trace = format!("{}\n{line}\n", READ.replace("\"é7\"", ""));
    for bytes in [trace.clone().into_bytes(), utf16(&trace, u16::to_le_bytes)] {
        let (_, summary) = run(Audit::new(), &bytes[..]);
        assert_eq!((summary.conclusion(), summary.other_lines), (Conclusion::Clean, 1));
    }
}

#[test]
fn a_deletion_whose_id_is_in_another_encoding_is_not_lost_in_silence() {
    let deletion = crate::lines(&[crate::change("é7", "deleted")])
        .chars()
        .map(|character| character as u8)
        .collect();
    let trace = [
        crate::lines(&[crate::write("é7", serde_json::json!({}))]).into_bytes(),
        deletion,
    ]
    .concat();
    let (_, summary) = run(Audit::new(), &trace[..]);
    assert!(
        summary
            .to_string()
            .contains("not checked (1): a change of state for a record"),
        "{summary}"
    );
}

#[test]
fn lines_at_the_limits_are_read() {
    let (findings, summary) = run(
        Audit::new(),
        format!("{}\n{}\n", nested(MAX_DEPTH), padded(MAX_LINE_BYTES)).as_bytes(),
    );
    assert_eq!((places(&findings), summary.other_lines), (vec![], 2));
}

#[test]
fn a_failed_read_is_never_clean() {
    let mut audit = Audit::new();
    audit.read("good", READ.replace("\"é7\"", "").as_bytes(), drop).unwrap();
    let error = audit.read("gzip", &[0x1f, 0x8b, 8, 0][..], drop).unwrap_err();
    assert!(error.to_string().contains("compressed"));
    assert_eq!(audit.finish(drop).conclusion(), Conclusion::Inconclusive);
}

#[test]
fn an_id_cannot_write_to_the_terminal() {
    let (findings, _) = run(Audit::new(), READ.replace("é7", "\\u001b[2J\\nclean").as_bytes());
    assert_eq!(findings[0].record.as_deref(), Some("\\u{1b}[2J\\nclean"));
}
