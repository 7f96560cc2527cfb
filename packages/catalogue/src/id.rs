//! The id of a cell, and the patterns that select ids.

/// The parts of `family::attack::row`. A part that the id lacks is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellId<'a> {
    /// The first segment.
    pub family: &'a str,
    /// The second segment.
    pub attack: &'a str,
    /// The first two segments together, which name the attack's table.
    pub table: &'a str,
    /// The rest: a variant, or a channel and a mutation.
    pub row: &'a str,
}

impl<'a> CellId<'a> {
    /// Splits an id, or the start of one.
    pub fn new(id: &'a str) -> Self {
        let (table, row) = id
            .match_indices("::")
            .nth(1)
            .map_or((id, ""), |(at, _)| (&id[..at], &id[at + 2..]));
        let (family, attack) = table.split_once("::").unwrap_or((table, ""));
        Self {
            family,
            attack,
            table,
            row,
        }
    }
}

/// Whether `pattern` is the start of `id`, segment by segment. `*` stands for one segment.
pub fn selects(pattern: &str, id: &str) -> bool {
    let fixed = pattern.split('*').next().unwrap_or_default().trim_end_matches(':');
    let mut segments = id.split("::");
    let mut wanted = pattern.trim_end_matches(':').split("::");
    id.starts_with(fixed) && wanted.all(|wanted| segments.next().is_some_and(|found| wanted == "*" || wanted == found))
}

/// The name of the enum variant that stands for a capability: `BuildContext` for `build_context`.
pub fn variant_of(capability: &str) -> String {
    capability
        .split('_')
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
}
