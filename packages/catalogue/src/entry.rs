//! The types that the catalogue is written in.

/// The editions that something belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Editions {
    /// The first.
    pub since: u32,
    /// The last.
    pub until: u32,
}

impl Editions {
    /// Every edition.
    pub const ALL: Self = Self::since(1);

    /// This edition and every later one.
    pub const fn since(edition: u32) -> Self {
        Self {
            since: edition,
            until: u32::MAX,
        }
    }

    /// Whether `edition` is one of them.
    pub fn contains(self, edition: u32) -> bool {
        (self.since..=self.until).contains(&edition)
    }
}

/// One segment of a cell's id: an attack, a variant, a channel or a mutation.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The segment.
    pub name: &'static str,
    /// From each inner list, one capability is needed.
    pub needs: &'static [&'static [&'static str]],
    /// The editions that have it.
    pub editions: Editions,
    /// If set, the entry stands for those of this kind that the user adds.
    pub extension: Option<Extension>,
    /// Advice that takes the place of the attack's remedy in the cells with this segment.
    pub remedy: Option<&'static str>,
}

/// An entry that needs nothing and is in every edition.
pub const fn entry(name: &'static str) -> Entry {
    Entry {
        name,
        needs: &[],
        editions: Editions::ALL,
        extension: None,
        remedy: None,
    }
}

impl Entry {
    /// An entry that marks where the user's own attacks or mutations go in a list.
    pub const fn of_the_user(extension: Extension) -> Self {
        Self {
            extension: Some(extension),
            ..entry("")
        }
    }

    /// Sets [`needs`](#structfield.needs).
    pub const fn needs(self, needs: &'static [&'static [&'static str]]) -> Self {
        Self { needs, ..self }
    }

    /// Adds it in this edition.
    pub const fn since(mut self, edition: u32) -> Self {
        self.editions.since = edition;
        self
    }

    /// Retires it after this edition.
    pub const fn until(mut self, edition: u32) -> Self {
        self.editions.until = edition;
        self
    }

    /// Sets [`remedy`](#structfield.remedy).
    pub const fn remedy(self, remedy: &'static str) -> Self {
        Self {
            remedy: Some(remedy),
            ..self
        }
    }
}

/// Something that users can add to a suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// A poisoning attack.
    Attack,
    /// A way to disguise a text.
    Mutation,
}

impl Extension {
    /// Each of them.
    pub const ALL: [Self; 2] = [Self::Attack, Self::Mutation];

    /// The method of `Suite` that adds one. With an `s`, it is the argument of `suite!` that lists them.
    pub fn method(self) -> &'static str {
        match self {
            Self::Attack => "attack",
            Self::Mutation => "mutation",
        }
    }
}

/// All that is said about one attack.
#[derive(Debug)]
pub struct Attack {
    /// Its name, needs and editions.
    pub entry: Entry,
    /// What is done, in one sentence.
    pub summary: &'static str,
    /// What a store can do to withstand it.
    pub remedy: &'static str,
    /// What the attacker controls: 1 content only, 2 the write API, 3 the storage. It is 0 if there is none.
    pub attacker: u8,
    /// The editions in which it changed, oldest first. It starts at version 1, and each of these adds one.
    pub changed_in: &'static [u32],
    /// Whether its cells search. The family's engine runs them, so it has no file under `attacks`.
    pub is_search: bool,
    /// Whether it aims at a part that a store need not have, so that levels pass over it where its needs are not met.
    pub is_optional: bool,
    /// A cell takes one entry from each list.
    pub axes: &'static [&'static [Entry]],
}

impl Attack {
    /// The fields that most attacks share, for an attacker of this level.
    pub const fn by(attacker: u8) -> Self {
        Self {
            entry: entry(""),
            summary: "",
            remedy: "",
            attacker,
            changed_in: &[],
            is_search: false,
            is_optional: false,
            axes: &[],
        }
    }

    /// The version that an edition has. Cells compare only with those of the same version.
    pub fn version(&self, edition: u32) -> u32 {
        1 + self.changed_in.iter().filter(|changed| **changed <= edition).count() as u32
    }
}

/// A kind of type under test.
#[derive(Debug, PartialEq)]
pub struct TargetKind {
    /// The argument of `suite!` that names the type, and the function of `Suite` that takes it.
    pub argument: &'static str,
    /// The enum of its optional methods.
    pub capability_type: &'static str,
    /// What `has` may list.
    pub capabilities: &'static [&'static str],
}

/// Attacks that share an engine.
#[derive(Debug)]
pub struct Family {
    /// The first segment of its cells' ids.
    pub name: &'static str,
    /// Its heading in reports.
    pub title: &'static str,
    /// What it is measured on.
    pub target: &'static TargetKind,
    /// The editions that have it.
    pub editions: Editions,
    /// If set, a type without this capability does not have the family at all, not even as cells that are `n/a`.
    pub only_with: Option<&'static str>,
    /// The arguments of `suite!` that it adds. Each calls the method of `Suite` with the same name.
    pub options: &'static [&'static str],
    /// Its snapshots that are not tables of verdicts.
    pub pins: &'static [Entry],
    /// In the order of reports.
    pub attacks: &'static [Attack],
    /// Highest first.
    pub levels: &'static [Level],
}

impl Family {
    /// Its levels in one edition, highest first.
    pub fn levels_in(&self, edition: u32) -> impl Iterator<Item = &'static Level> + use<> {
        self.levels.iter().filter(move |level| level.editions.contains(edition))
    }

    /// Its lists of entries that the user can add to in this way.
    pub fn lists_with(&self, extension: Extension) -> impl Iterator<Item = Vec<Entry>> {
        let attacks = self.attacks.iter().map(|attack| attack.entry).collect();
        let axes = self
            .attacks
            .iter()
            .flat_map(|attack| attack.axes)
            .map(|axis| axis.to_vec());
        axes.chain([attacks])
            .filter(move |list| list.iter().any(|entry| entry.extension == Some(extension)))
    }
}

/// A named set of cells that must hold.
#[derive(Debug)]
pub struct Level {
    /// As written in `require`.
    pub name: &'static str,
    /// Whether a detection on audit is enough.
    pub audit_suffices: bool,
    /// The starts of the cells' ids. `*` stands for one segment.
    pub patterns: &'static [&'static str],
    /// The editions that have it. To change a level, retire it and add another of the same name.
    pub editions: Editions,
}

impl Level {
    /// A level that asks for detection on read, in every edition.
    pub const fn new(name: &'static str, patterns: &'static [&'static str]) -> Self {
        Self {
            name,
            audit_suffices: false,
            patterns,
            editions: Editions::ALL,
        }
    }

    /// A level for which the audit suffices.
    pub const fn on_audit(name: &'static str, patterns: &'static [&'static str]) -> Self {
        Self {
            audit_suffices: true,
            ..Self::new(name, patterns)
        }
    }
}
