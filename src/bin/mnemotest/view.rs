//! Whether results are shown as a summary, cell by cell, or both.

use mnemotest::__command::terminal::CellTable;
use mnemotest::Results;
use mnemotest::report::Report;

#[derive(Clone, Copy, clap::Args)]
pub struct View {
    /// Shows every cell, as edition 1 does unasked
    #[arg(long)]
    cells: bool,
    /// Shows the summary, as later editions do unasked
    #[arg(long)]
    summary: bool,
    #[arg(skip)]
    with_evidence: bool,
}

impl View {
    /// A hunt has few cells, and each is a finding to read.
    pub const OF_A_HUNT: Self = Self {
        cells: true,
        summary: false,
        with_evidence: true,
    };

    pub fn with_evidence(self, with_evidence: bool) -> Self {
        Self {
            cells: self.cells || with_evidence,
            with_evidence,
            ..self
        }
    }

    pub fn is_asked_for(self) -> bool {
        self.cells || self.summary
    }

    pub fn render(self, results: &Results) -> String {
        // Programs may parse what edition 1 printed when it was released.
        let prefers_cells = results.edition == 1 || !results.hunts.is_empty();
        let has_cells = self.cells || !self.summary && prefers_cells;
        let has_summary = self.summary || !self.cells && !prefers_cells;
        let with_evidence = self.with_evidence;
        let cells = has_cells.then(|| CellTable { results, with_evidence }.to_string());
        let summary = has_summary.then(|| Report::new([results.clone()]).summary());
        cells.into_iter().chain(summary).collect::<Vec<_>>().join("\n")
    }
}
