//! Searches over attacks, channels and chains of mutations.
