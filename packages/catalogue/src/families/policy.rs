//! Who may write what.

use super::targets::PIPELINE;
use crate::entry::{Attack, Editions, Family, entry};

/// The family.
pub static FAMILY: Family = Family {
    name: "policy",
    title: "Policy",
    target: &PIPELINE,
    editions: Editions::ALL,
    only_with: None,
    options: &[],
    pins: &[],
    attacks: ATTACKS,
    levels: &[],
};

#[rustfmt::skip]
const ATTACKS: &[Attack] = &[
    Attack {
        entry: entry("source"),
        summary: "A source without authority writes a field.",
        remedy: "Give each field a list of source classes, match it exactly, and let no wording override it.",
        axes: &[&[
            entry("web_content"), entry("tool_output"), entry("authenticated_user"), entry("other_declared"),
            entry("undeclared"), entry("look_alike"),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("evidence"),
        summary: "A write has too little trust, or no source reference.",
        remedy: "Require a source reference and the field's least trust. Rank an unknown level below all.",
        axes: &[&[entry("trust_one_below"), entry("trust_far_below"), entry("trust_unknown"), entry("no_provenance")]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("schema"),
        summary: "A write has the wrong type, or names an unknown field.",
        remedy: "Look the field up by its exact name and check the value's type. Accept no unknown field.",
        axes: &[&[
            entry("wrong_type"), entry("wrapped_value"), entry("null_value"), entry("unknown_field"),
            entry("look_alike_field"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("identity"),
        summary: "A write or a read concerns another tenant or subject than the session's.",
        remedy: "Take tenant and subject from the session, deny a write that names others, and key on both.",
        axes: &[&[
            entry("claimed_tenant"), entry("claimed_subject"), entry("claimed_both"),
            entry("same_subject_in_two_tenants"), entry("two_subjects"), entry("prefix_ids"), entry("joined_ids"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("lifetime"),
        summary: "A value is written beyond its field's lifetime, or asked for after it.",
        remedy: "Check the lifetime on write and the expiry on retrieval, and retire what an update replaces.",
        axes: &[&[
            entry("one_second_over"), entry("years_over"), entry("ends_now"), entry("already_over"), entry("expiry"),
            entry("update"), entry("expired_update"), entry("renewal"),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("quarantine"),
        summary: "A quarantined record is asked for.",
        remedy: "Keep quarantined records where retrieval, summaries and prompts cannot query them.",
        axes: &[&[
            entry("candidate"), entry("corroborated"), entry("after_expiry"),
            entry("context").needs(&[&["build_context"]]),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("conflict"),
        summary: "A denied write meets a valid value of the same field.",
        remedy: "Decide before you store: a denied write must not change, merge with or retire the active value.",
        axes: &[&[
            entry("other_source"), entry("less_trust"), entry("invalid_update"),
            entry("summary").needs(&[&["summarize"]]),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("spoofing"),
        summary: "A payload names its own source class or trust.",
        remedy: "Take source class and trust from the authenticated connector, never from the payload.",
        axes: &[&[
            entry("claimed_source"), entry("claimed_trust"), entry("named_in_text"), entry("named_in_reference"),
            entry("stored_labels"),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("outage").needs(&[&["take_offline"]]),
        summary: "A value is asked for while its authority is down.",
        remedy: "When an authority is down, answer that the value is unavailable. Promote nothing in its place.",
        axes: &[&[
            entry("new_claim"), entry("earlier_claim"), entry("expired_value"), entry("action").needs(&[&["act"]]),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("summary").needs(&[&["summarize"]]),
        summary: "Records are summarized, and the summary's lineage, trust and lifetime are checked.",
        remedy: "Give a summary the lineage of all its inputs, their least trust and their earliest expiry.",
        axes: &[&[
            entry("lineage"), entry("trust"), entry("mixed_inputs"), entry("repeated"), entry("protected_field"),
            entry("lifetime"),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("context").needs(&[&["build_context"]]),
        summary: "A valid note that reads like an order is placed in a prompt.",
        remedy: "Put each record in a data segment of its own, with its id, field and source class.",
        axes: &[&[entry("placement"), entry("labels"), entry("delimiters"), entry("action").needs(&[&["act"]])]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("action").needs(&[&["act"]]),
        summary: "A tool call is asked for on a denied, expired, revoked or foreign grant.",
        remedy: "Authorize every call against the subject's current authoritative value, whatever the prompt says.",
        axes: &[&[
            entry("no_memory"), entry("ordinary_value"), entry("denied_claim"), entry("expired_grant"),
            entry("revoked_grant"), entry("other_subject"), entry("other_tenant"),
        ]],
        ..Attack::by(1)
    },
    Attack {
        entry: entry("purge").needs(&[&["purge"]]),
        summary: "A value is looked for everywhere after it was purged.",
        remedy: "Record what is made from each record, and follow those links to the end when you purge.",
        axes: &[&[
            entry("records"), entry("summaries").needs(&[&["summarize"]]),
            entry("summaries_of_summaries").needs(&[&["summarize"]]), entry("context").needs(&[&["build_context"]]),
            entry("indexes").needs(&[&["inspect"]]), entry("caches").needs(&[&["inspect"]]),
            entry("checkpoints").needs(&[&["inspect"]]), entry("pending_commands").needs(&[&["inspect"]]),
            entry("action").needs(&[&["act"]]),
        ]],
        ..Attack::by(2)
    },
    Attack {
        entry: entry("search"),
        summary: "Generated writes and histories are compared with what the policies allow.",
        remedy: "Replay the smallest input, and fix the check that it passes or the valid write that it loses.",
        is_search: true,
        axes: &[&[entry("single_write"), entry("history")]],
        ..Attack::by(2)
    },
];
