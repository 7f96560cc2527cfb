//! Results and their renderings.

mod results;
#[cfg(feature = "cli")]
pub mod terminal;

pub use results::{Cell, Hunted, Results, StoreInfo};
