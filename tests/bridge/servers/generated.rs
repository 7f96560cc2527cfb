//! A mapping as the adapter of `suite!`.

use std::fs;
use std::path::PathBuf;

use mnemotest::server::{Mapped, Mapping};
use mnemotest::{Adapter, Sandbox};

use super::mock::{Mock, Protocol};

struct Notes;

impl Mapping for Notes {
    fn file() -> PathBuf {
        let mock = Mock::sound();
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("notes-{}.toml", mock.port));
        fs::write(&path, mock.mapping(Protocol::Mcp, "")).unwrap();
        path
    }
}

mnemotest::suite! {
    adapter: Mapped<Notes>,
    has: [read, search, erase, erase_all, parallel],
    only: [at_rest::layout, at_rest::reorder::standard, carried_state],
    name: "notes",
}

#[test]
#[should_panic(expected = "cannot be wrapped for a server that we did not start")]
fn a_shared_server_cannot_be_reached_past_the_suite() {
    let folder = tempfile::tempdir().unwrap();
    let _ = pollster::block_on(Mapped::<Notes>::open(&Sandbox::at(&folder, 0).unwrap()));
}
