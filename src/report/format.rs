//! The files that the command writes. They are streamed, because each may be larger than the results.

use std::io::{self, BufWriter, Write};

use super::{Report, html, markdown, sarif, w3c};

/// One way to render a report.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each is named for the method of `Report` that it streams")]
pub enum Format {
    Html,
    Markdown,
    Sarif,
    W3c,
    Badge,
}

impl Format {
    /// Renders `report` into `file`, which needs no buffer.
    pub fn write(self, report: &Report, file: impl Write) -> io::Result<()> {
        let mut file = BufWriter::new(file);
        match self {
            Self::Html => write!(file, "{}", html::Page(report.results())),
            Self::Markdown => write!(file, "{}", markdown::Page(report.results())),
            Self::Sarif => write!(
                file,
                "{}",
                sarif::Log {
                    results: &report.results,
                    files: &report.files
                }
            ),
            Self::W3c => write!(file, "{}", w3c::Checks(report.results())),
            Self::Badge => write!(file, "{}", report.badge()),
        }?;
        file.flush()
    }
}
