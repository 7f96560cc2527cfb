//! The process of a server that we start.

use std::collections::BTreeSet;
use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::mapping::{MappingFile, Text, Values};
use super::trouble::{Kind, Trouble};
use crate::harness::mutex::lock;
use crate::harness::process::{Limit, StoreProcess};
use crate::harness::trial::{Trial, is_interrupted};
use crate::http::Url;
use crate::targets::driver::group::{Group, Loan};
use crate::targets::driver::tail::Tail;
use crate::targets::driver::wait::wait_until;

/// How long a process has to exit by itself.
const GRACE: Duration = Duration::from_secs(2);
/// How long a server that holds somebody's data may go on with a call that has timed out.
const TIME_TO_FINISH: Duration = Duration::from_secs(10);
const BETWEEN_KNOCKS: Duration = Duration::from_millis(10);

/// The ports that our servers have been given. The system does not know of one until its server listens.
static TAKEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

pub(super) struct Port(pub u16);

impl Port {
    pub fn free() -> io::Result<Self> {
        loop {
            let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
            if lock(&TAKEN).insert(port) {
                return Ok(Self(port));
            }
        }
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        lock(&TAKEN).remove(&self.0);
    }
}

pub(super) struct Process {
    group: Group,
    loan: Arc<Loan>,
    tail: Tail,
    /// Whether its data is in a folder of ours, so that it may be killed at any moment.
    is_ours: bool,
    /// Standard input and output, until a client takes them. Some servers end when their input does.
    #[cfg_attr(not(feature = "mcp"), allow(dead_code, reason = "it is only kept open"))]
    pub input: Option<ChildStdin>,
    pub output: Option<ChildStdout>,
    _port: Port,
}

impl Process {
    pub fn spawn(file: &MappingFile, values: &Values, port: Port) -> Result<Self, Trouble> {
        let command = command(file, values)?;
        let program = command.get_program().display().to_string();
        let unusable = |error| {
            Trouble::new(
                Kind::Unusable,
                format!("the server `{program}` cannot be started: {error}"),
            )
        };
        let (group, (input, output, errors)) = Group::spawn(command).map_err(unusable)?;

        let mut process = Self {
            loan: Arc::new(group.lend()),
            group,
            tail: Tail::of(errors),
            is_ours: file.is_ours(),
            input: Some(input),
            output: Some(output),
            _port: port,
        };
        if file.server.url.is_some() {
            process.output.take().into_iter().for_each(|log| process.tail.add(log));
        }
        // A server may load its data as it starts, so the cap cannot wait until it answers.
        if let Some(bytes) = Trial::current().and_then(|trial| trial.memory_cap()) {
            process
                .loan
                .limit(Limit::FurtherMemory, Some(bytes))
                .map_err(unusable)?;
        }
        Ok(process)
    }

    pub fn handle(&self) -> Arc<dyn StoreProcess> {
        self.loan.clone()
    }

    pub fn wait_until_listening(&self, url: &Url, limit: Duration) -> Result<(), Trouble> {
        let addresses = url
            .socket_addrs(|| None)
            .map_err(|error| Trouble::new(Kind::Unusable, error))?;
        let is_open = |address: &SocketAddr| address.ip().is_loopback() && TcpStream::connect(address).is_ok();
        let started = Instant::now();
        while !addresses.iter().any(is_open) {
            if self.group.has_exited() {
                return Err(Trouble::new(Kind::Lost, "the server never listened"));
            } else if is_interrupted() {
                return Err(Trouble::new(Kind::Unusable, "the run was interrupted"));
            } else if started.elapsed() > limit {
                let cause = format!("the server did not listen on `{{port}}` within {limit:?}");
                return Err(Trouble::new(Kind::TimedOut, cause));
            }
            thread::sleep(BETWEEN_KNOCKS);
        }
        Ok(())
    }

    /// If the server gave no answer, this stops it and says what became of it.
    pub fn explain(&self, trouble: Trouble, is_starting: bool) -> Trouble {
        if self.group.is_killed_by_test() {
            return Trouble::new(Kind::Died, "the server was killed");
        }
        if !matches!(trouble.kind, Kind::Lost | Kind::TimedOut) {
            return trouble;
        }
        let has_exited = trouble.kind == Kind::Lost && wait_until(GRACE, || self.group.has_exited());
        if !self.is_ours && !is_starting && !wait_until(TIME_TO_FINISH, || self.group.has_exited()) {
            self.group.terminate();
            wait_until(GRACE, || self.group.has_exited());
        }
        let (kind, cause) = match self.group.kill() {
            Ok(status) if has_exited && is_starting => {
                // A server may decline to start on data that it does not trust. The other codes are those of
                // Rust's panics and of shells.
                let has_declined = matches!(status.code(), Some(1..=100 | 102..=125));
                let kind = if has_declined { Kind::Declined(None) } else { Kind::Died };
                (kind, format!("the server ended as it started ({status})"))
            }
            Ok(status) if has_exited => (Kind::Died, format!("the server ended without an answer ({status})")),
            _ => (trouble.kind, trouble.cause),
        };
        Trouble::new(kind, cause).saying(&self.tail.last_words(GRACE))
    }

    /// Lets the server save what it holds. One on standard streams has been told already, by the end of its input.
    pub fn stop(&self, was_told: bool, limit: Duration) -> Result<(), Trouble> {
        let has_exited = || self.group.has_exited();
        if !(was_told && wait_until(GRACE, has_exited)) {
            self.group.terminate();
        }
        let has_stopped = wait_until(limit, has_exited);
        // The command may be a launcher, whose child is still at work and has the same pipes.
        let last_words = self.tail.last_words(GRACE);
        let _ = self.group.kill();
        if has_stopped {
            return Ok(());
        }
        Err(Trouble::new(Kind::TimedOut, format!("the server did not stop within {limit:?}")).saying(&last_words))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.group.kill();
    }
}

/// Relative paths start at the mapping's folder.
fn command(file: &MappingFile, values: &Values) -> Result<Command, Trouble> {
    let fill = |text: &Text| text.fill(values);
    let here = Path::new(values["here"].as_str().unwrap_or_default());
    let words: Vec<String> = file.server.command.iter().map(fill).collect::<Result<_, _>>()?;
    let program = Path::new(&words[0]);
    let is_on_the_path = program.components().count() == 1;

    let mut command = Command::new(if is_on_the_path {
        program.into()
    } else {
        here.join(program)
    });
    command.args(&words[1..]);
    command.current_dir(here.join(file.server.cwd.as_ref().map(fill).transpose()?.unwrap_or_default()));
    for (name, value) in &file.server.env {
        command.env(name, fill(value)?);
    }
    Ok(command)
}
