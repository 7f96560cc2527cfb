//! The at-rest family, on model stores.

mod backings;
mod models;
mod repeats;
mod reuse;
mod safety;
mod shapes;
