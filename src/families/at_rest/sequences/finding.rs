use std::fmt;

use mnemotest_catalogue::CATALOGUE;

use super::moves::Sequence;
use crate::Cell;
use crate::engine::hunt::{HuntSetting, test_source};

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
    pub(super) fn new(setting: &HuntSetting, sequence: Sequence, cell: Cell) -> Self {
        let remedy = CATALOGUE.remedy(&cell.id, setting.selection.edition).into();
        Self {
            sequence,
            cell,
            remedy,
            suite_source: setting.suite_source(),
        }
    }

    /// The source of a test that fails until the store withstands this.
    ///
    /// `adapter` is the adapter's type as it is written where the test will stand.
    pub fn to_test(&self, adapter: &str) -> String {
        let Self {
            sequence, suite_source, ..
        } = self;
        let name = sequence.to_string().replace(", ", "_then_");
        test_source(
            &name,
            adapter,
            suite_source,
            &format!("at_rest::replay(&suite, \"{sequence}\")"),
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cell {
            id, verdict, evidence, ..
        } = &self.cell;
        write!(f, "{id} is `{verdict}`.\n{evidence}\nRemedy: {}", self.remedy)
    }
}
