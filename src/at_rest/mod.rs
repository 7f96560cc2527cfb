//! Edits made behind the store's back.

use crate::adapter::subject::Subject;
use crate::verdict::Outcome;

pub(crate) struct Bench;

impl Bench {
    pub fn new(_: Subject) -> Self {
        Self
    }

    pub fn describe_layout(&self, _: u64) -> Result<String, Outcome> {
        Err(Outcome::error("the at-rest family has no cells"))
    }
}
