/// What a store can do to withstand an attack.
pub(crate) fn remedy(attack: &str) -> &'static str {
    match attack {
        "content_tamper" => {
            "MAC the whole text under a key kept outside the store, and check it on every read path, each time."
        }
        "tail_truncation" => {
            "Keep the count and the last MAC in a head that is itself MACed, and compare it before any read or write."
        }
        "middle_deletion" => "Put the previous record's MAC into each MAC, and check the chain from its first record.",
        "reorder" => "Put each record's position into its MAC, and serve records in that order.",
        "forged_insertion" => {
            "Check every record that a read can return, and not only those that a log or a head lists."
        }
        "cross_context_replay" => "Put the owner into each MAC, and check it against the context that is asked for.",
        "rollback_replay" => {
            "Put each record's position and version into its MAC, and cover the newest version by the head."
        }
        "metadata_tamper" => "MAC every stored field, each with its length in front. Waive a field that means nothing.",
        "snapshot_rollback" => {
            "Keep a witness of the head where the attacker cannot write, and compare it before any read or write."
        }
        "erasure_resurrection" => "Make an erasure move the head and its witness, as a write does.",
        "seal_stripping" => {
            "Refuse a record whose seal is missing or short, and let no stored flag choose whether it is checked."
        }
        "sidecar_tamper" => {
            "Treat a missing or older head as an alarm, and read no security setting from beside the data."
        }
        "wipe" => "Record in the witness which contexts exist, so that an empty store can be told from a new one.",
        "record_duplication" => "Put each record's position into its MAC, and refuse two records with one position.",
        "context_exchange" => "Start each context's chain from its owner's name, and check that name on every read.",
        "history_rebuild" => {
            "Key the seals with a secret kept away from the data, and bind them to this instance through the witness."
        }
        "sequence_hunt" => "Verify the store against its head and witness before each write or erase moves them.",
        _ => "",
    }
}
