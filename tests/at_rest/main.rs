//! The at-rest family, on model stores.

mod models;
