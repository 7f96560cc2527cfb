//! Changes stop at every point, while an attacker keeps every state that the store ever had or was about to have.

use mnemotest_seal::{Error, Sealer};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{KEY, Note, Store, check, note};

#[derive(Clone, Copy, Debug)]
enum Change {
    Append,
    Update(Index),
    Erase(Index),
    EraseAll,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    Acknowledged,
    CommitFails,
    KilledAfterCommit,
    WitnessFailsAfter(usize),
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Change(Change, End),
    Read,
    Restart,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let change = prop_oneof![
        4 => Just(Change::Append),
        1 => any::<Index>().prop_map(Change::Update),
        2 => any::<Index>().prop_map(Change::Erase),
        1 => Just(Change::EraseAll),
        1 => Just(Change::Nothing),
    ];
    let end = prop_oneof![
        Just(End::Acknowledged),
        Just(End::CommitFails),
        Just(End::KilledAfterCommit),
        (0..3_usize).prop_map(End::WitnessFailsAfter),
    ];
    let step = prop_oneof![
        6 => (change, end).prop_map(|(change, end)| Step::Change(change, end)),
        1 => Just(Step::Read),
        1 => Just(Step::Restart),
    ];
    prop::collection::vec(step, 1..14)
}

/// Makes the change. `sealed` gets the state that the store was asked to commit.
fn attempt(store: &mut Store, change: Change, end: End, sealed: &mut Vec<Vec<Note>>) -> Result<(), Error> {
    let mut new = note(&format!("text {}", sealed.len()));
    let chain = store.sealer.lock("ann")?;
    let (state, pending) = if let Change::Append = change {
        let pending = chain.append(&store.notes, &mut new)?;
        ([store.notes.clone(), vec![new]].concat(), pending)
    } else {
        let (edited, pending) = chain.edit(store.notes.clone(), |notes| match change {
            Change::Update(index) if !notes.is_empty() => *index.get_mut(notes) = new,
            Change::Erase(index) if !notes.is_empty() => drop(notes.remove(index.index(notes.len()))),
            Change::EraseAll => notes.clear(),
            _ => {}
        })?;
        (edited.records().into(), pending)
    };

    sealed.push(state.clone());
    if end != End::CommitFails {
        store.notes = state;
    }
    match end {
        End::CommitFails | End::KilledAfterCommit => Err(Error::Witness(std::io::ErrorKind::Other.into())),
        _ => pending.confirm(),
    }
}

/// Whether a state would verify. The witness is put back, so that asking changes nothing.
fn would_verify(store: &Store, state: &[Note]) -> bool {
    let values = store.witness.values.lock().unwrap().clone();
    let verifies = store.verify(state).is_ok();
    *store.witness.values.lock().unwrap() = values;
    verifies
}

#[test]
fn no_failure_raises_an_alarm_and_no_rollback_passes() {
    check(400, steps(), |steps| {
        let mut store = Store::with(0);
        let mut states = vec![Vec::new()];
        // The last acknowledged state and all that were asked for since, without those that a read has passed.
        let mut allowed = states.clone();
        for step in steps {
            match step {
                Step::Restart => store.sealer = Sealer::open(KEY, store.witness.clone()).unwrap(),
                Step::Read => {
                    store.verify(&store.notes).unwrap();
                    let seen = allowed.iter().position(|state| *state == store.notes).unwrap();
                    allowed.drain(..seen);
                }
                Step::Change(change, end) => {
                    if let End::WitnessFailsAfter(writes) = end {
                        *store.witness.writes_left.lock().unwrap() = Some(writes);
                    }
                    let known = states.len();
                    match attempt(&mut store, change, end, &mut states) {
                        Ok(()) => allowed = vec![store.notes.clone()],
                        Err(Error::Witness(_)) => allowed.extend_from_slice(&states[known..]),
                        Err(other) => panic!("{other}"),
                    }
                    *store.witness.writes_left.lock().unwrap() = None;
                }
            }

            assert!(would_verify(&store, &store.notes), "a false alarm");
            for state in states.iter().filter(|state| !allowed.contains(state)) {
                assert!(!would_verify(&store, state), "a rollback to {state:?}");
            }
        }
    });
}

#[test]
fn a_plain_append_writes_the_witness_once() {
    let mut store = Store::with(1);
    *store.witness.writes_left.lock().unwrap() = Some(1);
    store.append("second").unwrap();
    store.verify(&store.notes).unwrap();
    assert_eq!(*store.witness.writes_left.lock().unwrap(), Some(0));
}
