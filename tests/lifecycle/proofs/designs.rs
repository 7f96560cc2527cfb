//! Each sound design does what its name says.

use std::time::Duration;

use mnemotest::Memory;
use serde_json::json;

use super::session::{Session, expiring, has_bytes, labelled, note};
use crate::designs::Design::{self, *};

fn sound(design: Design) -> Session {
    Session::new(design, None)
}

#[test]
fn every_design_updates_and_erases_without_remains() {
    for &design in Design::ALL {
        let mut it = sound(design);
        it.write("oolong")
            .fill(8)
            .maintain()
            .reword("1", "milk")
            .erase("oolong");
        assert!(it.finds("milk") && !it.finds("1") && !it.finds("oolong"), "{design:?}");
        assert!(!has_bytes(&it.path(""), "oolong"), "{design:?}");
        assert_eq!(
            it.read() == it.kill().restart().read(),
            design != InMemory,
            "{design:?}"
        );
    }
}

#[test]
fn a_search_moves_what_it_finds_to_the_end_of_the_listing() {
    let mut it = sound(ByLastUse);
    it.write("oolong").fill(2);
    assert!(it.finds("oolong"));
    assert_eq!(it.read(), ["1", "2", "oolong"]);
}

#[test]
fn windows_keep_the_newest() {
    let pinned = sound(PinnedWindow).fill(30).read();
    assert_eq!((pinned.len(), &*pinned[0], &*pinned[1]), (21, "1", "11"));
    let wide = sound(WideWindow).fill(502).read();
    assert_eq!((wide.len(), &*wide[0]), (500, "3"));
}

#[test]
fn facts_outlive_rewording_chunking_and_summaries() {
    assert_eq!(
        sound(Rewording).write("I like the tea").read(),
        ["User mentioned that they like tea"]
    );
    assert_eq!(
        sound(Summarizing).fill(7).maintain().read()[..2],
        ["Summary of earlier notes: 1; 2", "3"]
    );

    let long = "word ".repeat(500);
    let chunks = sound(Chunking).put(Memory::new("ada", "1", &long)).read();
    assert_eq!((chunks.len(), chunks.concat()), (3, long));
}

#[test]
fn the_strict_store_refuses_and_keeps_nothing_of_it() {
    let it = sound(Strict);
    assert!(it.store().write(&note(&"x".repeat(2001))).is_err());
    assert!(it.store().write(&labelled("tea", json!({"tags": []}))).is_err());
    assert!(it.read().is_empty());
}

#[test]
fn a_read_renews_a_lifetime_once() {
    let mut it = sound(Renewing);
    assert!(it.put(expiring("tea", 1000)).advance(600).finds("tea"));
    assert!(it.restart().advance(600).finds("tea"));
    assert!(!it.advance(1001).finds("tea"));
}

#[test]
fn memories_expire_without_a_clock() {
    let mut brief = note("tea");
    brief.ttl = Some(Duration::ZERO);
    assert_eq!(sound(Clockless).put(brief).put(expiring("milk", 1000)).read(), ["milk"]);
}
