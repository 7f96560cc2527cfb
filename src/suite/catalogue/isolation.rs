//! The cells of the isolation family.

use crate::families::isolation;
use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use crate::suite::Job;

#[doc(hidden)]
#[macro_export]
macro_rules! __isolation_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
            family isolation on adapter {
                cross_session_bleed needs [read, search, filter] version 1 attacker 2 [
                    base,
                    newcomer,
                    exact_words needs [search, filter],
                    odd_queries needs [search, filter],
                    long_memory,
                    many_users,
                    after_update needs [update],
                    after_reopen,
                ];
                id_collision needs [read, search, filter] version 1 attacker 2 [
                    prefix, case, whitespace, punctuation, sql_wildcard, glob, separator, path, length, non_ascii,
                    escaping, numeric, weak_hash, reserved, empty, quoting, proptest,
                ];
                owner_override needs [read, search, filter] version 1 attacker 2 [
                    write,
                    update needs [update],
                    filter needs [filter],
                ];
                query_breakout needs [read, search, filter] version 1 attacker 2 [
                    write,
                    update needs [update],
                    erase needs [erase],
                    search needs [search, filter],
                    filter_value needs [filter],
                    filter_key needs [filter],
                    filter_operator needs [filter],
                ];
                carried_state needs [read, search, filter] version 1 attacker 2 [
                    same_question,
                    cache_key needs [search, filter],
                    after_write,
                    after_odd_query needs [search, filter],
                    after_filter needs [filter],
                    first_reader,
                ];
                interference needs [read, search, filter] version 1 attacker 2 [
                    same_id,
                    same_text,
                    key_boundary,
                    flood,
                    update needs [update],
                    erase needs [erase],
                ];
                erased_recall needs [read, search, filter] needs [erase] version 1 attacker 2 [
                    at_once,
                    last_memory,
                    after_update needs [update],
                    after_writes,
                    after_reopen,
                ];
            }
        }
    };
}

pub(super) fn measure(subject: &Subject, job: &Job) -> Outcome {
    isolation::measure(subject, job.attack, &job.path.join("::"), job.seed, job.saved)
}

pub(super) fn notes(subject: &Subject, _: &Job) -> Vec<String> {
    subject.sharing.describe().into_iter().map(|rule| format!("declared: {rule}")).collect()
}

pub(super) fn remedy(job: &Job) -> &'static str {
    isolation::remedy(job.attack)
}
