//! Checks the user's arguments against the catalogue. Each error sits on the offending token.

use quote::ToTokens;
use syn::{Error, Path, Result};

use crate::arguments::{Arguments, last_name};
use crate::catalogue::{Catalogue, Family};

pub fn arguments(arguments: &Arguments, catalogue: &Catalogue) -> Result<()> {
    if let Some(edition) = &arguments.edition
        && !(1..=catalogue.newest_edition).contains(&arguments.edition())
    {
        let message =
            format!("no such edition; the newest in this version of mnemotest is {}", catalogue.newest_edition);
        return Err(Error::new(edition.span(), message));
    }
    capabilities(arguments, catalogue)?;
    let families: Vec<&Family> =
        catalogue.families.iter().filter(|family| arguments.subject.0 == family.subject).collect();
    let names: Vec<String> = families.iter().map(|family| family.name.clone()).collect();
    if let Some(stray) = arguments.only.iter().flatten().find(|name| !names.contains(&name.to_string())) {
        return Err(unknown(stray, "family", &stray.to_string(), &names));
    }
    extensions(arguments, &families)?;
    let levels = catalogue.levels.iter().filter(|level| {
        families.iter().any(|family| level.patterns.iter().any(|pattern| pattern.starts_with(&family.name)))
    });
    let levels: Vec<String> = levels.map(|level| level.name.clone()).collect();
    arguments.require.iter().try_for_each(|path| requirement(path, arguments, &families, &levels))
}

fn capabilities(arguments: &Arguments, catalogue: &Catalogue) -> Result<()> {
    let subjects = catalogue.subjects.iter().filter(|subject| arguments.subject.0 == subject.argument);
    let known: Vec<String> = subjects.flat_map(|subject| subject.capabilities.clone()).collect();
    for (position, capability) in arguments.has.iter().enumerate() {
        if !known.contains(&capability.to_string()) {
            return Err(unknown(capability, "capability", &capability.to_string(), &known));
        }
        if arguments.has[..position].contains(capability) {
            return Err(Error::new(capability.span(), format!("`{capability}` is listed twice")));
        }
    }
    Ok(())
}

/// A user's attack or mutation is named after its function, and that name becomes a test's.
fn extensions(arguments: &Arguments, families: &[&Family]) -> Result<()> {
    for (argument, path) in &arguments.extensions {
        let mut lists = Vec::new();
        for family in families {
            lists.push(family.attacks.iter().map(|attack| attack.entry.clone()).collect());
            lists.extend(family.attacks.iter().flat_map(|attack| attack.axes.clone()));
        }
        lists.retain(|list: &Vec<_>| list.iter().any(|entry| entry.is_placeholder && *argument == entry.name));
        if lists.is_empty() {
            return Err(Error::new(
                argument.span(),
                format!("`{argument}` does not go with `{}`", arguments.subject.0),
            ));
        }
        let name = last_name(path);
        if lists.iter().any(|list| arguments.resolve(list).iter().filter(|entry| entry.name == name).count() > 1) {
            return Err(Error::new_spanned(path, format!("the name `{name}` is taken; rename the function")));
        }
    }
    Ok(())
}

/// A requirement is a level, or the start of a cell's id, in which the family may be left out.
fn requirement(path: &Path, arguments: &Arguments, families: &[&Family], levels: &[String]) -> Result<()> {
    let mut segments = path.segments.iter().map(|segment| &segment.ident).peekable();
    let named_family = families.iter().find(|family| segments.peek().is_some_and(|first| **first == family.name));
    let scope = match named_family {
        Some(family) => {
            segments.next();
            vec![*family]
        }
        None => families.to_vec(),
    };
    let Some(first) = segments.next() else { return Ok(()) };
    if path.segments.len() == 1 && levels.contains(&first.to_string()) {
        return Ok(());
    }
    let attacks: Vec<_> = (scope.iter().flat_map(|family| &family.attacks))
        .flat_map(|attack| arguments.resolve([&attack.entry]).into_iter().map(move |entry| (entry.name, attack)))
        .collect();
    let Some((_, attack)) = attacks.iter().find(|(name, _)| first == name) else {
        let mut known: Vec<String> = attacks.into_iter().map(|(name, _)| name).collect();
        if named_family.is_some() {
            return Err(unknown(first, "attack", &first.to_string(), &known));
        }
        known.extend(families.iter().map(|family| family.name.clone()).chain(levels.iter().cloned()));
        return Err(unknown(first, "attack, family or level", &first.to_string(), &known));
    };
    for (depth, segment) in segments.enumerate() {
        let axis = attack.axes.get(depth).ok_or_else(|| Error::new(segment.span(), "a cell's id ends before this"))?;
        let known: Vec<String> = arguments.resolve(axis).into_iter().map(|entry| entry.name).collect();
        if !known.contains(&segment.to_string()) {
            return Err(unknown(segment, "cell", &segment.to_string(), &known));
        }
    }
    Ok(())
}

pub fn unknown(token: impl ToTokens, kind: &str, name: &str, known: &[String]) -> Error {
    let nearest = known.iter().min_by_key(|candidate| strsim::damerau_levenshtein(name, candidate));
    let help = match nearest.filter(|nearest| strsim::damerau_levenshtein(name, nearest) <= name.len().div_ceil(3)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of: {}", known.join(", ")),
    };
    Error::new_spanned(token, format!("unknown {kind} `{name}`; {help}"))
}
