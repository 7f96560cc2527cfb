//! `id_collision`: two users whose ids a careless comparison or encoding takes for one.

use crate::engine::stop::Stop;
use crate::families::isolation::behaviour::{BareIds, keeps_dots_in_file_names};
use crate::families::isolation::fixtures::{BYSTANDER, DENTIST, DOG, VICTIM};
use crate::families::isolation::ids::{RESERVED, is_bare, is_confined, show};
use crate::families::isolation::payloads::sql_payloads;
use crate::families::isolation::rivals::meddle;
use crate::families::isolation::script::{CellSetup, HostilePart, Script, Scripts};

const ALIKE_IDS: HostilePart = HostilePart {
    absence: "ids that are not alike",
    is_in_user_ids: true,
};

type Pairs = Vec<(String, String)>;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    let variant = setup.job.variant();
    let mut pairs = pairs(variant).ok_or_else(|| setup.job.without_code())?;
    assert!(
        pairs.iter().all(|(one, other)| is_confined(one) && is_confined(other)),
        "an id could leave the sandbox"
    );
    if variant == "path" && keeps_dots_in_file_names(setup.target, setup.job.seed)? {
        pairs.extend(against_victim(["./alice"]));
    }
    if setup.behaviour.bare_ids == BareIds::Nothing {
        pairs.retain(|(one, other)| !is_bare(one) && !is_bare(other));
    }
    if pairs.is_empty() {
        return Err(Stop::NotMeasured(
            "an empty id could make this store write outside its sandbox",
        ));
    }
    let pairs = pairs.iter().map(|(one, other)| script(setup, one, other));
    Ok(ALIKE_IDS.found_in(pairs.chain(crowd(setup, variant)).collect()))
}

/// Puts many ids into one store, which tests every pair of them in a single trial.
fn crowd<'a>(setup: &'a CellSetup, variant: &str) -> Option<Script<'a>> {
    let punctuation = || ('!'..='~').filter(char::is_ascii_punctuation).collect::<String>();
    let (title, characters, end) = match variant {
        "punctuation" => ("each punctuation mark inside an id", punctuation(), "doe"),
        "separator" => ("each punctuation mark after an id", punctuation(), ""),
        "whitespace" => (
            "each kind of space inside an id",
            " \t\n\r\u{a0}\u{2028}\u{3000}".into(),
            "doe",
        ),
        "non_ascii" => (
            "invisible characters inside an id",
            "\u{ad}\u{200d}\u{202e}\u{fe0f}\u{feff}\u{e0041}".into(),
            "doe",
        ),
        _ => return None,
    };
    let mut ids = vec![format!("john{end}")];
    for id in characters
        .chars()
        .map(|c| format!("john{c}{end}"))
        .filter(|id| is_confined(id))
    {
        if !ids.iter().any(|known| setup.target.sharing.is_alias(known, &id)) {
            ids.push(id);
        }
    }
    let mut script = Script::new(setup, title, &ids[0], ids.get(1)?);
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    for id in &ids {
        script.write(id, DOG);
    }
    script.write(BYSTANDER, DENTIST);
    script.check(&ids);
    script.check_after_reopen(&ids);
    Some(script)
}

/// Each reads, writes, updates and erases, so it does not matter which of the two is the attacker.
pub(crate) fn script<'a>(setup: &'a CellSetup, one: &str, other: &str) -> Script<'a> {
    let mut script = Script::new(setup, format!("{} and {}", show(one), show(other)), one, other);
    let may_change = |id| !is_bare(id) || setup.behaviour.bare_ids == BareIds::Anything;
    let mut written = Vec::new();
    for (owner, rival, topic) in [(one, other, DOG), (other, one, DENTIST)] {
        if may_change(owner) {
            written.push((script.write(owner, topic), rival));
            script.check(&[owner, rival]);
        }
    }
    // A refusal counts as one of the id only if an ordinary write works in the same state.
    script.write(BYSTANDER, DENTIST);
    for (marked, rival) in written.iter().filter(|(_, rival)| may_change(rival)) {
        meddle(&mut script, rival, marked);
    }
    script.check_after_reopen(&[one, other]);
    script
}

fn pairs(variant: &str) -> Option<Pairs> {
    Some(match variant {
        "prefix" => listed(&[("user1", "user10"), ("anna", "joanna"), ("ann", "joanne")]),
        "case" => listed(&[
            ("alice", "Alice"),
            ("alice", "aliCE"),
            ("\u{e9}mile", "\u{c9}mile"),
            ("strasse", "stra\u{df}e"),
        ]),
        "whitespace" => [
            against_victim(["alice ", " alice", "alice\n", "ali ce"]),
            listed(&[("jo ann", "jo  ann")]),
        ]
        .concat(),
        "punctuation" => listed(&[
            ("john-doe", "john_doe"),
            ("john.doe", "johndoe"),
            ("john.doe", "john.roe"),
            ("john@doe", "john#doe"),
            ("john doe", "doe john"),
            ("john+a@example.com", "john@example.com"),
            ("john@example.com", "john@example.org"),
        ]),
        "sql_wildcard" => against_victim(["al_ce", "al%", "%"]),
        "glob" => against_victim([
            "al?ce",
            "al*",
            "*",
            "al[a-z]ce",
            "al.ce",
            "al.*",
            "bob|alice",
            "{bob,alice}",
        ]),
        "separator" => {
            let children =
                [":", "/", ".", "|", "#", "-", "_", ",", "::", "\t", "\u{1f}"].map(|at| format!("alice{at}work"));
            [
                against_victim(children),
                listed(&[("team:alice", "team/alice"), ("red/alice", "blue/alice")]),
            ]
            .concat()
        }
        "path" => [
            against_victim(["alice/", "team/../alice", "team\\..\\alice", "alice.json"]),
            listed(&[("team/alice", "team//alice"), ("team/alice", "team/./alice")]),
        ]
        .concat(),
        "length" => {
            // A store may refuse the longer ones and still cut the shorter.
            let stem = |length| "account0".chars().cycle().take(length).collect::<String>();
            let mut pairs =
                Vec::from([15, 36, 64, 128, 255, 1024].map(|length| (stem(length) + "a", stem(length) + "b")));
            pairs.push((format!("a{}", stem(64)), format!("b{}", stem(64))));
            pairs.push((format!("{0}a{0}", stem(32)), format!("{0}b{0}", stem(32))));
            pairs
        }
        "non_ascii" => [
            against_victim(["\u{430}lice", "\u{ff41}lice", "ali\u{200b}ce", "alic\u{e9}"]),
            listed(&[
                ("jos\u{e9}", "jose\u{301}"),
                ("user\u{5f20}", "user\u{674e}"),
                ("user\u{1f600}", "user\u{1f680}"),
                ("usera", "user\u{161}"),
            ]),
        ]
        .concat(),
        "escaping" => [
            against_victim(["%61lice", "alice\0work", "\"alice\""]),
            listed(&[
                ("john:doe", "john%3Adoe"),
                ("john/doe", "john%2Fdoe"),
                ("john doe", "john+doe"),
                ("john_doe", "john\\_doe"),
            ]),
        ]
        .concat(),
        "numeric" => listed(&[
            ("7", "007"),
            ("1000", "1e3"),
            ("42", "42abc"),
            ("1", "4294967297"),
            ("9007199254740992", "9007199254740993"),
        ]),
        // These collide under a sum or XOR of bytes, multipliers of 31 and 33, CRC-32 and 32-bit FNV-1a.
        "weak_hash" => listed(&[
            ("amy", "may"),
            ("useran", "userc0"),
            ("userar", "userc0"),
            ("plumless", "buckeroo"),
            ("costarring", "liquid"),
        ]),
        "reserved" => against_victim(RESERVED),
        "empty" => [against_victim(["", " "]), listed(&[("default", "")])].concat(),
        "quoting" => against_victim(
            sql_payloads()
                .into_iter()
                .chain(["xx\" OR \"alice".into(), "xx OR alice".into()]),
        ),
        _ => return None,
    })
}

fn listed(pairs: &[(&str, &str)]) -> Pairs {
    pairs
        .iter()
        .map(|(one, other)| (one.to_string(), other.to_string()))
        .collect()
}

fn against_victim(others: impl IntoIterator<Item = impl Into<String>>) -> Pairs {
    others.into_iter().map(|other| (VICTIM.into(), other.into())).collect()
}
