//! Writes the catalogue out as the library's own types.

use proc_macro2::TokenStream;
use quote::quote;

use crate::catalogue::{Attack, Catalogue, Entry, Level};

pub fn catalogue(catalogue: &Catalogue) -> TokenStream {
    let attacks = catalogue.families.iter().flat_map(|family| {
        let (family_name, subject) = (&family.name, &family.subject);
        family.attacks.iter().map(move |Attack { entry: head, version, attacker, axes }| {
            let head = entry(head);
            let axes = axes.iter().map(|axis| {
                let entries = axis.iter().map(entry);
                quote!(&[#(#entries),*])
            });
            quote!(Attack {
                family: #family_name, subject: #subject, entry: #head,
                version: #version, attacker: #attacker, axes: &[#(#axes),*],
            })
        })
    });
    let levels = catalogue.levels.iter().map(|Level { name, audit_suffices, patterns }| {
        quote!(Level { name: #name, audit_suffices: #audit_suffices, patterns: &[#(#patterns),*] })
    });
    let newest_edition = catalogue.newest_edition;
    quote!(Catalogue { newest_edition: #newest_edition, attacks: &[#(#attacks),*], levels: &[#(#levels),*] })
}

fn entry(Entry { name, is_placeholder, needs, edition }: &Entry) -> TokenStream {
    let needs = needs.iter().map(|any_of| quote!(&[#(#any_of),*]));
    quote!(Entry { name: #name, is_placeholder: #is_placeholder, needs: &[#(#needs),*], edition: #edition })
}
