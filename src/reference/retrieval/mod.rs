//! Models for the front-door family.
