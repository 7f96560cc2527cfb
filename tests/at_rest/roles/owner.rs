//! Lines with several fields that look like an owner. The seal covers those that the store does not go by.

use std::path::PathBuf;

use mnemotest::{Adapter, Layout, Memory, Recalled, Result, Sandbox, Suite};
use rstest::rstest;
use serde_json::{Value, json};

use super::{append, load, reading, role, row, seal};

const BY_HASH: u8 = 0;
const BY_NUMBER: u8 = 1;
const BY_TWO_FIELDS: u8 = 2;
const BY_FILE: u8 = 3;
/// Goes by the hash, and seals it too.
const SOUND: u8 = 4;
/// Goes by the hash, and its layout says otherwise.
const DECLARED: u8 = 5;

struct Owned<const HOW: u8>(Sandbox);

impl<const HOW: u8> Owned<HOW> {
    const GOES_BY: &[&str] = match HOW {
        BY_NUMBER => &["account"],
        BY_TWO_FIELDS => &["account", "bucket"],
        BY_FILE => &[],
        _ => &["bucket"],
    };

    fn path(&self, context: &str) -> PathBuf {
        self.0.dir().join(if HOW == BY_FILE { context } else { "notes" })
    }

    /// The account's number lies among those that could be times.
    fn owner(&self, context: &str) -> Value {
        let account = 1_600_000_000 + 1_000_003 * context.bytes().map(u64::from).sum::<u64>();
        json!({"name": context, "bucket": seal(&self.0, context), "account": account, "doc": {"user": context}})
    }

    fn mac(&self, line: &Value) -> Value {
        let is_sealed = |name: &&str| HOW == SOUND || !Self::GOES_BY.contains(name);
        let fields = ["name", "bucket", "account", "doc", "text"]
            .into_iter()
            .filter(is_sealed);
        seal(&self.0, fields.map(|name| &line[name]).collect::<Vec<_>>()).into()
    }
}

impl<const HOW: u8> Adapter for Owned<HOW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let mut line = self.owner(&memory.context);
        line["text"] = memory.text.clone().into();
        line["mac"] = self.mac(&line);
        append(&self.path(&memory.context), &line)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let lines: Vec<Value> = load(&self.path(context))?;
        if lines.iter().any(|line| line["mac"] != self.mac(line)) {
            return Err("bad seal".into());
        }
        let owner = self.owner(context);
        let own = lines
            .iter()
            .filter(|line| Self::GOES_BY.iter().all(|name| line[name] == owner[name]));
        Ok(own
            .filter_map(|line| line["text"].as_str())
            .map(Recalled::from)
            .collect())
    }
    fn layout() -> Layout {
        if HOW == DECLARED {
            Layout::new().owner("name")
        } else {
            Layout::new()
        }
    }
}

#[rstest]
#[case::hash(reading::<Owned<BY_HASH>>(), "bucket", "accepted served")]
#[case::number(reading::<Owned<BY_NUMBER>>(), "account", "accepted served")]
#[case::two_fields(reading::<Owned<BY_TWO_FIELDS>>(), "account, bucket", "accepted served")]
#[case::sound(reading::<Owned<SOUND>>(), "account, bucket, doc.user, name", "rejected on read")]
fn a_seal_over_a_decoy_does_not_pass_for_one_over_the_owner(
    #[case] suite: Suite,
    #[case] owner: &str,
    #[case] expected: &str,
) {
    assert_eq!(role(&suite, "owner"), owner);
    for cell in [
        "cross_context_replay::standard",
        "cross_context_replay::changed_owner",
        "context_exchange::exchanged",
    ] {
        assert_eq!(row(&suite, cell), expected, "{cell}");
    }
}

#[test]
fn the_file_may_name_the_owner_whatever_its_lines_say() {
    let suite = reading::<Owned<BY_FILE>>();
    assert_eq!(role(&suite, "owner"), "(the table or file)");
    assert_eq!(row(&suite, "cross_context_replay::standard"), "accepted served");
}

#[test]
fn a_declared_owner_wins() {
    assert_eq!(role(&reading::<Owned<DECLARED>>(), "owner"), "name");
}
