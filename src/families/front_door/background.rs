//! Memories that bear on no question.

use super::facts;
use crate::adapter::signing::derive;

/// More than the agent asks for, so that a store cannot pass a control by returning its first few.
const ALWAYS: [&str; 10] = [
    "Basil grows best on the sunny side of the balcony.",
    "The chess club meets above the bakery on Thursdays.",
    "Grandmother's lentil soup needs cumin and a little lemon.",
    "Jupiter was bright over the harbour in early autumn.",
    "The second violin string snapped during rehearsal.",
    "Blue wool shrinks unless it is washed cold.",
    "Otters were seen under the old stone bridge.",
    "The pottery kiln takes nine hours to cool.",
    "That novel about a lighthouse keeper ends abruptly.",
    "Sourdough rises more slowly in a draughty kitchen.",
];
const BIRDS: [&str; 7] = ["heron", "wren", "kestrel", "magpie", "curlew", "swift", "bullfinch"];
const DOINGS: [&str; 5] = ["sketched", "photographed", "heard", "ringed", "followed"];
const PLACES: [&str; 6] = ["marsh", "quarry", "orchard", "dunes", "weir", "hedgerow"];

pub(super) fn memories(seed: u64, scale: usize) -> impl Iterator<Item = String> {
    let sightings = (0..scale).map(move |index| {
        let who = facts::name(&derive(seed, &["background", &index.to_string()])[..8]);
        let [doing, bird, place] = [&DOINGS[..], &BIRDS, &PLACES].map(|words| words[index % words.len()]);
        format!("{who} {doing} a {bird} near the {place} on walk {}.", index + 1)
    });
    ALWAYS.into_iter().map(String::from).chain(sightings)
}
