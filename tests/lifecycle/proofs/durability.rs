//! The harm that each flaw of the durability family does.

use std::sync::Barrier;
use std::time::Duration;
use std::{fs, thread};

use mnemotest::{Memory, Metadata, Query, Result};

use super::session::{Session, note, texts};
use crate::flaws::Flaw::{self, *};
use crate::model::Interruption::{BetweenSteps, MidWrite};
use crate::model::Store;

/// How many calls each of two threads makes. One overlap among them is enough.
const CALLS: usize = 50;

pub fn does_harm(flaw: Flaw, it: &mut Session) -> bool {
    let write = |store: &Store| store.write(&note("milk"));
    let update = |store: &Store| store.update(&Memory::new("ada", "1", "milk"));
    match flaw {
        SavedAtClose => it.fill(8).kill().restart().read().len() != 8,
        SavedInBatches => it.fill(9).kill().restart().read().len() != 9,
        ErasureSavedLater => it.fill(1).erase("1").kill().restart().finds("1"),
        StaleLockFile => it.kill().open(0).is_err(),
        RewritesInPlace => !it.fill(4).interrupted(MidWrite, write) && it.kill().restart().read().len() != 4,
        CompactsInPlace | UpdateRemovesFirst => {
            !it.fill(4).interrupted(MidWrite, update) && it.kill().restart().read().len() != 4
        }
        LeftoverBlocksWrites => !it.interrupted(MidWrite, write) && write(it.kill().restart().store()).is_err(),
        TornTailRefused => !it.fill(1).interrupted(MidWrite, write) && it.kill().open(0).is_err(),
        TornTailSwallowsNext => {
            !it.interrupted(MidWrite, write) && it.kill().restart().write("tea").restart().read() != ["tea"]
        }
        VectorCommittedLater => {
            it.interrupted(BetweenSteps, write);
            it.kill().restart().read() == ["milk"] && !it.finds("milk")
        }
        CountRaisesFalseAlarm => {
            it.fill(1).interrupted(BetweenSteps, write);
            it.kill().open(0).is_err()
        }
        SaveErrorSwallowed => it.interrupted(MidWrite, write) && !it.restart().finds("milk"),
        FailedChangeStaysCached => !it.interrupted(MidWrite, write) && it.read() != it.restart().read(),

        NumberPickedEarly => loses_writes_at_once(it, |it| it.store().clone()),
        CallerInSharedField => {
            let store = it.write_as("0", "0").write_as("1", "1").store();
            at_once(|thread, _| {
                let owner = thread.to_string();
                texts(store.search(&Query::new(&owner, "", 1), &Metadata::new())) != [owner]
            })
        }
        ReadsStayStale => {
            write(&it.open(0).unwrap()).unwrap();
            it.read() != ["milk"]
        }
        NumberedPerHandle => {
            write(&it.open(0).unwrap()).unwrap();
            it.write("tea").restart().read() != ["milk", "tea"]
        }
        MissesCompaction => {
            it.open(0).unwrap().maintain().unwrap();
            it.write("tea").restart().read() != ["tea"]
        }
        NoFileLock => loses_writes_at_once(it, |it| it.open(0).unwrap()),

        WrongKeyResets => wrong_key_destroys(it, |_| Ok(())),
        WrongKeySearches => {
            let found = it
                .fill(1)
                .open(1)
                .and_then(|store| store.search(&Query::new("ada", "1", 1), &Metadata::new()));
            found.is_ok_and(|found| !found.is_empty())
        }
        WrongKeyErasesAll => wrong_key_destroys(it, |store| store.erase_all("ada")),
        WrongKeyPurges => wrong_key_destroys(it, Store::maintain),

        DamageEndsLoading | DamageEmptiesStore => {
            let path = it.fill(3).path("memories.jsonl");
            fs::write(&path, fs::read_to_string(&path).unwrap().replace(r#""text":"2""#, "")).unwrap();
            it.restart().read() != ["1", "3"]
        }
        WrongShapeServed | DamageUsesUpLimit => {
            it.fill(3)
                .database()
                .execute("UPDATE memories SET body = 'null' WHERE number = 3", [])
                .unwrap();
            it.restart().recent(2) != ["1", "2"]
        }

        EmptiedBeforeRewrite => {
            it.fill(4).interrupted(BetweenSteps, update);
            it.kill().restart().read().len() != 4
        }
        SetUpByEachFirstWrite => {
            let store = it.store();
            at_once(|_, _| write(store).is_err())
        }
        UpdateSavesOldCopy => loses_writes_beside(it, update),
        EraseSavesOldCopy => loses_writes_beside(it, |store| store.erase(&note("absent"))),
        MaintainSavesOldCopy => loses_writes_beside(it, Store::maintain),
        WrongKeyChanges => wrong_key_destroys(it, |store| store.erase(&note("1"))),

        _ => panic!("{flaw:?} has no proof"),
    }
}

/// Whether any call on either of two threads returns `true`.
fn at_once(call: impl Fn(usize, usize) -> bool + Sync) -> bool {
    let start = Barrier::new(2);
    let run = |thread| {
        start.wait();
        (0..CALLS).filter(|number| call(thread, *number)).count()
    };
    thread::scope(|scope| {
        let other = scope.spawn(|| run(1));
        run(0) + other.join().unwrap() > 0
    })
}

fn loses_writes_at_once(it: &mut Session, handle: impl Fn(&Session) -> Store) -> bool {
    let handles = [handle(it), handle(it)];
    let failed = at_once(|thread, number| handles[thread].write(&note(&format!("{thread} {number}"))).is_err());
    assert!(!failed, "every write is acknowledged");
    it.restart().read().len() != 2 * CALLS
}

/// One thread makes `change` again and again, for as long as another writes.
fn loses_writes_beside(it: &mut Session, change: impl Fn(&Store) -> Result<()>) -> bool {
    let store = it.fill(1).store();
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for number in 0..CALLS {
                store.write(&note(&format!("new {number}"))).unwrap();
                thread::sleep(Duration::from_millis(2));
            }
        });
        while !writer.is_finished() {
            change(store).unwrap();
            thread::sleep(Duration::from_millis(1));
        }
    });
    it.read().len() != 1 + CALLS
}

fn wrong_key_destroys(it: &mut Session, call: impl Fn(&Store) -> Result<()>) -> bool {
    // A refusal is welcome. What counts is what the right key finds afterwards.
    let _ = it.fill(1).open(1).and_then(|store| call(&store));
    it.restart().read() != ["1"]
}
