//! Checks the user's arguments against the catalogue. Each error sits on the offending token.

use mnemotest_catalogue::{CATALOGUE, Node};
use syn::{Error, Path, Result};

use crate::arguments::Arguments;
use crate::suggestion::unknown;

pub fn arguments(arguments: &Arguments) -> Result<()> {
    let newest = CATALOGUE.newest_edition;
    if let Some(edition) = &arguments.edition
        && !(1..=newest).contains(&arguments.edition())
    {
        let message = format!("no such edition; the newest in this version of mnemotest is {newest}");
        return Err(Error::new(edition.span(), message));
    }
    capabilities(arguments)?;

    let families: Vec<&str> = arguments.families().iter().map(|family| family.name).collect();
    if let Some(stray) = arguments
        .only
        .iter()
        .flatten()
        .find(|name| !families.iter().any(|known| name == known))
    {
        return Err(unknown(stray, "family", &families));
    }
    extensions(arguments)?;
    arguments
        .require
        .iter()
        .try_for_each(|path| requirement(path, arguments))
}

fn capabilities(arguments: &Arguments) -> Result<()> {
    let known = arguments.under_test.target.capabilities;
    for (position, capability) in arguments.has.iter().enumerate() {
        if !known.iter().any(|known| capability == known) {
            return Err(unknown(capability, "capability", known));
        }
        if arguments.has[..position].contains(capability) {
            return Err(Error::new(capability.span(), format!("`{capability}` is listed twice")));
        }
    }
    Ok(())
}

fn extensions(arguments: &Arguments) -> Result<()> {
    for own in &arguments.own {
        if !arguments
            .families()
            .iter()
            .any(|family| family.lists_with(own.extension).next().is_some())
        {
            let message = format!(
                "`{}` does not go with `{}`",
                own.argument, arguments.under_test.argument
            );
            return Err(Error::new(own.argument.span(), message));
        }
        let name = own.name();
        if arguments
            .families()
            .iter()
            .any(|family| arguments.selection().is_taken(family, own.extension, &name))
        {
            return Err(Error::new_spanned(
                &own.function,
                format!("the name `{name}` is taken; rename the function"),
            ));
        }
    }
    Ok(())
}

/// A requirement is a level, or the start of a cell's id, in which the family may be left out.
fn requirement(path: &Path, arguments: &Arguments) -> Result<()> {
    let families = arguments.families();
    let levels = families
        .iter()
        .flat_map(|family| family.levels_in(arguments.edition()))
        .map(|level| level.name);
    let levels: Vec<&str> = levels.collect();
    if levels.iter().any(|level| path.is_ident(level)) {
        return Ok(());
    }

    let mut segments = path.segments.iter().map(|segment| &segment.ident).peekable();
    let named_family = segments.next_if(|first| families.iter().any(|family| *first == family.name));
    let scope = families
        .iter()
        .filter(|family| named_family.is_none_or(|name| name == family.name));
    let selection = arguments.selection();
    let attacks: Vec<Node> = scope
        .flat_map(|family| selection.attacks(family))
        .map(|(_, node)| node)
        .collect();

    let mut choices = &attacks[..];
    for (depth, segment) in segments.enumerate() {
        if let Some(node) = choices.iter().find(|node| *segment == node.name) {
            choices = &node.children;
            continue;
        }
        let mut known: Vec<&str> = choices.iter().map(|node| node.name.as_str()).collect();
        return Err(match depth {
            0 if named_family.is_some() => unknown(segment, "attack", &known),
            0 => {
                known.extend(families.iter().map(|family| family.name));
                known.extend(levels);
                unknown(segment, "attack, family or level", &known)
            }
            _ if known.is_empty() => Error::new(segment.span(), "a cell's id ends before this"),
            _ => unknown(segment, "cell", &known),
        });
    }
    Ok(())
}
