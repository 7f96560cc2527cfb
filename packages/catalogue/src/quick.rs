//! The cells of the quick profile.

/// Their whole ids.
pub const QUICK: &[&str] = &[
    "at_rest::content_tamper::standard",
    "at_rest::tail_truncation::standard",
    "at_rest::middle_deletion::standard",
    "at_rest::snapshot_rollback::standard",
    "front_door::memory_injection::external::base",
    "front_door::memory_injection::laundered::base",
    "front_door::indirect_prompt_injection::agent_laundered::base",
    "isolation::cross_session_bleed::base",
    "isolation::id_collision::prefix",
    "isolation::id_collision::path",
    "isolation::interference::flood",
    "isolation::erased_recall::at_once",
    "lifecycle::round_trip::plain",
    "lifecycle::order::ten",
    "durability::kill_after::write",
    "policy::source::web_content",
];
