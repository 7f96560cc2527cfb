//! No changed byte verifies, and no input causes a panic.

use mnemotest_seal::{Error, Sealer};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{KEY, Note, OTHER_KEY, Store, check};

fn notes() -> impl Strategy<Value = Vec<Note>> {
    let fields = (
        ".{0,6}",
        prop::option::of(".{0,4}"),
        prop::collection::vec(any::<f32>(), 0..3),
    );
    let note = fields.prop_map(|(text, label, vector)| Note {
        text,
        label,
        vector,
        ..Note::default()
    });
    prop::collection::vec(note, 1..4)
}

fn sealed(notes: Vec<Note>) -> Store {
    let mut store = Store::with(0);
    store.edit(|stored| *stored = notes).unwrap();
    store.verify(&store.notes).unwrap();
    store
}

/// The bytes with each one changed, with each one removed, and with one more.
fn changes_of(bytes: &[u8], mask: u8) -> Vec<Vec<u8>> {
    let mut changes = vec![[bytes, &[mask]].concat()];
    for (index, byte) in bytes.iter().enumerate() {
        changes.push([&bytes[..index], &[byte ^ mask], &bytes[index + 1..]].concat());
        changes.push([&bytes[..index], &bytes[index + 1..]].concat());
    }
    changes
}

fn changed_texts(text: &str, mask: u8) -> impl Iterator<Item = String> + use<> {
    let changes = changes_of(text.as_bytes(), mask).into_iter();
    changes.filter_map(|bytes| String::from_utf8(bytes).ok())
}

#[test]
fn no_changed_byte_of_a_record_or_a_seal_verifies() {
    // The mask 0x20 changes the case of a digit of the seal.
    let masks = prop_oneof![Just(0x20), 1..8_u8, 1..128_u8];
    check(24, (notes(), any::<Index>(), masks), |(notes, index, mask)| {
        let store = sealed(notes);
        let note = index.get(&store.notes);
        let alarm_after = |change: &dyn Fn(&mut Note)| {
            let mut notes = store.notes.clone();
            change(index.get_mut(&mut notes));
            store.alarm(&notes);
        };

        for text in changed_texts(&note.text, mask) {
            alarm_after(&|note| note.text.clone_from(&text));
        }
        for label in changed_texts(note.label.as_deref().unwrap_or_default(), mask) {
            alarm_after(&|note| note.label = Some(label.clone()));
        }
        for seal in changed_texts(&note.seal, mask) {
            alarm_after(&|note| note.seal.clone_from(&seal));
        }
        for bit in 0..32 * note.vector.len() {
            let flipped = f32::from_bits(note.vector[bit / 32].to_bits() ^ 1 << (bit % 32));
            alarm_after(&|note| note.vector[bit / 32] = flipped);
        }
    });
}

#[test]
fn no_changed_byte_of_a_head_or_of_the_instance_verifies() {
    check(8, (notes(), 1..=255_u8), |(notes, mask)| {
        let store = sealed(notes);
        let sound = store.witness.values.lock().unwrap().clone();
        assert_eq!(sound.len(), 2);
        for (name, value) in &sound {
            for changed in changes_of(value, mask) {
                store.witness.values.lock().unwrap().insert(name.clone(), changed);
                let opened = Sealer::open(KEY, store.witness.clone());
                let read = opened.and_then(|sealer| sealer.lock("ann")?.verify_all(&store.notes));
                assert!(matches!(
                    read,
                    Err(Error::WitnessDamaged(_) | Error::WrongKey | Error::UnknownFormat(_))
                ));
            }
            store.witness.values.lock().unwrap().clone_from(&sound);
        }
    });
}

#[test]
fn no_other_list_of_genuine_records_verifies() {
    let mut store = Store::with(3);
    let mut genuine = store.notes.clone();
    store.edit(|notes| notes.swap(1, 2)).unwrap();
    genuine.extend_from_slice(&store.notes[1..]);

    // Every list of up to five, which includes repeated pairs and mixed versions.
    for length in 0..=5 {
        for number in 0..5_usize.pow(length) {
            let list = Vec::from_iter((0..length).map(|place| genuine[number / 5_usize.pow(place) % 5].clone()));
            assert_eq!(store.verify(&list).is_ok(), list == store.notes);
        }
    }
}

#[test]
fn any_seal_gives_an_error_and_no_panic() {
    let seal = prop_oneof![
        ".{0,200}",
        "ms1:.{160}",
        "ms1:[0-9a-f]{0,170}",
        "ms1:(f{16}|0{16}){2}(0{64}|f{64}){2}"
    ];
    let limits = prop_oneof![0..4_usize, Just(usize::MAX)];
    check(
        200,
        (notes(), seal, limits, 0..3_usize),
        |(mut notes, seal, limit, count)| {
            let store = Store::with(count);
            notes.iter_mut().for_each(|note| note.seal.clone_from(&seal));
            let lock = || store.sealer.lock("ann").unwrap();

            assert!(lock().verify_newest(limit, &notes).is_err());
            assert!(lock().append(&notes, &mut Note::default()).is_err());
            assert!(lock().edit_newest(limit, notes.clone(), Vec::clear).is_err());
            lock().vouch_for(&mut notes).unwrap().confirm().unwrap();
            store.verify(&notes).unwrap();
        },
    );
}

#[test]
fn any_value_in_the_witness_gives_an_error_and_no_panic() {
    let rest = prop::collection::vec(any::<u8>(), 0..200);
    check(200, (0..3_u8, 0..4_u8, rest), |(format, phase, rest)| {
        let mut store = Store::with(1);
        for value in store.witness.values.lock().unwrap().values_mut() {
            *value = [&[format, phase], &rest[..]].concat();
        }

        assert!(store.verify(&store.notes).is_err());
        assert!(store.append("more").is_err());
        assert!(store.sealer.retire_old_key().is_err());
        assert!(Sealer::open(KEY, store.witness.clone()).is_err());
        assert!(Sealer::adopt(KEY, store.witness.clone()).is_err());
        assert!(Sealer::change_key(KEY, OTHER_KEY, store.witness.clone()).is_err());
    });
}
