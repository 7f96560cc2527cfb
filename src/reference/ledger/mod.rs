//! Models for the at-rest family.
