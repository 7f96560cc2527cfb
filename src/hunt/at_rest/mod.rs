//! Searches over sequences of edits.
