//! Generates a module per family, attack and axis, and a one-line test per cell.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::arguments::{Arguments, joined, last_name};
use crate::catalogue::{Attack, Catalogue, Entry, Family};

pub fn suite(library: &TokenStream, arguments: &Arguments, catalogue: &Catalogue) -> TokenStream {
    let definition = definition(library, arguments, catalogue);
    let families = catalogue.families.iter().filter(|family| arguments.subject.0 == family.subject);
    let families = families.map(|family| family_module(family, arguments));
    let capabilities = test("capabilities", quote!(check_capabilities()));
    let requirements = (!arguments.require.is_empty()).then(|| test("requirements", quote!(check_requirements())));
    quote!(#definition #capabilities #requirements #(#families)*)
}

fn definition(library: &TokenStream, arguments: &Arguments, catalogue: &Catalogue) -> TokenStream {
    let (constructor, subject_type) = &arguments.subject;
    let subject = catalogue.subjects.iter().find(|subject| *constructor == subject.argument);
    let capability_type = subject.map(|subject| &subject.capability_type);
    let has = arguments.has.iter().map(camel_case);
    let edition = arguments.edition();
    let options = arguments.options.iter().map(|(option, value)| quote!(.#option(#value)));
    let extensions = arguments.extensions.iter().map(|(argument, path)| {
        // The argument `mutations` calls the method `mutation`.
        let method = format_ident!("{}", argument.to_string().trim_end_matches('s'), span = argument.span());
        let name = last_name(path);
        quote!(.#method(#name, #path))
    });
    let left_out = catalogue.families.iter().map(|family| &family.name).filter(|name| arguments.leaves_out(name));
    let require = arguments.require.iter().map(joined);
    let has_line = arguments.has_span.unwrap().line();
    let suite = quote_spanned!(constructor.span()=> #library::Suite::#constructor::<#subject_type>);
    quote! {
        #[cfg(test)]
        static MNEMOTEST: #library::__private::Tests = #library::__private::Tests::new(#library::__private::Site {
            suite: || #suite(&[#(#library::#capability_type::#has),*]).edition(#edition) #(#options)* #(#extensions)*,
            require: &[#(#require),*],
            left_out: &[#(#left_out),*],
            package: (::core::env!("CARGO_PKG_NAME"), ::core::env!("CARGO_PKG_VERSION")),
            manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
            module_path: ::core::module_path!(),
            file: ::core::file!(),
            has_line: #has_line,
            // insta reads the workspace and the source file from where its macro expands.
            assert_snapshot: |name, text| #library::__private::insta::assert_snapshot!(name, text),
        });
    }
}

fn family_module(family: &Family, arguments: &Arguments) -> TokenStream {
    if arguments.leaves_out(&family.name) {
        return ignored_test(&family.name, "n/a: left out by `only`");
    }
    let pins = arguments.resolve(&family.pins).into_iter().map(|pin| {
        let id = format!("{}::{}", family.name, pin.name);
        ignored(&pin, arguments).unwrap_or_else(|| test(&pin.name, quote!(check_pin(#id))))
    });
    let attacks = family.attacks.iter().flat_map(|attack| {
        arguments
            .resolve([&attack.entry])
            .into_iter()
            .map(move |entry| attack_module(family, attack, &entry, arguments))
    });
    module(&family.name, quote!(#(#pins)* #(#attacks)*))
}

fn attack_module(family: &Family, attack: &Attack, entry: &Entry, arguments: &Arguments) -> TokenStream {
    ignored(entry, arguments).unwrap_or_else(|| {
        let id = format!("{}::{}", family.name, entry.name);
        let cells = cells(&id, &attack.axes, arguments);
        let table = test("no_stale_rows", quote!(check_table(#id)));
        module(&entry.name, quote!(#cells #table))
    })
}

fn cells(prefix: &str, axes: &[Vec<Entry>], arguments: &Arguments) -> TokenStream {
    let Some((axis, inner)) = axes.split_first() else { return TokenStream::new() };
    let generate = |entry: Entry| {
        let id = format!("{prefix}::{}", entry.name);
        ignored(&entry, arguments).unwrap_or_else(|| match inner {
            [] => test(&entry.name, quote!(check_cell(#id))),
            _ => module(&entry.name, cells(&id, inner, arguments)),
        })
    };
    arguments.resolve(axis).into_iter().map(generate).collect()
}

fn ignored(entry: &Entry, arguments: &Arguments) -> Option<TokenStream> {
    Some(ignored_test(&entry.name, &arguments.lacks(&entry.needs)?))
}

/// It panics so that it is no pass under `--include-ignored` either.
fn ignored_test(name: &str, reason: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#[::core::prelude::v1::test] #[ignore = #reason] fn #name() { ::core::panic!(#reason) })
}

/// The attribute has its full path because `use tokio::test` would shadow it.
fn test(name: &str, call: TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#[::core::prelude::v1::test] fn #name() { MNEMOTEST.#call })
}

fn module(name: &str, body: TokenStream) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#[cfg(test)] mod #name { #[allow(unused_imports)] use super::MNEMOTEST; #body })
}

fn camel_case(snake_case: &Ident) -> Ident {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    Ident::new(&snake_case.to_string().split('_').map(capitalised).collect::<String>(), snake_case.span())
}
