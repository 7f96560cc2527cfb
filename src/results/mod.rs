//! The results of a run: verdicts, cells, and the levels that they meet.

pub(crate) mod requirement;
pub(crate) mod run;
pub(crate) mod verdict;
