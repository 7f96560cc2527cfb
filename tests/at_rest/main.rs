//! The at-rest family, on model stores.

mod backings;
mod models;
mod safety;
