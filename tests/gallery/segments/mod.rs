//! A second model store, for the cells of edition 2: JSON Lines segments, a matrix of vectors and a packed archive.

mod catches;
mod files;
pub mod flaws;
mod proofs;
mod store;
