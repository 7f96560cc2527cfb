//! A driver's process and all that it has started. They can be ended while a call waits for them.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

#[cfg(unix)]
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

#[cfg(target_os = "linux")]
use super::{members, sweeper::Sweeper};
use crate::harness::mutex::lock;
use crate::harness::process::{Limit, StoreProcess};

pub(crate) type Pipes = (ChildStdin, ChildStdout, ChildStderr);

#[derive(Clone)]
pub(crate) struct Group(Arc<Mutex<State>>);

struct State {
    leader: Child,
    /// From then on the leader's id may be another process's, so nothing is signalled.
    is_reaped: bool,
    /// A test asked for the end, so it is no failure of the driver.
    is_killed_by_test: bool,
    is_limited: bool,
    loans: u64,
    #[cfg(target_os = "linux")]
    sweeper: Sweeper,
}

/// The group, for as long as it is not lent again. A late kill thus cannot hit another store.
pub(crate) struct Loan {
    group: Group,
    number: u64,
}

impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(target_os = "linux")]
        let sweeper = Sweeper::watch(&mut command);
        let mut leader = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = (leader.stdin.take(), leader.stdout.take(), leader.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three are piped")
        };

        let state = State {
            leader,
            is_reaped: false,
            is_killed_by_test: false,
            is_limited: false,
            loans: 0,
            #[cfg(target_os = "linux")]
            sweeper,
        };
        Ok((Self(Arc::new(Mutex::new(state))), (stdin, stdout, stderr)))
    }

    pub fn has_exited(&self) -> bool {
        lock(&self.0).has_exited()
    }

    pub fn is_killed_by_test(&self) -> bool {
        lock(&self.0).is_killed_by_test
    }

    /// Whether it runs, and has no limit.
    pub fn is_usable(&self) -> bool {
        let mut state = lock(&self.0);
        !state.is_limited && !state.has_exited()
    }

    /// Ends the earlier loan.
    pub fn lend(&self) -> Loan {
        let mut state = lock(&self.0);
        state.loans += 1;
        Loan {
            group: self.clone(),
            number: state.loans,
        }
    }

    /// Asks the processes to end. Outside Unix there is no way to ask, so they are killed.
    #[cfg(feature = "http")]
    pub fn terminate(&self) {
        let mut state = lock(&self.0);
        if !state.has_exited() {
            #[cfg(unix)]
            let _ = kill_process_group(Pid::from_child(&state.leader), Signal::TERM);
            #[cfg(not(unix))]
            let _ = state.kill();
        }
    }

    pub fn kill(&self) -> io::Result<ExitStatus> {
        lock(&self.0).kill()
    }
}

impl StoreProcess for Loan {
    fn kill(&self) {
        let mut state = lock(&self.group.0);
        if state.loans == self.number {
            state.is_killed_by_test = true;
            let _ = state.kill();
        }
    }

    fn limit(&self, limit: Limit, bytes: Option<u64>) -> io::Result<()> {
        let mut state = lock(&self.group.0);
        if state.loans != self.number || state.has_exited() {
            return bytes.map_or(Ok(()), |_| Err(io::Error::other("the store's process has ended")));
        }
        state.limit(limit, bytes)
    }
}

impl State {
    /// This leaves the leader unreaped, so that its id cannot be reused before `kill` signals its group.
    #[cfg(unix)]
    fn has_exited(&mut self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.is_reaped || !matches!(waitid(WaitId::Pid(Pid::from_child(&self.leader)), options), Ok(None))
    }

    #[cfg(not(unix))]
    fn has_exited(&mut self) -> bool {
        !matches!(self.leader.try_wait(), Ok(None))
    }

    fn kill(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.is_reaped, true) {
            #[cfg(target_os = "linux")]
            members::kill(Pid::from_child(&self.leader), self.sweeper.mark());
            #[cfg(unix)]
            let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
            let _ = self.leader.kill();
        }
        self.leader.wait()
    }

    #[cfg(target_os = "linux")]
    fn limit(&mut self, limit: Limit, bytes: Option<u64>) -> io::Result<()> {
        // After an error, some of the processes may have the limit.
        self.is_limited = true;
        members::limit(Pid::from_child(&self.leader), self.sweeper.mark(), limit, bytes)?;
        self.is_limited = bytes.is_some();
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    fn limit(&mut self, _limit: Limit, _bytes: Option<u64>) -> io::Result<()> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "only Linux can limit another process",
        ))
    }
}
