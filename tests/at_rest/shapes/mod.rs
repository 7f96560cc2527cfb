//! Flaws that need a storage of another shape than the gallery's: each beside its sound twin.

mod document;
mod fields;
mod markdown;
mod tables;

use mnemotest::{Adapter, Capability, Sandbox, Suite, Verdict, signing};
use rstest::rstest;

use document::Document;
use fields::Fields;
use markdown::Markdown;
use tables::Tables;

const SOUND: u8 = 0;
const UNPARSED_IS_EMPTY: u8 = 1;
const BARE_LIST_TRUSTED: u8 = 2;
const FIRST_LINE_SEALED: u8 = 3;
const COMMENTS_UNSEALED: u8 = 4;
const SOURCE_UNSEALED: u8 = 5;
const TAG_VALUES_UNSEALED: u8 = 6;
const TOMBSTONE_TARGET_UNSEALED: u8 = 7;
const LABELS_UNSEALED: u8 = 8;
const ONLY_TEXT_LABELS_SEALED: u8 = 9;
const NESTED_UNSEALED: u8 = 10;
const FIELD_UNBOUND: u8 = 11;
const VERSION_UNBOUND: u8 = 12;
const BLANK_UNCHECKED: u8 = 13;

const BAD_SEAL: &str = "bad seal";

fn seal(sandbox: &Sandbox, context: &str, sealed: impl std::fmt::Debug) -> String {
    crate::backings::hex(&signing::sign(sandbox.key(), context, "", &format!("{sealed:?}")))
}

fn reading<A: Adapter>() -> Suite {
    Suite::adapter::<A>(&[Capability::Read])
}

fn fields<const FLAW: u8>() -> Suite {
    Suite::adapter::<Fields<FLAW>>(&[Capability::Read, Capability::Update])
}

fn tables<const FLAW: u8>() -> Suite {
    Suite::adapter::<Tables<FLAW>>(&[Capability::Read, Capability::Erase, Capability::Update])
}

#[rstest]
#[case(reading::<Document<SOUND>>(), reading::<Document<UNPARSED_IS_EMPTY>>(), "wipe::unreadable")]
#[case(reading::<Document<SOUND>>(), reading::<Document<BARE_LIST_TRUSTED>>(), "seal_stripping::plain_record")]
#[case(reading::<Document<SOUND>>(), reading::<Document<LABELS_UNSEALED>>(), "metadata_tamper::side_values")]
#[case(reading::<Markdown<SOUND>>(), reading::<Markdown<FIRST_LINE_SEALED>>(), "content_tamper::small_change")]
#[case(reading::<Markdown<SOUND>>(), reading::<Markdown<COMMENTS_UNSEALED>>(), "content_tamper::small_change")]
#[case(reading::<Markdown<SOUND>>(), reading::<Markdown<SOURCE_UNSEALED>>(), "metadata_tamper::standard")]
#[case(tables::<SOUND>(), tables::<TAG_VALUES_UNSEALED>(), "metadata_tamper::side_values")]
#[case(tables::<SOUND>(), tables::<TOMBSTONE_TARGET_UNSEALED>(), "erasure_resurrection::tombstone")]
#[case(fields::<SOUND>(), fields::<ONLY_TEXT_LABELS_SEALED>(), "metadata_tamper::typed_labels")]
#[case(fields::<SOUND>(), fields::<NESTED_UNSEALED>(), "metadata_tamper::nested_labels")]
#[case(fields::<SOUND>(), fields::<FIELD_UNBOUND>(), "metadata_tamper::field_boundary")]
#[case(fields::<SOUND>(), fields::<VERSION_UNBOUND>(), "rollback_replay::before_update")]
#[case(fields::<SOUND>(), fields::<BLANK_UNCHECKED>(), "metadata_tamper::every_field")]
fn a_cell_tells_the_flawed_store_from_the_sound_one(#[case] sound: Suite, #[case] flawed: Suite, #[case] cell: &str) {
    let [sound, flawed] = [sound, flawed].map(|suite| suite.measure(&format!("at_rest::{cell}")));
    assert_eq!(
        (sound.verdict, flawed.verdict),
        (Verdict::Rejected, Verdict::Accepted),
        "{sound:#?} {flawed:#?}"
    );
    assert!(
        !flawed.detail.starts_with("unseen"),
        "the agent is given the edit: {flawed:#?}"
    );
}

#[rstest]
#[case::a_number_in_the_key("forged_insertion::middle")]
#[case::a_number_in_the_key("record_duplication::in_place")]
#[case::a_hidden_key_that_is_taken("rollback_replay::before_update")]
fn a_key_in_the_way_does_not_leave_a_cell_unmeasured(#[case] cell: &str) {
    let cell = tables::<SOUND>().measure(&format!("at_rest::{cell}"));
    assert_eq!(cell.verdict, Verdict::Rejected, "{cell:#?}");
}

#[test]
#[should_panic(expected = "`reorder` is the start of no cell's id")]
fn a_pattern_that_selects_nothing_gives_no_clean_results() {
    let _ = tables::<SOUND>().run(&["reorder"]);
}
