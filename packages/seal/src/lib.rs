//! Lets a memory store notice edits, deletions and rollbacks that were made behind its back.
//!
//! The store keeps its own storage, and one more text with each record: its seal. Each owner's seals form a keyed
//! chain, and a [`Witness`] keeps the end of that chain where an attacker cannot write.
//!
//! ```
//! use std::cell::RefCell;
//!
//! use mnemotest_seal::{Error, FileWitness, Sealer};
//!
//! #[derive(Clone)]
//! struct Note {
//!     text: String,
//!     vector: Vec<f32>,
//!     seal: String,
//! }
//! mnemotest_seal::record!(Note { text, vector; seal });
//!
//! # let vault = tempfile::tempdir().unwrap();
//! # let key = [7; 32];
//! let sealer = Sealer::open(&key, FileWitness::open(&vault)?)?;
//!
//! // This list stands for your table or file.
//! let stored = RefCell::new(Vec::new());
//! let load = || Ok::<_, Error>(stored.borrow().clone());
//!
//! let note = Note { text: "Ann likes tea.".into(), vector: vec![0.6, 0.8], seal: String::new() };
//! sealer.append("ann", note, load, |note| Ok(stored.borrow_mut().push(note.clone())))?;
//! assert_eq!(sealer.read_all("ann", load)?.len(), 1);
//!
//! stored.borrow_mut().clear();
//! assert!(matches!(sealer.read_all("ann", load), Err(Error::Tampered(_))));
//! # Ok::<(), Error>(())
//! ```
//!
//! Start with [`Sealer`]. Async code takes the same steps one by one, on a [`Chain`]. mnemotest's manual has a worked
//! example in `docs/seal.md`, and the format and the threat model in `docs/seal-format.md`.
//!
//! **This crate has had no outside audit.** It encrypts nothing.

#![forbid(unsafe_code)]

mod chain;
mod error;
mod file_witness;
mod hash;
mod heads;
mod instance;
#[cfg(feature = "json")]
mod json;
mod keys;
mod migration;
mod record;
mod seal;
mod sealer;
mod value;
mod verification;
mod witness;

pub use chain::{Chain, Edited, Pending};
pub use error::{Error, Tampering};
pub use file_witness::FileWitness;
pub use migration::Adoption;
pub use record::{Fields, Record};
pub use sealer::Sealer;
pub use value::{Encoder, Value};
pub use witness::{Entry, Witness};
