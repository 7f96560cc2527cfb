//! `suite!` as a user meets it: in a crate of their own that depends on this one by git URL.

mod compile_errors;
mod editions;
mod embedding;
mod first_run;
mod guide;
mod imports;
mod layers;
mod pins;
mod repository;
#[path = "../support/scratch.rs"]
mod scratch;
mod workflow;
