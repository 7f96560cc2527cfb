use std::sync::Mutex;
use std::{fs, io, thread};

use mnemotest_seal::{Error, FileWitness, Sealer, Witness};

use crate::support::{KEY, note};

#[test]
fn a_write_that_is_cut_short_leaves_the_old_value_or_the_new() {
    let folder = tempfile::tempdir().unwrap();
    let witness = FileWitness::open(&folder).unwrap();
    let path = folder.path().join("a.witness");
    let read = || witness.lock("a").unwrap().read().unwrap();

    for new in [vec![1; 150], vec![2; 150]] {
        let old = read();
        let mut torn = fs::read(&path).unwrap();
        witness.lock("a").unwrap().write(&new).unwrap();
        let whole = fs::read(&path).unwrap();

        // The second copy is written first.
        let mut seen = vec![old.clone()];
        for offset in (256..512).chain(0..256) {
            torn.resize(torn.len().max(offset + 1), 0);
            torn[offset] = whole[offset];
            fs::write(&path, &torn).unwrap();
            seen.push(read());
        }
        seen.dedup();
        assert_eq!(seen, [old, Some(new)]);
    }
}

#[test]
fn one_damaged_copy_is_harmless_and_two_are_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let witness = FileWitness::open(&folder).unwrap();
    let path = folder.path().join("a.witness");
    witness.lock("a").unwrap().write(b"old").unwrap();
    witness.lock("a").unwrap().write(b"new").unwrap();
    let whole = fs::read(&path).unwrap();

    for offset in 0..512 {
        let mut damaged = whole.clone();
        damaged[offset] ^= 0xff;
        fs::write(&path, &damaged).unwrap();
        assert_eq!(witness.lock("a").unwrap().read().unwrap().unwrap(), b"new");

        damaged[offset ^ 256] ^= 0xff;
        fs::write(&path, &damaged).unwrap();
        assert_eq!(
            witness.lock("a").unwrap().read().unwrap_err().kind(),
            io::ErrorKind::InvalidData
        );
    }
}

#[test]
fn handles_that_start_and_write_at_once_share_one_chain() {
    let folder = tempfile::tempdir().unwrap();
    let stored = Mutex::new(Vec::new());
    let load = || {
        let notes = stored.lock().unwrap().clone();
        thread::yield_now();
        Ok::<_, Error>(notes)
    };
    let open = || Sealer::open(KEY, FileWitness::open(folder.path().join("witness")).unwrap()).unwrap();

    let work = || {
        let sealer = open();
        for _ in 0..10 {
            let save = |note: &_| {
                stored.lock().unwrap().push(Clone::clone(note));
                Ok(())
            };
            sealer.append("ann", note("text"), load, save).unwrap();
            sealer.read_all("ann", load).unwrap();
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(open().read_all("ann", load).unwrap().len(), 40);
}

#[test]
fn an_error_names_the_folder() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = FileWitness::open(&file).unwrap_err().to_string();
    assert!(error.contains(file.path().to_str().unwrap()), "{error}");
}

#[test]
fn the_locks_can_be_held_across_an_await() {
    fn is_send<T: Send>() {}
    is_send::<(&Sealer, mnemotest_seal::Chain, mnemotest_seal::Pending)>();
}
