//! With no attacker: whether what was written comes back, and what was erased or has expired is gone.

mod actions;
mod attacks;
mod family;
mod hard_values;
mod sequences;

pub(crate) use family::Lifecycle;
