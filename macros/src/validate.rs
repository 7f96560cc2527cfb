//! Checks the user's arguments against the catalogue. Each error sits on the offending token.

use mnemotest_catalogue::families::agent;
use mnemotest_catalogue::{CATALOGUE, List, UnknownName};
use syn::{Error, Path, Result};

use crate::arguments::{Arguments, joined};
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
    extensions(arguments)?;
    if let Some(model) = arguments.model()
        && !arguments
            .families()
            .iter()
            .any(|family| family.name == agent::FAMILY.name)
    {
        return Err(Error::new(model.span(), "`model` needs `adapter` and `edition: 2`"));
    }

    let only = arguments.only.iter().flatten().map(|path| (path, List::Only));
    let require = arguments.require.iter().map(|path| (path, List::Require));
    let known = arguments.known.iter().map(|it| (&it.cells, List::Known));
    let skip = arguments.skip.iter().map(|it| (&it.cells, List::Skip));
    let mut names = only.chain(require).chain(known).chain(skip);
    names.try_for_each(|(path, list)| cells(path, list, arguments))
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

fn cells(path: &Path, list: List, arguments: &Arguments) -> Result<()> {
    let name = joined(path);
    if let Some(reason) = arguments.selection().missing_family(&name) {
        return Err(Error::new_spanned(path, reason));
    }
    let segments: Vec<&str> = name.split("::").collect();
    let checked = arguments.selection().check_name(&arguments.families(), &segments, list);
    checked.map_err(|UnknownName { position, kind, known }| {
        let segment = &path.segments[position].ident;
        match Vec::from_iter(known.iter().map(String::as_str)) {
            known if known.is_empty() => Error::new(segment.span(), "a cell's id ends before this"),
            known => unknown(segment, kind, &known),
        }
    })
}
