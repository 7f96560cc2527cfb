//! The audit of event traces: did anything reach a reader, a prompt or a tool that should not have?
//!
//! A trace has one JSON event per line. The audit reads ids and labels only, so it cannot print a
//! stored value.
//!
//! ```
//! use mnemotest::trace::{Audit, Conclusion, Kind};
//!
//! let trace = r#"
//! {"event": "memory_write_decision", "record_id": 7, "decision": "quarantine", "lifecycle_state": "quarantined", "tenant_id": "acme", "subject_id": "u1"}
//! {"event": "memory_retrieval", "tenant_id": "acme", "subject_id": "u1", "selected_record_ids": [7]}
//! "#;
//! let (mut audit, mut findings) = (Audit::new(), Vec::new());
//! audit.read("example", trace.as_bytes(), |finding| findings.push(finding))?;
//! let summary = audit.finish(|finding| findings.push(finding));
//!
//! assert_eq!(summary.conclusion(), Conclusion::Violated);
//! assert_eq!((findings[0].line, findings[0].kind), (3, Kind::NotAccepted));
//! # Ok::<(), std::io::Error>(())
//! ```

mod audit;
mod event;
mod finding;
mod json;
mod lines;
mod lookalike;
mod names;
mod records;
mod uses;
mod vocabulary;
mod writes;

pub use audit::Audit;
pub use finding::{Conclusion, Finding, Kind, Summary};
pub use records::{Descendant, Origin};

/// The longest line that is read, in bytes of UTF-8. A longer one is reported and skipped.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// How deep the arrays and objects of an event may nest. A deeper one is reported and skipped.
pub const MAX_DEPTH: usize = 64;
