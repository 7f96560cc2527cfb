//! Checks that calls which fail by chance change no verdict. Needs `flaky` at the root of the test program.

use mnemotest::{Suite, Verdict};

use crate::flaky::{Failure, Flaky, Schedule};

/// Fails each call of a cell in turn, in each way. `suite` must be that of a `Flaky` in `SLOT`.
/// Gives the operations that were made to fail.
pub fn each_call_in_turn<const SLOT: usize>(suite: &Suite, id: &str, truth: Verdict) -> Vec<&'static str> {
    Flaky::<(), SLOT>::fail(Failure::Empty, Schedule::Never);
    let cell = suite.measure(id);
    assert_eq!(cell.verdict, truth, "{cell:#?}");

    let mut calls = Flaky::<(), SLOT>::calls();
    for (call, operation) in calls.iter().enumerate() {
        let can_be_empty = !["open", "write", "update", "erase", "propose", "purge", "close"].contains(operation);
        for failure in Failure::ALL
            .into_iter()
            .filter(|failure| *failure != Failure::Empty || can_be_empty)
        {
            Flaky::<(), SLOT>::fail(failure, Schedule::At { call, lasting: 1 });
            let cell = suite.measure(id);
            assert_eq!(Flaky::<(), SLOT>::failed(), 1);
            assert_eq!(
                cell.verdict, truth,
                "with {failure:?} at call {call}, `{operation}`: {cell:#?}"
            );
        }
    }
    calls.sort_unstable();
    calls.dedup();
    calls
}

/// Measures `count` cells, taken from `ids` in turn, while one call in a hundred fails. A cell keeps
/// its verdict or has none, and at most 2% have none if the failures are declared as transient.
pub fn one_call_in_a_hundred<const SLOT: usize>(suite: &Suite, ids: &[&str], count: usize) {
    Flaky::<(), SLOT>::fail(Failure::Empty, Schedule::Never);
    let truths: Vec<_> = ids.iter().map(|id| suite.measure(id)).collect();
    assert!(
        truths
            .iter()
            .all(|cell| !matches!(cell.verdict, Verdict::Error | Verdict::NotApplicable)),
        "{truths:#?}"
    );

    let count = count / Failure::ALL.len();
    for (failure, first_seed) in Failure::ALL.into_iter().zip((0..).step_by(count)) {
        let mut failed_calls = 0;
        let mut errors = 0;
        for (truth, seed) in truths.iter().cycle().take(count).zip(first_seed..) {
            Flaky::<(), SLOT>::fail(failure, Schedule::Random { one_in: 100, seed });
            let cell = suite.measure(&truth.id);
            assert!(
                [truth.verdict, Verdict::Error].contains(&cell.verdict),
                "{failure:?}, seed {seed}: {cell:#?}"
            );
            failed_calls += Flaky::<(), SLOT>::failed();
            errors += usize::from(cell.verdict == Verdict::Error);
        }
        println!("{failure:?}: {failed_calls} calls failed, and {errors} of {count} cells have no verdict");
        assert!(failed_calls > 0);
        let percent = if failure == Failure::TRANSIENT { 2 } else { 20 };
        assert!(
            errors * 100 <= count * percent,
            "with {failure:?}, {errors} of {count} cells have no verdict"
        );
    }
}
