//! Joins the catalogue's attacks to their code, so that an entry without a file does not compile.

use mnemotest_catalogue::CATALOGUE;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::ParseStream;
use syn::{Error, Ident, Result, Token, Type};

pub fn expand(input: ParseStream) -> Result<TokenStream> {
    let family: Ident = input.parse()?;
    input.parse::<Token![,]>()?;
    let asyncness: Option<Token![async]> = input.parse()?;
    input.parse::<Token![fn]>()?;
    let function: Ident = input.parse()?;
    let generics: syn::Generics = input.parse()?;
    let list;
    syn::parenthesized!(list in input);
    let parameters = list.parse_terminated(syn::Field::parse_named, Token![,])?;
    input.parse::<Token![->]>()?;
    let output: Type = input.parse()?;

    let family = CATALOGUE
        .family(&family.to_string())
        .ok_or_else(|| Error::new(family.span(), "no such family"))?;
    let attacks = family
        .attacks
        .iter()
        .filter(|attack| attack.entry.extension.is_none() && !attack.is_search);
    let names: Vec<&str> = attacks.map(|attack| attack.entry.name).collect();
    let modules: Vec<Ident> = names.iter().map(|name| format_ident!("{name}")).collect();
    let arguments = parameters.iter().map(|parameter| &parameter.ident);
    let wait = asyncness.map(|_| quote!(.await));
    let call = quote!(#function(#(#arguments),*) #wait);
    Ok(quote! {
        #(pub(super) mod #modules;)*

        /// Calls the function of this name in the attack's file, if the attack has one.
        pub(super) #asyncness fn #function #generics(attack: &str, #parameters) -> Option<#output> {
            match attack {
                #(#names => Some(#modules::#call),)*
                _ => None,
            }
        }
    })
}
