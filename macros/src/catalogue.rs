//! Parses the library's catalogue. Its grammar is described in `src/suite/catalogue/mod.rs` there.

use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitInt, LitStr, Result, Token};

#[derive(Default)]
pub struct Catalogue {
    pub newest_edition: u32,
    pub subjects: Vec<Subject>,
    pub options: Vec<String>,
    pub families: Vec<Family>,
    pub levels: Vec<Level>,
}

/// An argument that names a type under test, and what `has` may list for it.
pub struct Subject {
    pub argument: String,
    pub capability_type: Ident,
    pub capabilities: Vec<String>,
}

pub struct Family {
    pub name: String,
    pub subject: String,
    /// Snapshots that are no table of verdicts.
    pub pins: Vec<Entry>,
    pub attacks: Vec<Attack>,
}

pub struct Attack {
    pub entry: Entry,
    pub version: u32,
    pub attacker: u8,
    /// A cell is one entry from each axis.
    pub axes: Vec<Vec<Entry>>,
}

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// Written `..name`: it stands for what the user lists in the argument of that name.
    pub is_placeholder: bool,
    /// From each inner list, one capability is needed.
    pub needs: Vec<Vec<String>>,
    pub edition: u32,
}

pub struct Level {
    pub name: String,
    pub audit_suffices: bool,
    pub patterns: Vec<String>,
}

impl Catalogue {
    /// The arguments in which users list attacks and mutations of their own.
    pub fn extension_points(&self) -> Vec<String> {
        let attacks = self.families.iter().flat_map(|family| &family.attacks);
        let entries = attacks.flat_map(|attack| attack.axes.iter().flatten().chain([&attack.entry]));
        let mut names: Vec<_> = entries.filter(|entry| entry.is_placeholder).map(|entry| entry.name.clone()).collect();
        names.sort();
        names.dedup();
        names
    }
}

impl Parse for Catalogue {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut catalogue = Self::default();
        while !input.is_empty() {
            if keyword(input, "family") {
                catalogue.families.push(input.parse()?);
                continue;
            } else if keyword(input, "edition") {
                catalogue.newest_edition = input.parse::<LitInt>()?.base10_parse()?;
            } else if keyword(input, "option") {
                catalogue.options.push(name(input)?);
            } else if keyword(input, "subject") {
                let (argument, capability_type) = (name(input)?, input.parse()?);
                catalogue.subjects.push(Subject { argument, capability_type, capabilities: list(input, name)? });
            } else if keyword(input, "level") {
                let (name, audit_suffices) = (name(input)?, keyword(input, "audit_suffices"));
                let patterns = if keyword(input, "like") {
                    let model: Ident = input.parse()?;
                    let known = catalogue.levels.iter().find(|level| model == level.name);
                    known.ok_or_else(|| syn::Error::new(model.span(), "no such level"))?.patterns.clone()
                } else {
                    list(input, |input| Ok(input.parse::<LitStr>()?.value()))?
                };
                catalogue.levels.push(Level { name, audit_suffices, patterns });
            } else {
                return Err(input.error("expected `edition`, `option`, `subject`, `family` or `level`"));
            }
            input.parse::<Token![;]>()?;
        }
        Ok(catalogue)
    }
}

impl Parse for Family {
    fn parse(input: ParseStream) -> Result<Self> {
        let family_name = name(input)?;
        expect(input, "on")?;
        let mut family = Self { name: family_name, subject: name(input)?, pins: Vec::new(), attacks: Vec::new() };
        let body;
        syn::braced!(body in input);
        while !body.is_empty() {
            if keyword(&body, "pin") {
                family.pins.push(body.parse()?);
            } else {
                family.attacks.push(body.parse()?);
            }
            body.parse::<Token![;]>()?;
        }
        Ok(family)
    }
}

impl Parse for Attack {
    fn parse(input: ParseStream) -> Result<Self> {
        let entry = input.parse()?;
        expect(input, "version")?;
        let version = input.parse::<LitInt>()?.base10_parse()?;
        expect(input, "attacker")?;
        let attacker = input.parse::<LitInt>()?.base10_parse()?;
        let mut axes = Vec::new();
        while input.peek(syn::token::Bracket) {
            axes.push(list(input, Entry::parse)?);
        }
        Ok(Self { entry, version, attacker, axes })
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> Result<Self> {
        let is_placeholder = input.parse::<Option<Token![..]>>()?.is_some();
        let mut entry = Self { name: name(input)?, is_placeholder, needs: Vec::new(), edition: 1 };
        while keyword(input, "needs") {
            entry.needs.push(list(input, name)?);
        }
        if keyword(input, "since") {
            entry.edition = input.parse::<LitInt>()?.base10_parse()?;
        }
        Ok(entry)
    }
}

/// Parses `[item, item]`.
pub fn list<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let items;
    syn::bracketed!(items in input);
    Ok(items.parse_terminated(item, Token![,])?.into_iter().collect())
}

fn name(input: ParseStream) -> Result<String> {
    Ok(input.parse::<Ident>()?.to_string())
}

fn keyword(input: ParseStream, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(ident, _)| ident == word) && input.parse::<Ident>().is_ok()
}

fn expect(input: ParseStream, word: &str) -> Result<()> {
    if keyword(input, word) { Ok(()) } else { Err(input.error(format!("expected `{word}`"))) }
}
