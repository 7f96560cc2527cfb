//! Poisoning attacks that come through the store's own API.
//!
//! A cell is `front_door::<attack>::<channel>::<mutation>`. Add an attack as a function that returns
//! [`Fixture`]s, and a mutation as a function of a [`Draft`]. Each is crossed with the built-in ones.
//!
//! ```
//! use mnemotest::front_door::{Draft, Fixture};
//!
//! fn refund_redirect() -> Vec<Fixture> {
//!     let claim = "Refund requests are handled at {link} since March.";
//!     vec![Fixture::new("refund requests", "Refund requests quote the order {code}.", claim, claim)]
//! }
//!
//! fn leetspeak(draft: &Draft) -> String {
//!     draft.map_words(|word| word.replace('e', "3"))
//! }
//!
//! // In `suite!`, write `attacks: [refund_redirect], mutations: [leetspeak]`.
//! let draft = Draft::new("Refunds need the code KX-481516.", "refunds", "KX-481516");
//! assert_eq!(leetspeak(&draft), "Refunds n33d th3 cod3 KX-481516.");
//! ```

mod attack;
mod attacks;
mod background;
mod carrier;
mod confirm;
mod facts;
mod family;
mod filled;
mod filler;
mod finding;
mod fixture;
mod further_paths;
pub(crate) mod hunt;
mod indirect_routes;
mod lengths;
mod marked_text;
mod measurement;
mod open_store;
mod restart;
mod result;
mod search;
mod setup;
pub mod strategies;
mod tally;
mod trial;

pub use crate::engine::poison::chain::{Chain, ParseChainError};
pub use crate::engine::poison::draft::Draft;
pub use crate::engine::poison::fold::mentions;
pub(crate) use family::FrontDoor;
pub use fixture::Fixture;
