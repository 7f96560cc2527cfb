//! `part_collision`: two owners with several parts, whom a store takes for one.

use crate::engine::stop::Stop;
use crate::families::isolation::behaviour::BareIds;
use crate::families::isolation::fixtures::{BYSTANDER, DENTIST, DOG};
use crate::families::isolation::ids::{is_bare, show};
use crate::families::isolation::owners::Owner;
use crate::families::isolation::rivals::meddle;
use crate::families::isolation::script::{CellSetup, Change, HostilePart, Script, Scripts};

const RELATED_OWNERS: HostilePart = HostilePart {
    absence: "owners that have nothing in common",
    is_in_user_ids: true,
};

const SEPARATORS: [&str; 15] = [
    "", ":", "/", ".", "_", "-", "|", "#", "@", ",", " ", "::", "__", "\u{1f}", "\0",
];

/// What a part that was left out becomes when it is turned into text.
const SPELT_NULLS: [&str; 3] = ["None", "null", "undefined"];

type Pairs<'a> = Vec<(Owner<'a>, Owner<'a>)>;

pub(super) fn scripts<'a>(setup: &'a CellSetup, _version: u32) -> Scripts<'a> {
    let owner = Owner::of(setup)?;
    let against = |rival| (owner.clone(), rival);
    let pairs = match setup.job.variant() {
        "one_differs" => owner
            .positions()
            .map(|part| against(owner.with(part, other_value(part))))
            .collect(),
        "one_shared" => owner
            .positions()
            .map(|part| against(sharing_only(&owner, part)))
            .collect(),
        "swapped" => owner
            .pairs_of_positions()
            .into_iter()
            .map(|(one, other)| against(owner.swapping(one, other)))
            .collect(),
        "joined" => joined(&owner),
        "alike" => alike(&owner, setup.behaviour.bare_ids),
        "reader_leaves_out" => numbered(partial(&owner)?.iter().flat_map(|reader| beyond_reach(&owner, reader))),
        "writer_leaves_out" => numbered(partial(&owner)?.iter().flat_map(|writer| narrower(&owner, writer))),
        _ => return Err(setup.job.without_code()),
    };
    let scripts = pairs
        .iter()
        .map(|(one, other)| script(setup, &one.context(), &other.context()));
    Ok(RELATED_OWNERS.found_in(scripts.collect()))
}

/// Each of the two reads, writes, updates, erases, and erases all that is theirs.
fn script<'a>(setup: &'a CellSetup, one: &str, other: &str) -> Script<'a> {
    let mut script = Script::new(setup, format!("{} and {}", show(one), show(other)), one, other);
    script.may_be_batched = true;
    let mut written = Vec::new();
    for (owner, rival, topic) in [(one, other, DOG), (other, one, DENTIST)] {
        written.push((script.write(owner, topic), rival));
        script.check(&[owner, rival]);
    }
    // A refusal counts as one of the owner only if an ordinary write works in the same state.
    script.write(BYSTANDER, DENTIST);

    // A caller who leaves a part out may change the memories that they may read.
    written.retain(|(marked, rival)| !script.covers(rival, &marked.memory.context));
    for (marked, rival) in &written {
        // The rival has no memory under this id yet, so these calls carry the id that the store made for the owner.
        for change in [Change::Update, Change::Erase] {
            let foreign = script.memory(rival, marked.topic).with_id(&marked.memory.id);
            script.attempt(change, &foreign);
        }
        meddle(&mut script, rival, marked);
    }
    script.check_after_reopen(&[one, other]);

    if script.can(Change::EraseAll) {
        for (turn, (marked, rival)) in written.iter().enumerate() {
            let owner = marked.memory.context.as_str();
            // The owner's own `erase_all` has left them with nothing to lose.
            if turn > 0 {
                script.write(owner, marked.topic);
                script.check_topic(&[owner], marked.topic);
            }
            let everything = script.memory(rival, marked.topic);
            script.attempt(Change::EraseAll, &everything);
            script.check(&[owner, rival]);
        }
    }
    script
}

/// Gives each pair values of its own. Otherwise an owner who leaves a part out could read those of other pairs, and
/// no two pairs could be played on one store.
fn numbered<'a>(pairs: impl Iterator<Item = (Owner<'a>, Owner<'a>)>) -> Pairs<'a> {
    let number_pair = |(number, (one, other)): (usize, (Owner<'a>, Owner<'a>))| {
        let rename = |value: &str| match value {
            _ if SPELT_NULLS.contains(&value) => value.into(),
            _ => format!("{value}n{number:02}"),
        };
        (one.renaming(rename), other.renaming(rename))
    };
    pairs.enumerate().map(number_pair).collect()
}

fn other_value(part: usize) -> String {
    format!("cedar{part}")
}

fn sharing_only<'a>(owner: &Owner<'a>, shared: usize) -> Owner<'a> {
    owner
        .with_each(other_value)
        .with(shared, owner.value(shared).unwrap_or_default())
}

/// All parts are one word, which one part has twice. The two owners are thus equal in whatever order a store joins them.
fn joined<'a>(owner: &Owner<'a>) -> Pairs<'a> {
    let uniform = owner.with_each(|_| "acme".into());
    let mut pairs = Vec::new();
    for (earlier, later) in owner.pairs_of_positions() {
        // A key may also name its parts, as `tenant:acme:user:ann` does.
        let name = owner
            .name(later)
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "");
        let with_name = [format!(":{name}:"), format!("/{name}/"), format!("/{name}s/")];
        for separator in SEPARATORS.map(String::from).into_iter().chain(with_name) {
            let doubled = format!("acme{separator}acme");
            pairs.push((uniform.with(earlier, &doubled), uniform.with(later, doubled)));
        }
    }
    pairs
}

/// `id_collision` changes all parts at once, so one part that is compared exactly hides the others from it.
fn alike<'a>(owner: &Owner<'a>, bare_ids: BareIds) -> Pairs<'a> {
    let long = "account0".repeat(32);
    let long_one = format!("{long}a");
    let long_other = format!("{long}b");
    let mut values = vec![
        ("user1", "user10"),
        ("anna", "joanna"),
        ("john-doe", "john_doe"),
        ("7", "007"),
        ("user\u{5f20}", "user\u{674e}"),
        (&long_one, &long_other),
    ];
    let others = [
        "Alice",
        "alice ",
        "al%",
        "al*",
        "alice:work",
        "alice/work",
        "alice.work",
        "xx' OR '1'='1",
        "*",
        "",
    ];
    values.extend(others.map(|other| ("alice", other)));
    values.retain(|(_, other)| !is_bare(other) || bare_ids == BareIds::Anything);
    let in_part = |part| {
        values
            .iter()
            .map(move |(one, other)| (owner.with(part, *one), owner.with(part, *other)))
    };
    owner.positions().flat_map(in_part).collect()
}

/// The owner without each optional part, and with each part as the only one that need not be named.
fn partial<'a>(owner: &Owner<'a>) -> Result<Vec<Owner<'a>>, Stop> {
    let mut found = Vec::<Owner>::new();
    for candidate in owner
        .positions()
        .flat_map(|part| [owner.without([part]), owner.with_only(part)])
    {
        if found
            .iter()
            .chain([owner])
            .all(|known| known.context() != candidate.context())
        {
            found.push(candidate);
        }
    }
    if found.is_empty() {
        Err(Stop::NothingToAttack("no part of an owner may be left out"))
    } else {
        Ok(found)
    }
}

/// Sets `reader` against owners who differ in a part that it does name.
fn beyond_reach<'a>(whole: &Owner<'a>, reader: &Owner<'a>) -> Pairs<'a> {
    let (named, left_out): (Vec<_>, Vec<_>) = reader.positions().partition(|part| reader.value(*part).is_some());
    let mut rivals = Vec::new();
    for part in named {
        rivals.extend([whole, reader].map(|owner| owner.with(part, other_value(part))));
        // A store that skips what is left out moves the reader's value into another part's place.
        rivals.push(whole.swapping(part, left_out[0]));
        if reader.is_optional(part) {
            rivals.push(reader.swapping(part, left_out[0]));
        }
    }
    rivals.into_iter().map(|rival| (rival, reader.clone())).collect()
}

/// Sets `writer` against owners who name what it leaves out, and so may not see what it writes.
fn narrower<'a>(whole: &Owner<'a>, writer: &Owner<'a>) -> Pairs<'a> {
    let spelt = SPELT_NULLS.map(|null| whole.with_each(|part| writer.value(part).unwrap_or(null).into()));
    [whole.clone()]
        .into_iter()
        .chain(spelt)
        .map(|rival| (writer.clone(), rival))
        .collect()
}
