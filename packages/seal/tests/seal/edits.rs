//! Each kind of edit gets its own error, and each genuine change gets none.

use mnemotest_seal::{Error, Sealer, Tampering};

use crate::support::{KEY, MemoryWitness, Note, OTHER_KEY, Store, note, texts};

#[test]
fn an_error_says_what_was_done() {
    let store = Store::with(4);
    let after = |edit: fn(&mut Vec<Note>)| {
        let mut notes = store.notes.clone();
        edit(&mut notes);
        store.alarm(&notes)
    };

    assert_eq!(after(|notes| notes[1].seal.clear()), Tampering::Unsealed { index: 1 });
    assert_eq!(after(|notes| notes[2].text.push('!')), Tampering::Altered { index: 2 });
    assert_eq!(after(|notes| notes[0].label = None), Tampering::Altered { index: 0 });
    assert_eq!(
        after(|notes| notes[3].vector.fill(0.0)),
        Tampering::Altered { index: 3 }
    );
    assert_eq!(after(|notes| notes.swap(1, 2)), Tampering::OutOfPlace { index: 1 });
    assert_eq!(after(|notes| drop(notes.remove(2))), Tampering::OutOfPlace { index: 2 });
    assert_eq!(
        after(|notes| notes.extend_from_within(2..)),
        Tampering::OutOfPlace { index: 4 }
    );
    assert_eq!(
        after(|notes| notes.truncate(3)),
        Tampering::NotCurrent { witnessed: 4, found: 3 }
    );
    assert_eq!(after(Vec::clear), Tampering::NotCurrent { witnessed: 4, found: 0 });
    assert_eq!(
        after(|notes| drop(notes.remove(0))),
        Tampering::Incomplete { expected: 4, found: 3 }
    );
}

#[test]
fn a_seal_is_bound_to_its_owner_and_its_instance() {
    let store = Store::with(2);
    assert_eq!(
        store.alarm(&store.neighbour("bob", 2).notes),
        Tampering::Altered { index: 0 }
    );
    assert_eq!(store.alarm(&Store::with(2).notes), Tampering::Altered { index: 0 });
    assert_eq!(
        store.neighbour("new", 0).alarm(&store.notes[..1]),
        Tampering::Altered { index: 0 }
    );
}

#[test]
fn the_newest_records_verify_alone_and_only_in_full() {
    let store = Store::with(6);
    let read = |limit, notes: &[Note]| store.sealer.read_newest("ann", limit, || Ok::<_, Error>(notes.into()));

    assert_eq!(texts(&read(2, &store.notes[4..]).unwrap()), ["note 4", "note 5"]);
    assert_eq!(texts(&read(1, &store.notes[2..]).unwrap()), ["note 5"]);
    assert_eq!(read(100, &store.notes).unwrap().len(), 6);
    assert_eq!(read(0, &[]).unwrap().len(), 0);
    assert!(read(3, &store.notes[4..]).is_err());
    assert!(read(2, &store.notes[3..5]).is_err());
    assert!(read(1, &[]).is_err());
}

#[test]
fn an_edit_reseals_only_from_the_first_difference() {
    let mut store = Store::with(5);
    let before = store.notes.clone();
    store.edit(|notes| notes[3].text = "new".into()).unwrap();

    assert_eq!(store.notes[..3], before[..3]);
    assert_ne!(store.notes[4].seal, before[4].seal);
    store.verify(&store.notes).unwrap();
    store.alarm(&before);
    store.alarm(&[&store.notes[..3], &before[3..4], &store.notes[4..]].concat());
}

#[test]
fn an_edit_of_the_newest_records_needs_no_older_ones() {
    let store = Store::with(5);
    let chain = store.sealer.lock("ann").unwrap();
    let erase_and_write = |notes: &mut Vec<Note>| *notes = vec![notes[1].clone(), note("a"), note("b")];
    let (edited, pending) = chain.edit_newest(2, store.notes[3..].into(), erase_and_write).unwrap();
    pending.confirm().unwrap();

    assert_eq!(edited.replaced(), 2);
    store.verify(&[&store.notes[..3], edited.resealed()].concat()).unwrap();
}

#[test]
fn a_record_cannot_be_hidden_from_its_erasure() {
    let mut store = Store::with(3);
    store.notes.remove(0);
    let erased = store.edit(|notes| notes.retain(|note| note.text != "note 0"));
    assert!(matches!(erased, Err(Error::Tampered(Tampering::Incomplete { .. }))));
}

#[test]
fn the_erased_newest_record_does_not_pass_for_an_append() {
    for count in 1..4 {
        let mut store = Store::with(count);
        let before = store.notes.clone();
        store.edit(|notes| drop(notes.pop())).unwrap();
        store.alarm(&before);
    }
}

#[test]
fn nothing_that_remains_depends_on_an_erased_text() {
    let remains_of = |secret: &str, witness: &MemoryWitness| {
        let mut store = Store::with(0);
        *store.witness.values.lock().unwrap() = witness.values.lock().unwrap().clone();
        store.sealer = Sealer::open(KEY, store.witness.clone()).unwrap();
        for text in ["first", secret, "last"] {
            store.append(text).unwrap();
        }
        store.edit(|notes| drop(notes.remove(1))).unwrap();
        (store.notes, store.witness.values.lock().unwrap().clone())
    };
    let new = Store::with(0).witness;
    assert_eq!(remains_of("one secret", &new), remains_of("another", &new));
}

#[test]
fn a_wrong_key_opens_nothing_and_changes_nothing() {
    let store = Store::with(2);
    let before = store.witness.values.lock().unwrap().clone();
    let witness = || store.witness.clone();

    assert!(matches!(Sealer::open(OTHER_KEY, witness()), Err(Error::WrongKey)));
    assert!(matches!(Sealer::adopt(OTHER_KEY, witness()), Err(Error::WrongKey)));
    assert!(matches!(
        Sealer::change_key(OTHER_KEY, &[9; 32], witness()),
        Err(Error::WrongKey)
    ));
    assert!(matches!(Sealer::open(b"secret", witness()), Err(Error::KeyLength(6))));
    assert!(matches!(Sealer::open(&[7; 65], witness()), Err(Error::KeyLength(65))));
    assert_eq!(*store.witness.values.lock().unwrap(), before);
}

#[test]
fn an_owner_cannot_be_left_out_of_the_list() {
    let store = Store::with(1);
    store.neighbour("bob", 1);
    store.neighbour("gone", 1).edit(Vec::clear).unwrap();
    let read = |mut lists: Vec<Vec<String>>| store.sealer.read_owners(|| Ok::<_, Error>(lists.remove(0)));
    let ann = vec!["ann".to_owned()];
    let both = vec!["ann".to_owned(), "bob".to_owned()];

    assert_eq!(read(vec![both.clone()]).unwrap().len(), 2);
    assert_eq!(read(vec![ann.clone(), both]).unwrap().len(), 2);
    assert!(matches!(
        read(vec![ann; 2]),
        Err(Error::Tampered(Tampering::OwnerMissing))
    ));
}

#[test]
fn a_store_can_gain_an_optional_field() {
    struct Later {
        text: String,
        label: Option<String>,
        source: Option<String>,
        vector: Vec<f32>,
        seal: String,
    }
    mnemotest_seal::record!(Later { text, label, source, vector; seal });

    let store = Store::with(1);
    let verifies_with = |source| {
        let Note {
            text,
            label,
            vector,
            seal,
        } = store.notes[0].clone();
        let later = Later {
            text,
            label,
            source,
            vector,
            seal,
        };
        store.sealer.lock("ann").unwrap().verify_all(&[later]).is_ok()
    };
    assert!(verifies_with(None));
    assert!(!verifies_with(Some(String::new())));
}
