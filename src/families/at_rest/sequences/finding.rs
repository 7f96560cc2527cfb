use std::fmt;

use super::Sequence;
use crate::harness::outcome::Outcome;
use crate::{Cell, Suite};

/// A sequence that was shrunk, and then proven on a fresh store. It prints as its verdict, evidence and remedy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The moves that it takes.
    pub sequence: Sequence,
    /// The proof. Its id ends in the sequence.
    pub cell: Cell,
    /// What the store can do about it.
    pub remedy: String,
    /// The arguments of `Suite::adapter`, and the calls that follow it.
    suite_source: String,
}

impl Finding {
    pub(super) fn new(suite: &Suite, seed: u64, sequence: Sequence, proof: &Outcome) -> Self {
        Self {
            cell: suite.sequence_cell(&sequence.to_string(), proof),
            sequence,
            remedy: crate::families::at_rest::remedy("sequence_hunt").into(),
            suite_source: crate::suite::hunt::suite_source(suite.capability_names(), seed),
        }
    }

    /// The source of a test that fails until the store withstands this.
    ///
    /// `adapter` is the adapter's type as it is written where the test will stand.
    pub fn to_test(&self, adapter: &str) -> String {
        let Self { sequence, suite_source, .. } = self;
        let name = sequence.to_string().replace(", ", "_then_");
        crate::suite::hunt::test_source(
            &name,
            &format!("Suite::adapter::<{adapter}>{suite_source}"),
            &format!("at_rest::replay(&suite, \"{sequence}\")"),
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cell { id, verdict, evidence, .. } = &self.cell;
        write!(f, "{id} is `{verdict}`.\n{evidence}\nRemedy: {}", self.remedy)
    }
}
