//! Parses what the user wrote in `suite!`.

use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitInt, Path, Result, Token, Type};

use crate::catalogue::{Catalogue, Entry, list};
use crate::validate::unknown;

pub struct Arguments {
    /// The argument that names the type under test, and that type.
    pub subject: (Ident, Type),
    pub has: Vec<Ident>,
    /// Where `has` stands, for messages that name the line to change.
    pub has_span: Span,
    pub require: Vec<Path>,
    /// The families to measure, if not all.
    pub only: Option<Vec<Ident>>,
    pub edition: Option<LitInt>,
    pub options: Vec<(Ident, Expr)>,
    /// The user's own attacks and mutations, each with the argument that lists it.
    pub extensions: Vec<(Ident, Path)>,
}

impl Arguments {
    pub fn parse(input: ParseStream, catalogue: &Catalogue) -> Result<Self> {
        let subjects: Vec<String> = catalogue.subjects.iter().map(|subject| subject.argument.clone()).collect();
        let extension_points = catalogue.extension_points();
        let (mut subject, mut has, mut only, mut edition) = (None::<(Ident, Type)>, None, None, None);
        let (mut require, mut options, mut extensions, mut seen) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        while !input.is_empty() {
            let key: Ident = input.parse()?;
            let name = key.to_string();
            if seen.contains(&name) {
                return Err(Error::new(key.span(), format!("`{name}` is given twice")));
            }
            input.parse::<Token![:]>()?;
            match name.as_str() {
                "has" => has = Some((key.span(), list(input, Ident::parse)?)),
                "require" => require = list(input, Path::parse_mod_style)?,
                "only" => only = Some(list(input, Ident::parse)?),
                "edition" => edition = Some(input.parse()?),
                _ if subjects.contains(&name) => {
                    if let Some((first, _)) = &subject {
                        let message =
                            format!("this suite already has `{first}`; put a second `suite!` in a module of its own");
                        return Err(Error::new(key.span(), message));
                    }
                    subject = Some((key, input.parse()?));
                }
                _ if catalogue.options.contains(&name) => options.push((key, input.parse()?)),
                _ if extension_points.contains(&name) => {
                    extensions.extend(list(input, Path::parse_mod_style)?.into_iter().map(|path| (key.clone(), path)));
                }
                _ => {
                    let fixed = ["has", "require", "only", "edition"].map(String::from);
                    let known = [&subjects[..], &fixed, &catalogue.options, &extension_points].concat();
                    return Err(unknown(&key, "argument", &name, &known));
                }
            }
            seen.push(name);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        let subject = subject.ok_or_else(|| {
            Error::new(Span::call_site(), format!("name the type to test: `{}: MyStore`", subjects[0]))
        })?;
        let (has_span, has) = has.ok_or_else(|| {
            Error::new(subject.0.span(), "list the optional methods that this type implements: `has: [..]`")
        })?;
        Ok(Self { subject, has, has_span, require, only, edition, options, extensions })
    }

    /// Later editions are opt-in, so that an update never adds a test.
    pub fn edition(&self) -> u32 {
        self.edition.as_ref().map_or(1, |edition| edition.base10_parse().unwrap_or(0))
    }

    pub fn leaves_out(&self, family: &str) -> bool {
        self.only.as_ref().is_some_and(|only| !only.iter().any(|name| name == family))
    }

    /// The entries of this edition, with the user's own in place of each placeholder.
    pub fn resolve<'a>(&self, entries: impl IntoIterator<Item = &'a Entry>) -> Vec<Entry> {
        let mut resolved = Vec::new();
        for entry in entries.into_iter().filter(|entry| entry.edition <= self.edition()) {
            if entry.is_placeholder {
                let own = self.extensions.iter().filter(|(argument, _)| *argument == entry.name);
                resolved.extend(own.map(|(_, path)| Entry { name: last_name(path), ..entry.clone() }));
            } else {
                resolved.push(entry.clone());
            }
        }
        resolved
    }

    /// Why a test with these needs does not apply, if it does not.
    pub fn lacks(&self, needs: &[Vec<String>]) -> Option<String> {
        let unmet = needs.iter().find(|any_of| !any_of.iter().any(|need| self.has.iter().any(|has| has == need)))?;
        Some(format!("n/a: needs `{}`", unmet.join("` or `")))
    }
}

pub fn last_name(path: &Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn joined(path: &Path) -> String {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::")
}
