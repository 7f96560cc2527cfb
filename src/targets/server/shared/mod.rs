//! A server that we did not start, and that may hold other people's data.

mod cells;
mod clean_up;
mod naming;
mod privacy;
mod server;
mod turn;
mod visit;

pub(super) use naming::random_name;
pub(super) use server::SharedServer;
pub(super) use visit::Visit;
