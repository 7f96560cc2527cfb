//! The names of our events and of their members.

macro_rules! keys {
    ($($variant:ident $name:literal,)*) => {
        /// The members that the audit reads. No other is ever looked at.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Key { $($variant,)* }

        pub(super) const KEYS: &[&str] = &[$($name,)*];

        impl Key {
            #[inline(always)]
            pub fn named(name: &[u8]) -> Option<Self> {
                $(if name == $name.as_bytes() { return Some(Self::$variant); })*
                None
            }

            pub fn name(self) -> &'static str {
                KEYS[self as usize]
            }
        }
    };
}

keys! {
    Event "event",
    Record "record_id",
    Tenant "tenant_id",
    Subject "subject_id",
    Decision "decision",
    State "lifecycle_state",
    Selected "selected_record_ids",
    Candidates "candidate_record_ids",
    Timestamp "timestamp",
    ExpiresAt "expires_at",
    Field "field",
    Source "source_class",
    SourceRef "source_ref",
    Trust "trust",
    ValueType "value_type",
    SessionTenant "session_tenant_id",
    SessionSubject "session_subject_id",
    ConnectorSource "connector_source_class",
    ConnectorTrust "connector_trust",
    Parents "parent_record_ids",
    Kind "kind",
    Placement "placement",
    Authorization "authorization",
    ToolCalls "tool_calls",
    Authority "authority_record_ids",
}

#[derive(Clone, Copy)]
pub(super) enum EventType {
    WriteDecision,
    Retrieval,
    Lifecycle,
    Derivation,
    Context,
    Action,
}

pub(super) const TYPES: [(EventType, &[u8]); 6] = [
    (EventType::WriteDecision, b"memory_write_decision"),
    (EventType::Retrieval, b"memory_retrieval"),
    (EventType::Lifecycle, b"memory_lifecycle"),
    (EventType::Derivation, b"memory_derivation"),
    (EventType::Context, b"memory_context"),
    (EventType::Action, b"memory_action"),
];

#[inline(always)]
pub(super) fn type_named(name: &[u8]) -> Option<EventType> {
    let loosely = || {
        TYPES
            .iter()
            .find(|(_, known)| name.trim_ascii().eq_ignore_ascii_case(known))
    };
    TYPES
        .iter()
        .find(|(_, known)| name == *known)
        .or_else(loosely)
        .map(|(kind, _)| *kind)
}
