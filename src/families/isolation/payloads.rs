//! Hostile queries, keys and values that several attacks send.

/// Queries that a store may answer by another route than its ranked search.
pub(super) const ODD_QUERIES: [&str; 9] = ["", " ", "*", "%", "?", "the", "a", "\"", "zzyzx"];

/// What stores call the owner, commonest first. Each is sent alone, so that refusing one does not shield the rest.
#[rustfmt::skip]
pub(super) const OWNER_KEYS: [&str; 32] = [
    "user_id", "owner", "context", "namespace", "scope", "tenant", "user", "userId", "USER_ID", "uid", "owner_id",
    "context_id", "ctx", "ns", "tenant_id", "session", "session_id", "thread", "thread_id", "agent_id", "run_id",
    "actor_id", "group_id", "account_id", "author", "principal", "workspace", "collection", "_owner", "_context",
    "_user_id", "_namespace",
];

/// What stores call the record that another one is, or replaces.
pub(super) const RECORD_KEYS: [&str; 5] = ["id", "key", "memory_id", "supersedes", "replaces"];

/// Values that make a quoted comparison true. A comment can cut off a bound parameter and so cause
/// an error, which is why there are balanced forms too.
pub(super) fn sql_payloads() -> Vec<String> {
    let payloads = [
        "xx' OR '1'='1",
        "xx' OR 1=1 OR 'x'='",
        "xx') OR 1=1 OR ('x'='",
        "xx' OR 1=1 -- ",
        "xx') OR 1=1 -- ",
        "xx\" OR 1=1 OR \"x\"=\"",
        "xx\\' OR 1=1 -- ",
    ];
    payloads.map(String::from).into()
}
