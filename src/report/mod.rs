//! Results and their renderings.

mod results;

pub use results::{Cell, Results, StoreInfo};
