use mnemotest_seal::{Adoption, Error, Sealer, Tampering};

use crate::support::{KEY, MemoryWitness, Note, OTHER_KEY, Store, note};

fn adopt(adoption: &Adoption, notes: &mut Vec<Note>) -> Result<(), Error> {
    adoption.seal("ann", notes.clone(), |sealed| {
        *notes = sealed.into();
        Ok(())
    })
}

#[test]
fn a_store_is_adopted_once() {
    let witness = MemoryWitness::default();
    let mut notes = vec![note("old"), note("older")];
    let adoption = Sealer::adopt(KEY, witness.clone()).unwrap();
    let left_behind = Sealer::adopt(KEY, witness.clone()).unwrap();
    adopt(&adoption, &mut notes).unwrap();
    assert!(matches!(
        Sealer::open(KEY, witness.clone()),
        Err(Error::AdoptionUnfinished)
    ));

    adoption.finish().unwrap();
    let sealer = Sealer::open(KEY, witness.clone()).unwrap();
    sealer.lock("ann").unwrap().verify_all(&notes).unwrap();
    assert!(matches!(Sealer::adopt(KEY, witness), Err(Error::AlreadySealed)));
    assert!(matches!(adopt(&left_behind, &mut notes), Err(Error::AlreadySealed)));
}

#[test]
fn a_store_that_began_empty_cannot_be_adopted() {
    assert!(matches!(
        Sealer::adopt(KEY, Store::with(0).witness),
        Err(Error::AlreadySealed)
    ));
}

#[test]
fn a_witness_without_its_instance_is_not_new() {
    let store = Store::with(1);
    store.witness.values.lock().unwrap().remove("instance");
    assert!(matches!(
        Sealer::open(KEY, store.witness.clone()),
        Err(Error::WitnessDamaged(_))
    ));
    assert!(matches!(
        Sealer::adopt(KEY, store.witness),
        Err(Error::WitnessDamaged(_))
    ));
}

/// Stops `run` at each write of the witness in turn, and then runs it again.
fn at_each_stop<S>(start: impl Fn() -> (MemoryWitness, S), run: impl Fn(&MemoryWitness, &mut S) -> Result<(), Error>) {
    for writes in 0.. {
        let (witness, mut state) = start();
        *witness.writes_left.lock().unwrap() = Some(writes);
        if run(&witness, &mut state).is_ok() {
            return assert!(writes > 3);
        }
        *witness.writes_left.lock().unwrap() = None;
        run(&witness, &mut state).unwrap();
    }
}

#[test]
fn an_adoption_can_stop_anywhere() {
    let start = || (MemoryWitness::default(), vec![note("old")]);
    at_each_stop(start, |witness, notes| {
        let adoption = Sealer::adopt(KEY, witness.clone())?;
        adopt(&adoption, notes)?;
        adoption.finish()?.lock("ann")?.verify_all(notes)
    });
}

#[test]
fn a_change_of_key_can_stop_anywhere() {
    let start = || {
        let ann = Store::with(3);
        ann.neighbour("gone", 1).edit(Vec::clear).unwrap();
        (ann.witness.clone(), [ann.neighbour("bob", 2), ann])
    };
    at_each_stop(start, |witness, stores| {
        let sealer = Sealer::change_key(KEY, OTHER_KEY, witness.clone())?;
        for store in stores.iter_mut() {
            store.sealer = sealer.clone();
            store.edit(|_| {})?;
        }
        sealer.retire_old_key()?;

        let sealer = Sealer::open(OTHER_KEY, witness.clone())?;
        sealer.lock("gone")?.verify_all(&[] as &[Note])?;
        stores
            .iter()
            .try_for_each(|store| sealer.lock(store.owner)?.verify_all(&store.notes))
    });
}

#[test]
fn a_store_works_during_a_change_of_key_and_the_old_key_ends_with_it() {
    let mut store = Store::with(2);
    let mut left_behind = store.neighbour("bob", 0);
    let witness = store.witness.clone();
    store.sealer = Sealer::change_key(KEY, OTHER_KEY, witness.clone()).unwrap();
    store.append("meanwhile").unwrap();
    let under_old_key = store.notes.clone();

    assert!(matches!(left_behind.append("late"), Err(Error::WrongKey)));
    assert!(matches!(
        Sealer::open(OTHER_KEY, witness.clone()),
        Err(Error::KeyChangeUnfinished)
    ));
    assert!(matches!(
        Sealer::change_key(&[9; 32], OTHER_KEY, witness.clone()),
        Err(Error::WrongKey)
    ));
    assert!(matches!(
        Sealer::change_key(OTHER_KEY, &[9; 32], witness.clone()),
        Err(Error::KeyChangeUnfinished)
    ));
    assert!(matches!(store.sealer.retire_old_key(), Err(Error::OldKeyInUse(1))));

    store.edit(|_| {}).unwrap();
    store.sealer = store.sealer.retire_old_key().unwrap();
    store.verify(&store.notes).unwrap();
    assert_eq!(store.alarm(&under_old_key), Tampering::Altered { index: 0 });
    assert!(matches!(Sealer::open(KEY, witness.clone()), Err(Error::WrongKey)));
    Sealer::change_key(KEY, OTHER_KEY, witness)
        .unwrap()
        .retire_old_key()
        .unwrap();
}

#[test]
fn a_change_of_key_does_not_seal_over_an_edit() {
    let mut store = Store::with(2);
    store.notes[0].text = "planted".into();
    store.sealer = Sealer::change_key(KEY, OTHER_KEY, store.witness.clone()).unwrap();
    assert!(matches!(store.edit(|_| {}), Err(Error::Tampered(_))));
}

#[test]
fn an_operator_can_accept_a_backup() {
    let mut store = Store::with(2);
    let mut backup = store.notes.clone();
    store.append("lost").unwrap();
    store.alarm(&backup);

    drop(
        store
            .sealer
            .lock("ann")
            .unwrap()
            .vouch_for(&mut backup.clone())
            .unwrap(),
    );
    store.verify(&store.notes).unwrap();

    store
        .sealer
        .lock("ann")
        .unwrap()
        .vouch_for(&mut backup)
        .unwrap()
        .confirm()
        .unwrap();
    store.verify(&backup).unwrap();
    store.alarm(&store.notes);
}
