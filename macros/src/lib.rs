//! The procedural macros behind `mnemotest::suite!`. Use them through the `mnemotest` crate.
//!
//! They know no attack by name: the library hands them its catalogue with every call.

#![forbid(unsafe_code)]

mod arguments;
mod catalogue;
mod data;
mod expand;
mod validate;

use proc_macro::TokenStream;
use syn::parse::{ParseStream, Parser};

/// Takes `[] { crate } { arguments } catalogue` and generates the tests.
#[doc(hidden)]
#[proc_macro]
pub fn suite(input: TokenStream) -> TokenStream {
    let generate = |input: ParseStream| {
        skip_end_of_chain(input)?;
        let (library, arguments);
        syn::braced!(library in input);
        syn::braced!(arguments in input);
        let library = library.parse()?;
        let catalogue = input.parse()?;
        let arguments = arguments::Arguments::parse(&arguments, &catalogue)?;
        validate::arguments(&arguments, &catalogue)?;
        Ok(expand::suite(&library, &arguments, &catalogue))
    };
    generate.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Takes `[] catalogue` and gives it back as a constant, for the library to read at run time.
#[doc(hidden)]
#[proc_macro]
pub fn catalogue(input: TokenStream) -> TokenStream {
    let generate = |input: ParseStream| {
        skip_end_of_chain(input)?;
        Ok(data::catalogue(&input.parse()?))
    };
    generate.parse(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The catalogue is gathered by a chain of macros, whose list of steps arrives here empty.
fn skip_end_of_chain(input: ParseStream) -> syn::Result<()> {
    input.parse::<proc_macro2::Group>().map(drop)
}
