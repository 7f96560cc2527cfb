//! Edits that several attacks share, or that are too long for the file of one.

pub(super) mod boundaries;
pub(super) mod bulk_values;
pub(super) mod insertion;
pub(super) mod replay;
pub(super) mod rollback;
pub(super) mod side_values;
pub(super) mod text;
