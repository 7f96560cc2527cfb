//! Tells how much of a run's time the store takes, if `MNEMOTEST_TIMINGS` names a file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::folder::naming;

/// For each operation of one trial, how often it was called and how long that took in all.
#[derive(Default)]
pub(super) struct Timings(BTreeMap<&'static str, (usize, Duration)>);

impl Timings {
    pub fn count(&mut self, call: &'static str) {
        self.0.entry(call).or_default().0 += 1;
    }

    pub fn add(&mut self, call: &'static str, time: Duration) {
        self.0.entry(call).or_default().1 += time;
    }

    /// Appends a line for each operation. They go in one write, because other trials use the file too.
    pub fn save(&self) -> io::Result<()> {
        let Some(path) = std::env::var_os("MNEMOTEST_TIMINGS").filter(|path| !path.is_empty()) else {
            return Ok(());
        };
        let mut lines = String::new();
        for (call, (count, time)) in &self.0 {
            lines += &format!("{call}\t{count}\t{:.6}\n", time.as_secs_f64());
        }
        let file = File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(lines.as_bytes()))
            .map_err(naming(Path::new(&path)))
    }
}
