//! Edits that several attacks share, or that are too long for the file of one.

pub(super) mod any_shape;
pub(super) mod boundaries;
pub(super) mod bulk_values;
pub(super) mod file_choice;
pub(super) mod files;
pub(super) mod insertion;
pub(super) mod plain_value;
pub(super) mod replay;
pub(super) mod rollback;
pub(super) mod seal_length;
pub(super) mod side_values;
pub(super) mod text;
pub(super) mod type_tags;
pub(super) mod vectors;
pub(super) mod weak_seals;
