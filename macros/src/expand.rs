//! Generates a module per family, attack and axis, and a one-line test per cell.

use mnemotest_catalogue::{Family, Node, variant_of};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::arguments::{Arguments, UnderTest, WithReason, joined};

pub fn suite(library: &TokenStream, arguments: &Arguments) -> TokenStream {
    let definition = definition(library, arguments);
    let families = arguments
        .families()
        .into_iter()
        .map(|family| family_module(family, arguments));
    let capabilities = test("capabilities", quote!(check_capabilities()));
    let has_requirements = !(arguments.require.is_empty() && arguments.known.is_empty());
    let requirements = has_requirements.then(|| test("requirements", quote!(check_requirements())));
    // Tests run in the order of their names, so this one comes last and finds the cells measured.
    let summary = (arguments.edition() >= 2).then(|| test("summary", quote!(check_summary())));
    quote!(#definition #capabilities #requirements #summary #(#families)*)
}

fn definition(library: &TokenStream, arguments: &Arguments) -> TokenStream {
    let UnderTest {
        argument: constructor,
        target,
        ty,
    } = &arguments.under_test;
    let capability_type = format_ident!("{}", target.capability_type);
    let has = arguments
        .has
        .iter()
        .map(|name| Ident::new(&variant_of(&name.to_string()), name.span()));
    let edition = arguments.edition();
    let options = arguments.options.iter().map(|(option, value)| quote!(.#option(#value)));
    let extensions = arguments.own.iter().map(|own| {
        let method = format_ident!("{}", own.extension.method(), span = own.argument.span());
        let name = own.name();
        let function = &own.function;
        quote!(.#method(#name, #function))
    });
    let profile = arguments.is_quick.then(|| quote!(.profile(#library::Profile::Quick)));
    let choices = choices(library, arguments);
    let name = optional(arguments.name.as_ref());
    let configuration = optional(arguments.configuration.as_ref());
    let has_line = arguments.has_span.unwrap().line();
    let suite = quote_spanned!(constructor.span()=> #library::Suite::#constructor::<#ty>);
    quote! {
        #[cfg(test)]
        static MNEMOTEST: #library::__private::Tests = #library::__private::Tests::new(#library::__private::Site {
            suite: || #suite(&[#(#library::#capability_type::#has),*]).edition(#edition) #(#options)* #(#extensions)*
                #profile.with_choices(#choices),
            name: #name,
            configuration: #configuration,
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

fn choices(library: &TokenStream, arguments: &Arguments) -> TokenStream {
    let names = |paths: &[syn::Path]| {
        let names = paths.iter().map(joined);
        quote!(::std::vec![#(#names.into()),*])
    };
    let pairs = |items: &[WithReason]| {
        let names = items.iter().map(|item| joined(&item.cells));
        let reasons = items.iter().map(|item| &item.reason);
        quote!(::std::vec![#((#names.into(), #reasons.into())),*])
    };
    let require = names(&arguments.require);
    let only = optional(arguments.only.as_deref().map(names));
    let known = pairs(&arguments.known);
    let skip = pairs(&arguments.skip);
    quote!(#library::__private::Choices { require: #require, only: #only, known: #known, skip: #skip })
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn family_module(family: &Family, arguments: &Arguments) -> TokenStream {
    let selection = arguments.selection();
    if let Some(reason) = selection.left_out(family.name) {
        return ignored_test(family.name, &format!("n/a: {reason}"));
    }
    let pins = selection.pins(family).into_iter().map(|pin| {
        let id = &pin.id;
        ignored(&pin).unwrap_or_else(|| test(&pin.name, quote!(check_pin(#id))))
    });
    let attacks = selection.attacks(family).into_iter().map(|(_, attack)| {
        let id = &attack.id;
        let cells = attack.children.iter().map(cells);
        let table = test("no_stale_rows", quote!(check_table(#id)));
        ignored(&attack).unwrap_or_else(|| module(&attack.name, quote!(#(#cells)* #table)))
    });
    module(family.name, quote!(#(#pins)* #(#attacks)*))
}

fn cells(node: &Node) -> TokenStream {
    let id = &node.id;
    ignored(node).unwrap_or_else(|| match &node.children[..] {
        [] => test(&node.name, quote!(check_cell(#id))),
        children => module(&node.name, children.iter().map(cells).collect()),
    })
}

fn ignored(node: &Node) -> Option<TokenStream> {
    Some(ignored_test(&node.name, &format!("n/a: {}", node.lacks.as_ref()?)))
}

/// It panics, so that it does not pass under `--include-ignored` either.
fn ignored_test(name: &str, reason: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(#[::core::prelude::v1::test] #[ignore = #reason] fn #name() { ::core::panic!("{}", #reason) })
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
