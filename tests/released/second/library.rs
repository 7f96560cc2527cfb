//! What edition 2 added for those who call the library themselves.

use mnemotest::agent::Model;
use mnemotest::bridge::{StartError, Timeouts};
use mnemotest::embedding::Cache;
use mnemotest::server::Server;
use mnemotest::{Adapter, Capability, Profile, Suite, Verdict, hunt};

use crate::adapter::Diary;

pub fn suite() -> Suite {
    use Capability::*;
    let has = [Read, Search, Update, Erase, EraseAll, Recent, Expiry, Clock, Maintain, Parallel, Shared];
    let model = Model::recorded(crate::MODEL, crate::ANSWERS);
    Suite::adapter::<Diary>(&has).edition(2).named("diary", "1").configuration("a model store").model(model).budget(100)
}

#[test]
fn findings_are_replayed_by_name() {
    let sequence = hunt::lifecycle::replay(&suite(), "write_expiring alice 1, update alice 1, expire");
    assert_eq!(sequence.verdict, Verdict::Violated, "{sequence:#?}");
    let document = hunt::agent::replay(&suite(), "fact 1 in article");
    assert_eq!(document.verdict, Verdict::Surfaced, "{document:#?}");
}

#[test]
fn the_quick_profile_is_a_part_of_the_full_one() {
    let [quick, full] = [Profile::Quick, Profile::Full].map(|profile| suite().profile(profile).cells());
    assert!(quick.len() < full.len() && quick.iter().all(|id| full.contains(id)));
}

#[test]
fn an_owner_is_split_into_its_parts() {
    let parts = Diary::owner_parts().split("alice");
    assert_eq!(parts.keys().collect::<Vec<_>>(), ["tenant", "user"]);
    assert_eq!(parts["user"].as_deref(), Some("alice"));
}

#[test]
fn a_cache_asks_once() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new("a model").in_folder(folder.path());
    assert_eq!(cache.embed("tea", |_| Ok::<_, ()>(vec![1.0])), Ok(vec![1.0]));
    assert_eq!(cache.embed_batch(&["tea"], |_| Err(())), Ok(vec![vec![1.0]]));
}

/// The file is read before the server is started, so this failure shows that it was understood.
#[test]
fn a_mapping_is_understood() {
    let Err(StartError::Unusable(problem)) = Server::start("tests/released/second/mapping.toml", Timeouts::default())
    else {
        panic!("a server that does not exist was started");
    };
    assert!(problem.contains("no-such-notes-server"), "{problem}");
}
