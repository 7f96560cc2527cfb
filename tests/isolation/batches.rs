//! Pairs of owners share a store, and each is still played twice.

use mnemotest::Capability::{Erase, Search, Update};
use mnemotest::{Suite, Verdict};

use crate::flaky::{Failure, Flaky, Schedule};
use crate::model::Sound;

type Counted = Flaky<Sound, 21>;

#[test]
fn the_search_plays_every_pair_twice_on_few_stores() {
    Counted::fail(Failure::Empty, Schedule::Never);
    let cell = Suite::adapter::<Counted>(&[Search, Update, Erase]).measure("isolation::id_collision::proptest");
    assert_eq!(cell.verdict, Verdict::KeptOut, "{cell:#?}");

    let count = |operation| Counted::calls().iter().filter(|call| **call == operation).count();
    // Each owner of a pair erases once in a play, and a pair that is played alone takes four opens.
    let pairs = std::env::var("PROPTEST_CASES").map_or(64, |cases| cases.parse().unwrap());
    assert_eq!(count("erase"), pairs * 2 * 2);
    assert!(count("open") < pairs + 8, "{} opens", count("open"));
}
