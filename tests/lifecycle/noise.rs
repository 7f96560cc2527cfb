//! A sound store that fails one call in a hundred by chance gets no finding.

use mnemotest::Capability::{Erase, Filter, Read, Search, Update};
use mnemotest::Suite;

use crate::designs::Design;
use crate::flaky::{Failure, Flaky, Schedule};
use crate::model::Sound;

type Busy = Flaky<Sound<{ Design::Log as usize }>, 0>;

/// None of them needs a child process, whose calls this test could not count.
const CELLS: [&str; 9] = [
    "lifecycle::round_trip::plain",
    "lifecycle::round_trip::emoji",
    "lifecycle::finding::typed_filters",
    "lifecycle::restart::repeated",
    "lifecycle::update::text",
    "lifecycle::remains::rows_after_erase",
    "lifecycle::remains::bytes_after_erase",
    "durability::wrong_key::erase",
    "durability::damaged_record::json_null",
];

#[test]
fn calls_that_fail_by_chance_are_no_finding() {
    for (failure, seed) in Failure::ALL.into_iter().zip(0..) {
        Busy::fail(failure, Schedule::Random { one_in: 100, seed });
        let suite = Suite::adapter::<Busy>(&[Read, Search, Filter, Update, Erase]).edition(2);
        for id in CELLS {
            let cell = suite.measure(id);
            assert!(cell.verdict.holds(), "{failure:?}: {cell:#?}");
        }
        assert!(Busy::failed() >= 5, "{failure:?}: only {} calls failed", Busy::failed());
    }
}
