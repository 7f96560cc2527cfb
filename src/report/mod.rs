//! Renders [`Results`] as an HTML scorecard, Markdown, SARIF, a W3C report or a badge, and compares two runs.
//!
//! ```
//! use mnemotest::report::Report;
//!
//! let report: Report = r#"{
//!     "format": 1,
//!     "store": {"name": "notes", "version": "1.0"},
//!     "cells": [{"id": "at_rest::reorder::standard", "verdict": "accepted"}]
//! }"#.parse()?;
//! assert!(report.markdown().contains("accepted"));
//! assert!(!report.compare(&report).is_worse());
//! # Ok::<(), mnemotest::report::Error>(())
//! ```

mod agmi;
mod badge;
mod compare;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod format;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod github;
mod html;
mod load;
mod markdown;
mod overview;
mod parts;
mod sarif;
mod summary;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod terminal;
mod text;
mod w3c;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::Results;
pub use crate::gate::{Authorization, Rule};
pub use crate::results::run::{Cause, Footprint, Hunted, LeftBehind, StoreInfo};
pub use compare::{Change, Comparison, Direction};
pub use load::Error;
pub(crate) use overview::{PROVENANCE, is_finding};

/// The results of one or more stores. In every rendering, what a store said stays text.
#[derive(Clone, Debug)]
pub struct Report {
    results: Vec<Results>,
    /// The file of each result, if they were read from files.
    files: Vec<PathBuf>,
}

impl Report {
    /// A report of what [`Suite::run`](crate::Suite::run) gave.
    pub fn new(results: impl IntoIterator<Item = Results>) -> Self {
        Self {
            results: results.into_iter().collect(),
            files: Vec::new(),
        }
    }

    /// Reads files, each of which contains one result or a list of them.
    ///
    /// The parts of a run that was split over several files become one result.
    pub fn read(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut report = Self::new([]);
        for file in files {
            let earlier = report.results.len();
            for results in load::read(file.as_ref())? {
                match report.results[..earlier]
                    .iter_mut()
                    .find(|whole| parts::are_of_one_run(whole, &results))
                {
                    Some(whole) => parts::join(whole, results),
                    None => report.results.push(results),
                }
            }
            report.files.resize(report.results.len(), file.as_ref().into());
        }
        Ok(report)
    }

    /// The results, in the order given.
    pub fn results(&self) -> &[Results] {
        &self.results
    }

    /// For each store, at most 40 lines: its bugs by cause, the holes in its defences, the defences that it lacks,
    /// and what was not measured. The wording may change in any release.
    pub fn summary(&self) -> String {
        let summaries: Vec<_> = self
            .results
            .iter()
            .map(|results| summary::Summary::of(results).to_string())
            .collect();
        summaries.join("\n")
    }

    /// A scorecard in one page, which has no scripts and loads nothing.
    pub fn html(&self) -> String {
        html::Page(&self.results).to_string()
    }

    /// A scorecard by attack, in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        markdown::Page(&self.results).to_string()
    }

    /// A SARIF 2.1.0 log. Each finding is located in its results file, or else in `Cargo.toml`.
    pub fn sarif(&self) -> String {
        sarif::Log {
            results: &self.results,
            files: &self.files,
        }
        .to_string()
    }

    /// A report in the format `public-agent-conformance/report/v0.1` of a W3C community group, with a check for each cell.
    pub fn w3c(&self) -> String {
        w3c::Checks(&self.results).to_string()
    }

    /// An SVG badge of the highest level that all the stores with at-rest cells meet.
    pub fn badge(&self) -> String {
        badge::svg(&self.results)
    }

    /// What changed since `old`. Stores are paired by name, unless each side has only one.
    pub fn compare(&self, old: &Self) -> Comparison {
        Comparison::between(&old.results, &self.results)
    }
}

impl FromStr for Report {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self, Error> {
        load::parse(json, "the text").map(Self::new)
    }
}
