//! The poisoning attacks, their controls, the hunt, and the model stores.

mod models;
