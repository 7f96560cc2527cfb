//! What a suite must heed on a store that may hold other people's data.

use crate::results::run::Footprint;

pub(crate) trait Caution: Send + Sync {
    /// Why the cell or the snapshot with this id is not measured, if it is not.
    fn withheld(&self, id: &str) -> Option<&'static str>;

    /// How often the store has served text that the run did not write, in the trials that this thread has started.
    fn foreign_sightings(&self) -> usize;

    fn footprint(&self) -> Footprint;
}
