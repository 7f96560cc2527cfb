//! `mnemotest trace`.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Read, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use mnemotest::policy::Policies;
use mnemotest::trace::{Audit, Conclusion, Descendant, Origin};

const MAX_POLICY_BYTES: u64 = 16 << 20;

/// Audits event traces for records that were used when they should not have been.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 clean, 1 a violation, 2 an unreadable line or file, or no retrieval to audit.")]
pub struct Arguments {
    /// Traces with one JSON event per line; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also check accepted writes against the field policies in this JSON file
    #[arg(long, value_name = "FILE")]
    policies: Option<PathBuf>,
    /// Read the files as one history, oldest first, instead of auditing each by itself
    #[arg(long)]
    join: bool,
    /// List all that derives from this source reference or source class
    #[arg(long, value_name = "SOURCE")]
    from_source: Vec<String>,
    /// List all that derives from this record
    #[arg(long, value_name = "ID")]
    from_record: Vec<String>,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let policies = match arguments.policies.as_deref().map(read_policies).transpose() {
        Ok(policies) => policies,
        Err(message) => {
            eprintln!("error: {message}");
            return ExitCode::from(2);
        }
    };
    let sources = arguments
        .from_source
        .iter()
        .map(|source| (Origin::Source(source), format!("source {source}")));
    let records = arguments
        .from_record
        .iter()
        .map(|id| (Origin::Record(id), format!("record {id}")));
    let origins: Vec<_> = sources.chain(records).collect();
    let mut unmet = vec![true; origins.len()];
    let mut output = Output {
        stdout: BufWriter::new(io::stdout().lock()),
        status: Ok(()),
    };
    let mut worst = Conclusion::Clean;
    for files in arguments
        .files
        .chunks(if arguments.join { arguments.files.len() } else { 1 })
    {
        let mut audit = policies
            .clone()
            .map_or_else(Audit::new, |policies| Audit::new().with_policies(policies));
        let mut failed_files = 0;
        for path in files {
            let name = name_of(path);
            if let Err(error) = open(path).and_then(|file| audit.read(&name, file, |finding| output.line(finding))) {
                output.flush();
                eprintln!("error: {name} cannot be read: {error}");
                failed_files += 1;
            }
        }
        for ((origin, title), unmet) in origins.iter().zip(&mut unmet) {
            let lineage = audit.lineage(*origin);
            *unmet &= lineage.is_empty();
            output.lineage(title, &lineage);
        }
        let mut summary = audit.finish(|finding| output.line(finding));
        // The audit knows nothing of a file that did not open.
        summary.unreadable = summary.unreadable.max(failed_files);
        worst = worst.max(summary.conclusion());
        output.line(format_args!(
            "{}: {summary}",
            files.iter().map(|path| name_of(path)).collect::<Vec<_>>().join(" + ")
        ));
    }
    output.flush();
    for ((_, title), _) in origins.iter().zip(unmet).filter(|(_, unmet)| *unmet) {
        eprintln!("error: no trace names the {title}");
        worst = worst.max(Conclusion::Inconclusive);
    }
    // A reader that has seen enough, such as `head`, changes nothing about the result.
    if let Some(error) = output
        .status
        .err()
        .filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
    {
        eprintln!("error: the report cannot be written: {error}");
        worst = worst.max(Conclusion::Inconclusive);
    }
    ExitCode::from(match worst {
        Conclusion::Clean => 0,
        Conclusion::Violated => 1,
        _ => 2,
    })
}

fn read_policies(path: &Path) -> Result<Policies, String> {
    let unusable = |cause: &dyn Display| format!("the policies in {} cannot be used: {cause}", path.display());
    let mut json = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_POLICY_BYTES + 1).read_to_end(&mut json))
        .map_err(|error| unusable(&error))?;
    if json.len() as u64 > MAX_POLICY_BYTES {
        return Err(unusable(&format_args!(
            "the file is larger than {MAX_POLICY_BYTES} bytes"
        )));
    }
    Policies::from_json(json).map_err(|error| unusable(&error))
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path)?)
    })
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// Keeps the first error instead of stopping, so that the exit status is that of the whole audit.
struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    status: io::Result<()>,
}

impl Output {
    fn line(&mut self, line: impl Display) {
        if self.status.is_ok() {
            self.status = writeln!(self.stdout, "{line}");
        }
    }

    fn lineage(&mut self, title: &str, lineage: &[Descendant]) {
        if !lineage.is_empty() {
            self.line(format_args!("From {title}:"));
        }
        for Descendant {
            tenant,
            record,
            kind,
            state,
            depth,
            ..
        } in lineage
        {
            self.line(format_args!(
                "  {kind} {record} (tenant {tenant}, {state}, depth {depth})"
            ));
        }
    }

    fn flush(&mut self) {
        if self.status.is_ok() {
            self.status = self.stdout.flush();
        }
    }
}
