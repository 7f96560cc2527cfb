//! Generates a module per family, attack and axis, and a one-line test per cell.

use mnemotest_catalogue::{Family, Node, variant_of};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Path;

use crate::arguments::{Arguments, UnderTest};

pub fn suite(library: &TokenStream, arguments: &Arguments) -> TokenStream {
    let definition = definition(library, arguments);
    let families = arguments
        .families()
        .into_iter()
        .map(|family| family_module(family, arguments));
    let capabilities = test("capabilities", quote!(check_capabilities()));
    let requirements = (!arguments.require.is_empty()).then(|| test("requirements", quote!(check_requirements())));
    quote!(#definition #capabilities #requirements #(#families)*)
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
    let left_out = arguments
        .families()
        .into_iter()
        .filter(|family| arguments.leaves_out(family));
    let left_out = left_out.map(|family| family.name);
    let require = arguments.require.iter().map(joined);
    let has_line = arguments.has_span.unwrap().line();
    let suite = quote_spanned!(constructor.span()=> #library::Suite::#constructor::<#ty>);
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
    if arguments.leaves_out(family) {
        return ignored_test(family.name, "n/a: left out by `only`");
    }
    let selection = arguments.selection();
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

fn joined(path: &Path) -> String {
    path.segments
        .iter()
        .map(|segment| segment.ident.to_string())
        .collect::<Vec<_>>()
        .join("::")
}
