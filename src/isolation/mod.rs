//! Whether one user can reach another's memories through the store's own API.
