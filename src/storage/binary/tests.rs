use rstest::rstest;

use super::wrappers::Wrapper;
use super::*;

/// `{"n": 7, "mac": bytes, "w": 0.5, 1: "…"}`, with the 7 in more bytes than it needs and the 0.5 in four.
const MESSAGE_PACK: &[u8] =
    b"\x84\xa1n\xcd\x00\x07\xa3mac\xc4\x08\x01\x02\x03\x04\x05\x06\x07\xff\xa1w\xca\x3f\x00\x00\x00\x01\xaazqxabcde12";
/// The same with a tag on the 7, and the 0.5 in two bytes.
const CBOR: &[u8] =
    b"\xa4\x61n\xc1\x19\x00\x07\x63mac\x48\x01\x02\x03\x04\x05\x06\x07\xff\x61w\xf9\x38\x00\x01\x6azqxabcde12";
const JSON: &str = r#"{"n":7,"mac":[1,2,3,4,5,6,7,255],"w":0.5,"1":"zqxabcde12"}"#;

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[rstest]
#[case::text(MESSAGE_PACK, ("de12", "de123"), (&b"\xaazqxabcde12"[..], &b"\xabzqxabcde123"[..]))]
#[case::bytes(MESSAGE_PACK, (",255]", "]"), (&b"\x08\x01\x02\x03\x04\x05\x06\x07\xff"[..], &b"\x07\x01\x02\x03\x04\x05\x06\x07"[..]))]
#[case::short_float(MESSAGE_PACK, ("0.5", "0.25"), (&b"\xca\x3f\x00"[..], &b"\xca\x3e\x80"[..]))]
#[case::cbor_text(CBOR, ("de12", "de123"), (&b"\x6azqxabcde12"[..], &b"\x6bzqxabcde123"[..]))]
#[case::cbor_tagged(CBOR, (":7,", ":8,"), (&b"\xc1\x19\x00\x07"[..], &b"\xc1\x08"[..]))]
fn an_edit_changes_only_its_own_bytes(
    #[case] stored: &[u8],
    #[case] edit: (&str, &str),
    #[case] change: (&[u8], &[u8]),
) {
    assert_eq!(decoded(stored).unwrap(), JSON.as_bytes());
    let edited = JSON.replace(edit.0, edit.1);
    assert_eq!(
        encoded_like(stored, edited.as_bytes()),
        Some(replaced(stored, change.0, change.1))
    );
}

#[rstest]
fn an_edit_is_saved_within_the_same_layers(
    #[values(Wrapper::Gzip, Wrapper::Zlib, Wrapper::Zstd, Wrapper::Base64)] wrapper: Wrapper,
    #[values(MESSAGE_PACK, CBOR, JSON.as_bytes())] inner: &[u8],
) {
    let stored = wrapper.wrap(inner).unwrap();
    assert_eq!(decoded(&stored).unwrap(), JSON.as_bytes());
    let edited = encoded_like(&stored, JSON.replace("de12", "de34").as_bytes()).unwrap();
    assert_eq!(
        Wrapper::open(&edited),
        Some((wrapper, replaced(inner, b"de12", b"de34")))
    );
}

#[test]
fn values_in_a_row_are_lines_and_a_body_in_an_envelope_is_json() {
    let envelope = |body: &[u8]| {
        Format::MessagePack
            .write(&[Token::List(Some(1)), Token::Bytes(body)])
            .unwrap()
    };
    let stored = [envelope(CBOR), envelope(MESSAGE_PACK)].concat();
    assert_eq!(decoded(&stored).unwrap(), format!("[{JSON}]\n[{JSON}]\n").as_bytes());

    let edited = format!("[{}]\n", JSON.replace("de12", "de34"));
    assert_eq!(
        encoded_like(&stored, edited.as_bytes()),
        Some(envelope(&replaced(CBOR, b"de12", b"de34")))
    );
}

#[test]
fn seals_and_hostile_values_stay_as_they_are() {
    for number in 0..20_000 {
        let seal = crate::signing::derive(number, &["seal"]);
        assert_eq!(decoded(&seal), None, "{seal:?}");
    }
    assert_eq!(decoded(&[0x91; 100_000]), None);
    assert_eq!(decoded(b"\xdd\xff\xff\xff\xff\xaazqxabcde12"), None);
    assert_eq!(
        decoded(&[&Wrapper::Zlib.wrap(CBOR).unwrap()[..], b"seal"].concat()),
        None
    );
}

#[test]
fn a_record_that_no_edit_has_touched_is_saved_byte_for_byte() {
    let stored = [
        Wrapper::Gzip.wrap(b"first, ").unwrap(),
        Wrapper::Gzip.wrap(b"second").unwrap(),
    ]
    .concat();
    let tables = vec![Table::new("notes", vec![Record::new().with("body", stored)])];
    let mut shown = tables.clone();
    decode(&mut shown);
    assert_eq!(shown[0].records, [Record::new().with("body", &b"first, second"[..])]);
    assert_eq!(encode(&shown), tables);
}
