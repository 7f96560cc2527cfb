//! The procedural macro behind `mnemotest::suite!`. Use it through the `mnemotest` crate.

#![forbid(unsafe_code)]

mod arguments;
mod attack_modules;
mod expand;
mod suggestion;
mod validate;

use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};

/// Takes `{ path of the library } arguments` and generates the tests.
#[doc(hidden)]
#[proc_macro]
pub fn suite(input: TokenStream) -> TokenStream {
    let generate = |input: ParseStream| {
        let library;
        syn::braced!(library in input);
        let library = library.parse()?;
        let arguments = input.parse()?;
        validate::arguments(&arguments)?;
        Ok(expand::suite(&library, &arguments))
    };
    generate
        .parse(input)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Takes `family, fn name(parameters) -> Type`. It declares a module for each attack of the family,
/// and a function of that name that takes an attack's name first and calls the module's own.
#[doc(hidden)]
#[proc_macro]
pub fn attack_modules(input: TokenStream) -> TokenStream {
    attack_modules::expand
        .parse(input)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
