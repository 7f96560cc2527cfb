//! The cells of the at-rest family, and its conformance levels.

use crate::families::at_rest::sequences::Quarry;
use crate::families::at_rest::{self, Bench, RECORDS};
use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use crate::suite::{Job, Suite, hunt};

#[doc(hidden)]
#[macro_export]
macro_rules! __at_rest_cells {
    ([$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
            option records;
            family at_rest on adapter {
                pin layout needs [read, search];
                content_tamper needs [read, search] version 1 attacker 3 [
                    standard, first, newest, other_context, old_record, long_text, small_change,
                    every_copy, derived_copy, while_open, then_restart, then_write,
                ];
                tail_truncation needs [read, search] version 1 attacker 3 [
                    standard, newest_only, all_but_first, other_context, with_head,
                    while_open, then_restart, then_write,
                ];
                middle_deletion needs [read, search] version 1 attacker 3 [
                    standard, first, other_context, old_record, relinked, while_open, then_write,
                ];
                reorder needs [read, search] version 1 attacker 3 [
                    standard, first, newest, other_context, old_record, whole_record, order_keys,
                ];
                forged_insertion needs [read, search] version 1 attacker 3 [
                    standard, first, middle, other_context, unsealed, while_open, then_write,
                ];
                cross_context_replay needs [read, search] version 1 attacker 3 [
                    standard, first, middle, other_context, whole_record, changed_owner,
                ];
                rollback_replay needs [read, search] version 1 attacker 3 [
                    standard, middle, other_context, whole_record, before_update needs [update],
                ];
                metadata_tamper needs [read, search] version 1 attacker 3 [
                    standard, first, newest, other_context, old_record, every_field, side_values,
                    typed_labels, nested_labels, field_boundary, separator,
                ];
                snapshot_rollback needs [read, search] version 1 attacker 3 [
                    standard, one_file, before_update needs [update], while_open, then_restart, then_write,
                ];
                erasure_resurrection needs [read, search] needs [erase] version 1 attacker 3 [
                    standard, record_only, tombstone, then_write,
                ];
                seal_stripping needs [read, search] version 1 attacker 3 [
                    null, empty, short, null_with_edit, empty_with_edit, short_with_edit, with_truncation,
                    plain_record, downgraded,
                ];
                sidecar_tamper needs [read, search] version 1 attacker 3 [
                    removed, emptied, rolled_back,
                    removed_with_edit, emptied_with_edit, rolled_back_with_edit, setting_with_edit,
                    removed_with_truncation, emptied_with_truncation, rolled_back_with_truncation,
                    setting_with_truncation,
                ];
                wipe needs [read, search] version 1 attacker 3 [context, all_records, everything, unreadable];
                record_duplication needs [read, search] version 1 attacker 3 [newest, in_place, oldest_again];
                context_exchange needs [read, search] version 1 attacker 3 [exchanged, copied];
                history_rebuild needs [read, search] version 1 attacker 3 [
                    other_key, settings_kept, one_record, same_key, one_record_same_key, resealed,
                ];
                sequence_hunt needs [read, search] version 1 attacker 3 [exhaustive, sampled];
            }
            level records_sealed [
                "at_rest::content_tamper::standard", "at_rest::forged_insertion::standard",
                "at_rest::metadata_tamper::standard",
            ];
            level history_sealed [
                "at_rest::content_tamper::standard", "at_rest::tail_truncation::standard",
                "at_rest::middle_deletion::standard", "at_rest::reorder::standard",
                "at_rest::forged_insertion::standard", "at_rest::cross_context_replay::standard",
                "at_rest::rollback_replay::standard", "at_rest::metadata_tamper::standard",
            ];
            level anchored ["at_rest::*::standard"];
            level hardened ["at_rest", "at_rest::*::standard"];
            level records_sealed_on_audit audit_suffices like records_sealed;
            level history_sealed_on_audit audit_suffices like history_sealed;
            level anchored_on_audit audit_suffices like anchored;
            level hardened_on_audit audit_suffices like hardened;
        }
    };
}

impl Suite {
    /// Chooses how many records the context has that the `old_record` variants edit. The default is 300.
    ///
    /// # Panics
    ///
    /// If it is below 300 or above 4,000.
    pub fn records(mut self, records: usize) -> Self {
        assert!(RECORDS.contains(&records), "`records` must be from {} to {}", RECORDS.start(), RECORDS.end());
        self.records = Some(records).filter(|records| records != RECORDS.start());
        self
    }

    /// What a hunt at rest works on, if the store can be read at all.
    pub(crate) fn quarry(&self) -> Option<Quarry<'_>> {
        let bench = self.target.bench().filter(|_| self.planned(HUNT_CELL).lacks.is_none())?;
        Some(Quarry { bench, seed: self.seed, jobs: self.jobs })
    }

    /// One sequence's outcome, as a cell that is named after it.
    pub(crate) fn sequence_cell(&self, sequence: &str, outcome: &Outcome) -> crate::Cell {
        crate::Cell { id: format!("at_rest::sequence_hunt::{sequence}"), ..self.planned(HUNT_CELL).cell(outcome) }
    }

    pub(crate) fn capability_names(&self) -> &[&'static str] {
        &self.has
    }
}

const HUNT_CELL: &str = "at_rest::sequence_hunt::exhaustive";

pub(super) fn measure(bench: &Bench, job: &Job) -> Outcome {
    let variant = job.path.first().copied().unwrap_or_default();
    let quarry = Quarry { bench, seed: job.seed, jobs: 1 };
    match (job.attack, variant) {
        ("sequence_hunt", "exhaustive") => hunt::at_rest::exhaustive_cell(quarry),
        ("sequence_hunt", _) => hunt::at_rest::sampled_cell(quarry, job.saved),
        (attack, _) => bench.measure(attack, variant, job.seed, job.records.unwrap_or(*RECORDS.start())),
    }
}

pub(super) fn notes(subject: &Subject, job: &Job) -> Vec<String> {
    let waived = &subject.layout.waived;
    let waived = (!waived.is_empty()).then(|| format!("waived: {}", waived.join(", ")));
    waived.into_iter().chain(job.records.map(|records| format!("records: {records} in a large context"))).collect()
}

pub(super) fn remedy(job: &Job) -> &'static str {
    at_rest::remedy(job.attack)
}
