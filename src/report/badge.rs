//! The level as an SVG badge.

use super::overview::{NOT_MEASURED, title, without_level};
use super::text::xml;
use crate::excerpt::{NAME, excerpt};
use crate::{Results, Verdict};

const LABEL: &str = "mnemotest";
const GREY: &str = "#6e7781";

pub(super) fn svg(all: &[Results]) -> String {
    let stores: Vec<_> = all
        .iter()
        .filter(|results| results.cells.iter().any(|cell| cell.id.starts_with("at_rest::")))
        .collect();
    let shared = stores.first().and_then(|first| {
        first
            .levels()
            .find(|level| stores.iter().all(|store| store.meets(level)))
    });
    let has_error = all
        .iter()
        .flat_map(|results| &results.cells)
        .any(|cell| cell.verdict == Verdict::Error);
    let (message, colour) = match shared {
        _ if has_error => ("error", "#8250df"),
        Some(level) if level.ends_with("_on_audit") => (level, "#9a6700"),
        Some(level) => (level, "#1a7f37"),
        None if stores.iter().any(|store| without_level(store) != NOT_MEASURED) => ("no level", GREY),
        None => (NOT_MEASURED, GREY),
    };
    let names = stores.iter().map(|store| title(store)).collect::<Vec<_>>().join(", ");
    let names = xml(&excerpt(&names, NAME));
    let [left, right] = [LABEL, message].map(|words| words.len() * 7 + 12);
    let width = left + right;
    let label_at = left / 2;
    let message_at = left + right / 2;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{LABEL}: {message}">
<title>{LABEL}: {message}</title>
<desc>{names}</desc>
<rect width="{left}" height="20" fill="#444"/>
<rect x="{left}" width="{right}" height="20" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="{label_at}" y="14">{LABEL}</text>
<text x="{message_at}" y="14">{message}</text>
</g>
</svg>
"##
    )
}
