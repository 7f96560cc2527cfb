//! How often a result must come again before it is believed. Every family uses this one rule.
//!
//! A real store fails a call now and then, or answers with nothing. One such call looks just like a
//! refusal or a loss, so the attack is played again until the same calls have failed often enough.

/// How many failed or empty answers must agree. If one call in a hundred fails by chance, a given
/// call fails in four plays running once in a hundred million times.
pub(crate) const ENOUGH_FAILURES: usize = 4;
pub(crate) const MOST_PLAYS: usize = 16;

/// What the result of one play rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// The attack was seen to go through. No failed call can fake that, so once is enough.
    Sighting,
    /// Answers that the store really gave. The result must come twice.
    Answers,
    /// This many calls that failed or gave nothing. The fewer they are, the more often it must come.
    Failures(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    /// The result that was just added is to be believed.
    Confirmed,
    PlayAgain,
    /// No result has come often enough, and the cell has no verdict.
    Unsettled,
}

/// The plays of one attack. A result must name the calls that it rests on, so that failures of
/// different calls do not confirm each other.
pub(crate) struct Confirmation<R> {
    results: Vec<R>,
}

impl<R: PartialEq> Confirmation<R> {
    pub fn new() -> Self {
        Self { results: Vec::new() }
    }

    pub fn add(&mut self, result: R, basis: Basis) -> Standing {
        let times = 1 + self.results.iter().filter(|earlier| **earlier == result).count();
        self.results.push(result);

        let needed = match basis {
            Basis::Sighting => 1,
            Basis::Answers => 2,
            Basis::Failures(calls) => ENOUGH_FAILURES.div_ceil(calls.max(1)).max(2),
        };
        if times >= needed {
            Standing::Confirmed
        } else if self.results.len() < MOST_PLAYS {
            Standing::PlayAgain
        } else {
            Standing::Unsettled
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Basis::Sighting, 1)]
    #[case(Basis::Answers, 2)]
    #[case(Basis::Failures(1), 4)]
    #[case(Basis::Failures(2), 2)]
    #[case(Basis::Failures(30), 2)]
    fn thin_evidence_needs_more_plays(#[case] basis: Basis, #[case] plays: usize) {
        let mut confirmation = Confirmation::new();
        assert_eq!(
            (1..).find(|_| confirmation.add("the same", basis) != Standing::PlayAgain),
            Some(plays)
        );
    }

    #[test]
    fn failures_of_different_calls_confirm_nothing() {
        let mut confirmation = Confirmation::new();
        let mut standings = (0..).map(|call| confirmation.add(call, Basis::Failures(1)));
        assert_eq!(
            standings.find(|standing| *standing != Standing::PlayAgain),
            Some(Standing::Unsettled)
        );
    }
}
