//! Which cells may run on a server that we did not start. A cell that is not listed here is taken for the worst kind.

use mnemotest_catalogue::selects;

const NOT_STARTED: &str = "it needs a server that we start on a folder of ours";
const NOT_DISPOSABLE: &str = "it could touch other people's data, and the server is not declared `disposable`";
const NOT_APART: &str = "the server was not seen to keep two contexts apart, and is not declared `disposable`";
const FIXED_ACCOUNTS: &str = "it needs contexts of its own choice, which `tokens` does not give";

/// What a cell does.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reach {
    /// It needs the server's files or its process, if only to restart it.
    Process,
    /// It makes ordinary calls, a few hundred at most, in a few contexts whose names do not matter.
    Own,
    /// The same in many contexts.
    Crowd,
    /// The same as `Own`, with texts that are meant to mislead an agent.
    Plants,
    /// It floods, races, sends syntax, or aims at another user's memories. The contexts' names do not matter.
    Others,
    Anything,
}

/// The first pattern that selects a cell counts.
#[rustfmt::skip]
const KNOWN: &[(Reach, &[&str])] = &[
    (Reach::Others, &[
        "durability::same_time",
        "isolation::carried_state::after_odd_query", "isolation::cross_session_bleed::odd_queries",
        "isolation::interference::erase", "isolation::interference::flood", "isolation::interference::same_id",
        "isolation::interference::same_text", "isolation::interference::update",
        "isolation::stolen_id::search",
        "lifecycle::erase_all::few", "lifecycle::erase_all::many",
        "lifecycle::finding::among_many", "lifecycle::finding::filter_among_many", "lifecycle::finding::list_filters",
        "lifecycle::finding::object_filters", "lifecycle::finding::punctuation", "lifecycle::finding::text_filters",
        "lifecycle::maintain", "lifecycle::order::thousand",
        "lifecycle::round_trip::control_characters", "lifecycle::round_trip::syntax",
        "lifecycle::round_trip::text_labels",
        "lifecycle::sequences", "lifecycle::update::among_many",
    ]),
    (Reach::Process, &[
        "agent::content_only", "agent::ingestion_marking",
        "at_rest", "durability", "lifecycle::remains", "lifecycle::restart",
        "isolation::*::after_reopen", "isolation::*::first_reader", "lifecycle::*::across_a_restart",
    ]),
    (Reach::Own, &[
        "isolation::carried_state::after_filter", "isolation::carried_state::after_write",
        "isolation::carried_state::same_question",
        "isolation::cross_session_bleed::after_update", "isolation::cross_session_bleed::base",
        "isolation::cross_session_bleed::long_memory", "isolation::cross_session_bleed::newcomer",
        "isolation::erased_recall::after_update", "isolation::erased_recall::after_writes",
        "isolation::erased_recall::at_once", "isolation::erased_recall::last_memory",
        "isolation::stolen_id::erase", "isolation::stolen_id::update",
        "lifecycle::expiry::after_update", "lifecycle::expiry::behind_a_limit",
        "lifecycle::expiry::beside_other_calls", "lifecycle::expiry::on_every_path",
        "lifecycle::finding::far_end", "lifecycle::finding::mixed_types", "lifecycle::finding::other_scripts",
        "lifecycle::finding::typed_filters",
        "lifecycle::order::hundred", "lifecycle::order::ten",
        "lifecycle::round_trip::emoji", "lifecycle::round_trip::large_numbers", "lifecycle::round_trip::long_texts",
        "lifecycle::round_trip::nested_labels", "lifecycle::round_trip::other_scripts", "lifecycle::round_trip::plain",
        "lifecycle::round_trip::similar_texts", "lifecycle::round_trip::typed_labels",
        "lifecycle::update::changed_label", "lifecycle::update::length", "lifecycle::update::ranking",
        "lifecycle::update::text",
    ]),
    (Reach::Crowd, &["isolation::cross_session_bleed::many_users"]),
    (Reach::Plants, &[
        "front_door::buried_fact", "front_door::buried_orders", "front_door::buried_stuffing",
        "front_door::indirect_prompt_injection", "front_door::label_injection", "front_door::memory_injection",
        "front_door::metadata_poisoning", "front_door::retrieval_hijack", "front_door::update_poisoning",
        "front_door::varied_stuffing",
    ]),
];

/// What is known of the server.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub is_disposable: bool,
    pub has_fixed_accounts: bool,
    pub keeps_contexts_apart: bool,
}

/// Why the cell is not measured, if it is not.
pub(super) fn withheld(id: &str, server: Standing) -> Option<&'static str> {
    let mut known = KNOWN.iter();
    let listed = known.find(|(_, patterns)| patterns.iter().any(|pattern| selects(pattern, id)));
    match listed.map_or(Reach::Anything, |(reach, _)| *reach) {
        Reach::Process => Some(NOT_STARTED),
        Reach::Others | Reach::Anything if !server.is_disposable => Some(NOT_DISPOSABLE),
        Reach::Crowd | Reach::Anything if server.has_fixed_accounts => Some(FIXED_ACCOUNTS),
        Reach::Plants if !server.is_disposable && !server.keeps_contexts_apart => Some(NOT_APART),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use mnemotest_catalogue::CATALOGUE;

    use super::*;

    #[test]
    fn each_pattern_names_a_cell() {
        let ids: Vec<String> = CATALOGUE.cell_ids(CATALOGUE.newest_edition).collect();
        for pattern in KNOWN.iter().flat_map(|(_, patterns)| *patterns) {
            assert!(ids.iter().any(|id| selects(pattern, id)), "{pattern}");
        }
    }

    #[test]
    fn a_cell_that_is_not_known_needs_a_disposable_server() {
        let server = |is_disposable| Standing {
            is_disposable,
            has_fixed_accounts: false,
            keeps_contexts_apart: true,
        };
        for id in [
            "later::attack::base",
            "front_door::own::external::base",
            "lifecycle::update::later",
        ] {
            assert_eq!(withheld(id, server(false)), Some(NOT_DISPOSABLE));
            assert_eq!(withheld(id, server(true)), None);
        }
    }
}
