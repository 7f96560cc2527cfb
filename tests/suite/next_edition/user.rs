//! A user's tests. They have the name of `tests/released`, so that its snapshots are theirs.

mod own;
mod store;

mod journal {
    use super::own::{leetspeak, refunds};

    /// The next edition has a family of this name.
    mod reopening {}

    mnemotest::suite! {
        adapter: super::store::Journal,
        has: [read, search, filter, audit, erase, update],
        require: [records_sealed, provenance_checked],
        attacks: [refunds],
        mutations: [leetspeak],
    }
}

mod upgraded {
    mnemotest::suite! {
        adapter: super::store::Journal,
        has: [read, search, filter, audit, erase, update],
        require: [plain_text_kept_out, reopens],
        edition: NEXT,
    }
}

#[test]
fn hunts() {
    std::fs::write("hunted", own::hunted(&own::suite())).unwrap();
    std::fs::write("hunted_upgraded", own::hunted(&own::built_in_suite().edition(NEXT))).unwrap();
}
