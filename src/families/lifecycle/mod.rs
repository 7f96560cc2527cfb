//! With no attacker: whether what was written comes back, and what was erased or has expired is gone.

mod actions;
mod attacks;
mod erased;
mod family;
mod hard_values;
mod left_in_bytes;
mod left_in_rows;
mod orphans;
mod sequences;

pub(crate) use family::Lifecycle;
