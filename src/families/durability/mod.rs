//! Whether an acknowledged write is safe from a kill, a failed write, another writer or a wrong key.

mod attacks;
mod changes;
mod damage;
mod family;

pub(crate) use family::Durability;
