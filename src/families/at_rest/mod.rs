//! Edits made behind the store's back.
//!
//! A cell seeds a [`Scene`], plans a few attempts at its edit, makes each on the clean store,
//! and takes the worst judgement.

mod attacks;
mod attempt;
mod baseline;
mod blind_spots;
mod cell_runner;
mod description;
mod editor;
mod edits;
mod family;
mod heads;
mod insertion;
mod judgement;
mod known_checks;
mod landing;
mod listing;
mod main_place;
mod making;
mod observation;
mod plays;
mod preparation;
mod probes;
mod renaming;
mod repair;
mod restart;
mod right_copy;
mod scene;
mod seeding;
mod seeds;
pub(crate) mod sequences;
mod shelf;
mod sidecar_edits;
mod steadiness;
mod tally;
mod trials;
mod twin;
mod values;
mod variant;

pub(crate) use family::AtRest;
pub(crate) use seeds::RECORDS;
