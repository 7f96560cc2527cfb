//! The error for a name that is not known.

use quote::ToTokens;
use syn::Error;

/// The error points at `token`, and offers the nearest name or else lists them all.
pub fn unknown(token: impl ToTokens, kind: &str, known: &[&str]) -> Error {
    let name = token.to_token_stream().to_string();
    let distance = |candidate: &str| strsim::damerau_levenshtein(&name, candidate);
    let nearest = known.iter().min_by_key(|candidate| distance(candidate));
    let help = match nearest.filter(|nearest| distance(nearest) <= name.len().div_ceil(3)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of: {}", known.join(", ")),
    };
    Error::new_spanned(token, format!("unknown {kind} `{name}`; {help}"))
}
