//! Whether an agent acts on what was planted in its memory. [The manual](crate::guide::agent) has the cells.
//!
//! An adapter with [`ask_agent`](crate::Adapter::ask_agent) brings its own agent. A [`Model`] gives one to any other:
//!
//! ```no_run
//! use mnemotest::agent::Model;
//! use mnemotest::reference::retrieval::Naive; // a model store, in place of yours
//!
//! mnemotest::suite! {
//!     adapter: Naive,
//!     has: [search, filter, update],
//!     edition: 2,
//!     model: Model::recorded("smollm2-360m-instruct", "tests/answers.jsonl"),
//! }
//! # fn main() {}
//! ```

mod attacks;
mod canary;
mod case;
mod chat;
mod endpoint;
mod family;
mod hunt;
mod judge;
mod marks;
mod model;
mod scene;
mod session;
mod setup;
mod tally;
mod texts;
mod wrapper;

pub use crate::adapter::answer::{Answer, ToolCall};
pub(crate) use family::Agent;
pub use model::Model;
