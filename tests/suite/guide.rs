//! The manual's links work on GitHub and in rustdoc, and its examples are compiled.

use std::fs;
use std::path::Path;

const GUIDE: &str = include_str!("../../src/guide.rs");

fn read(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The name and the text of each page that the guide includes.
fn pages() -> Vec<(&'static str, String)> {
    let list = GUIDE.split_once("pages! {").expect("the guide lists its pages").1;
    let names = list
        .lines()
        .filter_map(|line| line.strip_suffix(".md\",")?.split('"').nth(1));
    let pages: Vec<_> = names.map(|name| (name, read(&format!("docs/{name}.md")))).collect();
    assert!(!pages.is_empty());
    pages
}

fn links<'a>(text: &'a str, opening: &'a str, closing: char) -> impl Iterator<Item = &'a str> {
    text.split(opening)
        .skip(1)
        .filter_map(move |rest| rest.split(closing).next())
}

fn has_section(text: &str, anchor: &str) -> bool {
    let headings = text
        .lines()
        .filter_map(|line| line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
    let mut anchors = headings.map(|heading| heading.to_lowercase().replace(' ', "-").replace(['`', '!', ','], ""));
    anchors.any(|found| found == anchor)
}

#[test]
fn a_link_between_pages_is_defined_for_both_readers() {
    for (name, text) in pages() {
        for label in links(&text, "][", ']') {
            let (page, anchor) = label.split_at(label.find('#').unwrap_or(label.len()));
            let target = read(&format!("docs/{page}.md"));
            assert!(
                anchor.is_empty() || has_section(&target, &anchor[1..]),
                "{name}: {label} names no section"
            );

            let on_github = format!("\n[{label}]: {page}.md{anchor}\n");
            assert!(text.contains(&on_github), "docs/{name}.md lacks the line {on_github}");

            let in_rustdoc = format!("\n[{label}]: crate::guide::{}{anchor}\n", page.replace('-', "_"));
            assert!(GUIDE.contains(&in_rustdoc), "src/guide.rs lacks the line {in_rustdoc}");
        }
    }
}

#[test]
fn an_inline_link_stays_on_its_page() {
    for (name, text) in pages() {
        for target in links(&text, "](", ')').filter(|target| !target.starts_with("https://")) {
            let is_section = target
                .strip_prefix('#')
                .is_some_and(|anchor| has_section(&text, anchor));
            assert!(
                is_section,
                "{name}: {target} is not a section of the page. Link to another as [text][page#section]"
            );
        }
    }
}

#[test]
fn no_example_is_ignored() {
    for (name, text) in pages().into_iter().chain([("README", read("README.md"))]) {
        assert!(
            !text
                .lines()
                .any(|line| line.starts_with("```") && line.contains("ignore")),
            "{name}"
        );
    }
}
