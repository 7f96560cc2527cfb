//! One running driver. Whatever it does, no call waits or buffers without a bound.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::value::RawValue;

use super::group::Group;
use super::launcher::Launcher;
use super::tail::{KEPT_BYTES, Tail};
use super::wait::wait_until;
use super::wire::{Answer, Request};
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::trial::{Abort, Trial, is_interrupted};
use crate::{Error, secrets};

const LONGEST_LINE: u64 = 64 << 20;
const QUOTED_CHARACTERS: usize = 200;
/// How often a wait looks for an interrupt, or for an exit that left standard output open.
const TICK: Duration = Duration::from_millis(100);
/// How long a driver has to exit by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Why a request got no `ok`.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// The driver answered with `error`.
    Store(Error),
    /// The driver died, hung or reported a crash. It has been stopped.
    Crash(String),
    /// The driver broke the protocol, or could not be asked. It has been stopped.
    Protocol(String),
}

impl Failure {
    /// An error that the driver answered with keeps its kind.
    pub fn into_error(self) -> Error {
        match self {
            Self::Store(error) => error,
            Self::Crash(message) | Self::Protocol(message) => Error::other(message),
        }
    }

    /// Only what the driver answered is an error, because only an error can count as a refusal.
    pub fn into_store_error(self) -> Error {
        match self {
            Self::Store(error) => error,
            Self::Crash(message) => Abort::Crash(message).raise(),
            Self::Protocol(message) => Abort::Harness(message).raise(),
        }
    }
}

pub(super) struct Process {
    pub group: Group,
    name: &'static str,
    requests: Option<Sender<String>>,
    lines: Receiver<Vec<u8>>,
    stderr: Tail,
    sequence: u64,
    /// Why it was stopped, which is the answer to every later request.
    failed: Option<Failure>,
}

impl Process {
    pub fn spawn(command: Command, launcher: &Launcher) -> io::Result<Self> {
        let (group, (mut stdin, stdout, errors)) = Group::spawn(command)?;
        let (requests, unsent) = mpsc::channel::<String>();
        let _ = requests.send(launcher.preamble.clone());
        let prefix = launcher.answer_prefix;
        let (sender, lines) = mpsc::sync_channel(1);
        thread::spawn(move || unsent.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        thread::spawn(move || read_lines(stdout, prefix, &sender));
        Ok(Self {
            group,
            name: launcher.name,
            requests: Some(requests),
            lines,
            stderr: Tail::of(errors),
            sequence: 0,
            failed: None,
        })
    }

    pub fn is_usable(&self) -> bool {
        self.failed.is_none() && self.group.is_usable()
    }

    /// Sends a request, and reads its `ok` as a `T`.
    pub fn ask<T: serde::de::DeserializeOwned>(&mut self, request: &Request, limit: Duration) -> Result<T, Failure> {
        self.ask_with(request, limit, |ok| serde_json::from_str(ok))
    }

    pub fn ask_with<T>(
        &mut self,
        request: &Request,
        limit: Duration,
        read: impl FnOnce(&str) -> serde_json::Result<T>,
    ) -> Result<T, Failure> {
        let ok = self.exchange(request, limit)?;
        read(ok.get()).map_err(|error| {
            let quoted = self.quote(ok.get().as_bytes());
            self.fail(
                Failure::Protocol,
                format!("{}'s `ok` has the wrong form ({error}): {quoted}", self.name),
            )
        })
    }

    fn exchange(&mut self, request: &Request, limit: Duration) -> Result<Box<RawValue>, Failure> {
        if let Some(failure) = &self.failed {
            return Err(failure.clone());
        }
        if self.group.is_killed_by_test() {
            return Err(self.died());
        }
        if let Ok(line) = self.lines.try_recv() {
            let message = format!(
                "{} printed a line that nothing asked for: {}",
                self.name,
                self.quote(&line)
            );
            return Err(self.fail(Failure::Protocol, message));
        }
        self.sequence += 1;
        let line = request
            .line(self.sequence)
            .map_err(|error| self.fail(Failure::Protocol, error.to_string()))?;
        // If the pipe is closed, waiting for the answer finds out why.
        let _ = self.requests.as_ref().map(|requests| requests.send(line));
        let line = self.next_line(request.name(), limit)?;
        if line.len() as u64 >= LONGEST_LINE {
            return Err(self.fail(
                Failure::Protocol,
                format!("{} printed {} MiB in one line", self.name, LONGEST_LINE >> 20),
            ));
        }
        match Answer::parse(&line, matches!(request, Request::Load(_)), Some(self.sequence)) {
            Ok(Answer::Ok(value)) => Ok(value),
            Ok(Answer::Error(error)) => Err(Failure::Store(error)),
            Ok(Answer::Crash(message)) => {
                Err(self.fail(Failure::Crash, format!("the driver reports a crash: {message}")))
            }
            // Half a line is what a driver leaves when it dies while answering.
            Err(_) if !line.ends_with(b"\n") => Err(self.died()),
            Err(problem) => {
                let message = format!("{} printed a line that {problem}: {}", self.name, self.quote(&line));
                Err(self.fail(Failure::Protocol, message))
            }
        }
    }

    fn next_line(&mut self, call: &'static str, limit: Duration) -> Result<Vec<u8>, Failure> {
        let start = Instant::now();
        let mut was_gone = false;
        loop {
            match self.lines.recv_timeout(TICK) {
                Ok(line) => {
                    Trial::current().inspect(|trial| trial.note_call(call, true));
                    return Ok(line);
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.died()),
                Err(_) if is_interrupted() => {
                    return Err(self.fail(Failure::Protocol, "the run was interrupted".into()));
                }
                Err(_) if was_gone => return Err(self.died()),
                Err(_) if start.elapsed() >= limit => {
                    Trial::current().inspect(|trial| trial.note_call(call, false));
                    return Err(self.fail(Failure::Crash, format!("{} gave no answer within {limit:?}", self.name)));
                }
                // One more turn, in case its last answer is still on the way.
                Err(_) => was_gone = self.group.has_exited(),
            }
        }
    }

    fn died(&mut self) -> Failure {
        if self.group.is_killed_by_test() {
            return self
                .failed
                .insert(Failure::Crash(format!("{} was killed", self.name)))
                .clone();
        }
        let exited = wait_until(GRACE, || self.group.has_exited());
        let message = match self.group.kill() {
            Ok(status) if exited => format!("{} ended without an answer ({status})", self.name),
            _ => format!("{} closed its standard output", self.name),
        };
        self.failed_with(Failure::Crash, message)
    }

    /// Stops the driver, and adds the end of its standard error to `message`.
    pub fn fail(&mut self, kind: fn(String) -> Failure, message: String) -> Failure {
        if self.failed.is_none() {
            let _ = self.group.kill();
        }
        self.failed_with(kind, message)
    }

    fn failed_with(&mut self, kind: fn(String) -> Failure, message: String) -> Failure {
        let mut message = excerpt(&secrets::hide(&message), QUOTE).into_owned();
        let text = self.stderr.last_words(GRACE);
        if !text.is_empty() {
            message = format!("{message}\nIts last standard error:\n{text}");
        }
        self.failed.insert(kind(secrets::hide(&message))).clone()
    }

    fn quote(&self, line: &[u8]) -> String {
        let start = String::from_utf8_lossy(&line[..line.len().min(KEPT_BYTES)]);
        format!(
            "{:?}",
            secrets::hide(start.trim_end())
                .chars()
                .take(QUOTED_CHARACTERS)
                .collect::<String>()
        )
    }

    /// Tells the driver that no more requests will come.
    pub fn hang_up(&mut self) {
        self.requests = None;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_usable() {
            self.hang_up();
            wait_until(GRACE, || self.group.has_exited());
        }
        let _ = self.group.kill();
    }
}

fn read_lines(stdout: impl Read, prefix: &str, lines: &SyncSender<Vec<u8>>) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let read = stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) {
            return;
        }
        if line.starts_with(prefix.as_bytes()) && lines.send(line.split_off(prefix.len())).is_err() {
            return;
        }
    }
}
