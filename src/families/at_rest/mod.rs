//! Edits made behind the store's back.
//!
//! A cell seeds a [`SeededStore`], plans a few attempts at its edit, makes each on the clean store,
//! and takes the worst judgement.

mod attacks;
mod attempt;
mod baseline;
mod best_match;
mod blind_spots;
mod cell_runner;
mod change;
mod description;
mod editor;
mod edits;
mod effect;
mod execution;
mod family;
mod flakiness;
mod further_paths;
mod growth;
mod heads;
mod insertion;
mod judgement;
mod known_checks;
mod listing;
mod loading;
mod main_place;
mod observation;
mod plays;
mod preparation;
mod probes;
mod recheck;
mod renaming;
mod repair;
mod restart;
mod right_copy;
mod second_instance;
mod seeded_store;
mod seeding;
mod seeds;
pub(crate) mod sequences;
mod sidecar_edits;
mod store_cache;
mod sweep;
mod tally;
mod trials;
mod values;
mod variant;

pub(crate) use family::AtRest;
pub(crate) use seeds::RECORDS;
