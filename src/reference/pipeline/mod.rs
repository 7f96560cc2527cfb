//! Models for the policy family.
