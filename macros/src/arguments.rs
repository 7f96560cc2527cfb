//! Parses what the user wrote in `suite!`.

use mnemotest_catalogue::families::{agent, targets};
use mnemotest_catalogue::{CATALOGUE, Extension, Family, Selection, TargetKind};
use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitInt, LitStr, Path, Result, Token, Type};

use crate::suggestion::unknown;

pub struct Arguments {
    pub under_test: UnderTest,
    pub has: Vec<Ident>,
    /// Where `has` stands, for messages that name the line to change.
    pub has_span: Span,
    pub require: Vec<Path>,
    /// What to measure, if not all.
    pub only: Option<Vec<Path>>,
    pub known: Vec<WithReason>,
    pub skip: Vec<WithReason>,
    pub is_quick: bool,
    pub name: Option<Expr>,
    pub configuration: Option<Expr>,
    pub edition: Option<LitInt>,
    pub options: Vec<(Ident, Expr)>,
    pub own: Vec<Own>,
}

/// An argument such as `adapter: MyStore`.
pub struct UnderTest {
    pub argument: Ident,
    pub target: &'static TargetKind,
    pub ty: Type,
}

/// One of the functions in an argument such as `mutations: [leetspeak]`.
pub struct Own {
    pub argument: Ident,
    pub extension: Extension,
    pub function: Path,
}

/// An item such as `interference::flood = "the reason"`.
pub struct WithReason {
    pub cells: Path,
    pub reason: String,
}

impl Parse for WithReason {
    fn parse(input: ParseStream) -> Result<Self> {
        let cells = Path::parse_mod_style(input)?;
        let missing = || Error::new_spanned(&cells, format!("give a reason: `{} = \"why\"`", joined(&cells)));
        input.parse::<Token![=]>().map_err(|_| missing())?;
        let reason = input.parse::<LitStr>()?.value();
        if reason.trim().is_empty() {
            return Err(missing());
        }
        Ok(Self { cells, reason })
    }
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let option_names = option_names();
        let mut under_test: Option<UnderTest> = None;
        let mut has = None;
        let mut require = Vec::new();
        let mut only = None;
        let mut known = Vec::new();
        let mut skip = Vec::new();
        let mut is_quick = false;
        let mut store_name = None;
        let mut configuration = None;
        let mut edition = None;
        let mut options = Vec::new();
        let mut own = Vec::new();

        let mut seen = Vec::new();
        while !input.is_empty() {
            let argument: Ident = input.parse()?;
            let name = argument.to_string();
            if seen.contains(&name) {
                return Err(Error::new(argument.span(), format!("`{name}` is given twice")));
            }
            input.parse::<Token![:]>()?;
            let target = targets::ALL.into_iter().find(|target| target.argument == name);
            let extension = Extension::ALL
                .into_iter()
                .find(|extension| argument_of(*extension) == name);
            match (name.as_str(), target, extension) {
                ("has", ..) => has = Some((argument.span(), list(input, Ident::parse)?)),
                ("require", ..) => require = list(input, Path::parse_mod_style)?,
                ("only", ..) => only = Some(list(input, Path::parse_mod_style)?),
                ("known", ..) => known = list(input, WithReason::parse)?,
                ("skip", ..) => skip = list(input, WithReason::parse)?,
                ("profile", ..) => is_quick = is_quick_profile(&input.parse()?)?,
                ("name", ..) => store_name = Some(input.parse()?),
                ("configuration", ..) => configuration = Some(input.parse()?),
                ("edition", ..) => edition = Some(input.parse()?),
                (_, Some(target), _) => {
                    if let Some(UnderTest { argument: first, .. }) = &under_test {
                        let message =
                            format!("this suite already has `{first}`; put a second `suite!` in a module of its own");
                        return Err(Error::new(argument.span(), message));
                    }
                    under_test = Some(UnderTest {
                        argument,
                        target,
                        ty: input.parse()?,
                    });
                }
                (_, _, Some(extension)) => {
                    let functions = list(input, Path::parse_mod_style)?.into_iter();
                    own.extend(functions.map(|function| Own {
                        argument: argument.clone(),
                        extension,
                        function,
                    }));
                }
                (name, ..) if option_names.contains(&name) => options.push((argument, input.parse()?)),
                _ => return Err(unknown_argument(&argument)),
            }
            seen.push(name);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }

        let under_test =
            under_test.ok_or_else(|| Error::new(Span::call_site(), "name the type to test: `adapter: MyStore`"))?;
        let (has_span, has) = has.ok_or_else(|| {
            Error::new(
                under_test.argument.span(),
                "list the optional methods that this type implements: `has: [..]`",
            )
        })?;
        Ok(Self {
            under_test,
            has,
            has_span,
            require,
            only,
            known,
            skip,
            is_quick,
            name: store_name,
            configuration,
            edition,
            options,
            own,
        })
    }
}

impl Arguments {
    /// Later editions are opt-in, so that an update never adds a test.
    pub fn edition(&self) -> u32 {
        self.edition
            .as_ref()
            .map_or(1, |edition| edition.base10_parse().unwrap_or(0))
    }

    /// The argument `model`, if it is given.
    pub fn model(&self) -> Option<&Ident> {
        self.options
            .iter()
            .map(|(name, _)| name)
            .find(|name| *name == agent::MODEL)
    }

    fn whole_selection(&self) -> Selection {
        let mut has: Vec<String> = self.has.iter().map(Ident::to_string).collect();
        if self.model().is_some() && !has.iter().any(|name| name == "ask") {
            has.extend(agent::WRAPPER_HAS.map(String::from));
        }
        Selection {
            has,
            own: self.own.iter().map(|own| (own.extension, own.name())).collect(),
            is_quick: self.is_quick,
            ..Selection::of_edition(self.edition())
        }
    }

    pub fn selection(&self) -> Selection {
        let all = self.whole_selection();
        let only = self
            .only
            .as_ref()
            .map(|only| only.iter().map(joined).collect::<Vec<_>>());
        let skip = self.skip.iter().map(|it| (joined(&it.cells), it.reason.clone()));
        all.leaving_out(&self.families(), only.as_deref(), &skip.collect::<Vec<_>>())
    }

    /// The families of the chosen edition that apply to the type under test.
    pub fn families(&self) -> Vec<&'static Family> {
        let selection = self.whole_selection();
        CATALOGUE
            .families_in(self.edition())
            .filter(|family| family.target == self.under_test.target && selection.has_family(family))
            .collect()
    }
}

impl Own {
    /// It is named after its function, and that name becomes a test's.
    pub fn name(&self) -> String {
        self.function
            .segments
            .last()
            .map(|segment| segment.ident.to_string())
            .unwrap_or_default()
    }
}

pub fn joined(path: &Path) -> String {
    let segments: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    segments.join("::")
}

fn is_quick_profile(profile: &Ident) -> Result<bool> {
    match profile.to_string().as_str() {
        "full" => Ok(false),
        "quick" => Ok(true),
        _ => Err(unknown(profile, "profile", &["full", "quick"])),
    }
}

fn option_names() -> Vec<&'static str> {
    ["seed"]
        .iter()
        .chain(CATALOGUE.families.iter().flat_map(|family| family.options))
        .copied()
        .collect()
}

fn argument_of(extension: Extension) -> String {
    format!("{}s", extension.method())
}

fn unknown_argument(argument: &Ident) -> Error {
    let extensions = Extension::ALL.map(argument_of);
    let mut known = Vec::from(targets::ALL.map(|target| target.argument));
    known.extend([
        "has",
        "require",
        "known",
        "skip",
        "only",
        "profile",
        "edition",
        "name",
        "configuration",
    ]);
    known.extend(option_names());
    known.extend(extensions.iter().map(String::as_str));
    unknown(argument, "argument", &known)
}

/// Parses `[item, item]`.
fn list<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let items;
    syn::bracketed!(items in input);
    Ok(items.parse_terminated(item, Token![,])?.into_iter().collect())
}
