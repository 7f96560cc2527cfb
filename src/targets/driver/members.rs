//! Finds every process of a driver in `/proc`, to kill it or to limit its files and its memory.
//!
//! A process is the driver's if it is in its group, has inherited its mark, or descends from one that
//! is. The leader must not have been reaped, because its id names the group.

use std::time::Duration;
use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, Resource, Rlimit, Signal};

use super::wait::wait_until;
use crate::harness::process::Limit;

/// A process may fork while the others are dealt with, so they are listed again.
const MOST_ROUNDS: usize = 5;
/// A killed process still finishes a system call that cannot be interrupted, such as a flush.
const TIME_TO_DIE: Duration = Duration::from_secs(10);

/// What `/proc/ID/stat` says.
struct Member {
    id: Pid,
    parent: i32,
    group: i32,
    /// Tells it from a later process with the same id.
    started: u64,
    has_ended: bool,
}

/// Returns once none of them runs.
pub(super) fn kill(leader: Pid, mark: &str) {
    // The group stands still during the search, and no server sees its client die and flushes.
    let _ = process::kill_process_group(leader, Signal::STOP);
    for _ in 0..MOST_ROUNDS {
        let members = list(leader, mark);
        for signal in [Signal::STOP, Signal::KILL] {
            members.iter().for_each(|member| member.signal(signal));
        }
        wait_until(TIME_TO_DIE, || !members.iter().any(Member::is_running));
        if members.iter().all(|member| member.id == leader) {
            break;
        }
    }
}

/// Sets the soft limit, or puts back the one that the harness has itself.
pub(super) fn limit(leader: Pid, mark: &str, limit: Limit, bytes: Option<u64>) -> io::Result<()> {
    let mut done = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut members = list(leader, mark);
        members.retain(|member| !done.contains(&member.id));
        if members.is_empty() {
            break;
        }
        for member in members {
            match member.limit(limit, bytes) {
                Err(error) if member.is_running() => return Err(error),
                _ => done.push(member.id),
            }
        }
    }
    if done.is_empty() {
        Err(io::Error::other("/proc does not list the store's process"))
    } else {
        Ok(())
    }
}

fn list(leader: Pid, mark: &str) -> Vec<Member> {
    // The `/proc` of another namespace would give the ids of strangers.
    let is_our_child = |leader: &Member| leader.parent == process::getpid().as_raw_pid();
    let Some(Member { started, .. }) = Member::read(leader).filter(is_our_child) else {
        return Vec::new();
    };

    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    let younger = ids
        .filter_map(Member::read)
        .filter(|other| other.started >= started && !other.has_ended);
    let (mut members, mut others): (Vec<_>, Vec<_>) =
        younger.partition(|other| other.id == leader || other.group == leader.as_raw_pid() || other.has_mark(mark));

    let mut visited = 0;
    while let Some(parent) = members.get(visited).map(|member| member.id.as_raw_pid()) {
        members.extend(others.extract_if(.., |other| other.parent == parent));
        visited += 1;
    }
    members
}

impl Member {
    fn read(id: Pid) -> Option<Self> {
        let stat = fs::read(format!("/proc/{}/stat", id.as_raw_pid())).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The program's name comes first, in brackets, and may hold any character.
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.splitn(21, ' ').collect();
        let [state, parent, group, .., threads, _, started, _] = fields[..] else {
            return None;
        };
        Some(Self {
            id,
            parent: parent.parse().ok()?,
            group: group.parse().ok()?,
            started: started.parse().ok()?,
            // The state is the first thread's, which the others may outlast.
            has_ended: matches!(state, "Z" | "X") && matches!(threads, "0" | "1"),
        })
    }

    fn has_mark(&self, mark: &str) -> bool {
        let variables = fs::read(format!("/proc/{}/environ", self.id.as_raw_pid())).unwrap_or_default();
        String::from_utf8_lossy(&variables).contains(mark)
    }

    fn is_running(&self) -> bool {
        Self::read(self.id).is_some_and(|now| now.started == self.started && !now.has_ended)
    }

    fn signal(&self, signal: Signal) {
        // A descriptor stays with its process, whatever becomes of the id after the check.
        let descriptor = process::pidfd_open(self.id, PidfdFlags::empty());
        if self.is_running() {
            let sent = descriptor.and_then(|descriptor| process::pidfd_send_signal(descriptor, signal));
            // Old kernels and some containers have no such descriptors.
            if sent.is_err_and(|error| error != Errno::SRCH) {
                let _ = process::kill_process(self.id, signal);
            }
        }
    }

    fn limit(&self, limit: Limit, bytes: Option<u64>) -> io::Result<()> {
        let (resource, name, used) = match limit {
            Limit::FileSize => (Resource::Fsize, "Max file size", 0),
            Limit::FurtherMemory => (
                Resource::Data,
                "Max data size",
                self.number("status", "VmData:", 0)?.unwrap_or(0) << 10,
            ),
        };
        let bytes = bytes.map(|bytes| used + bytes).or(process::getrlimit(resource).current);
        let maximum = self.number("limits", name, 1)?;
        let current = [bytes, maximum].into_iter().flatten().min();
        if self.is_running() {
            // A program may die at the limit, and should leave no core file.
            process::prlimit(
                Some(self.id),
                Resource::Core,
                Rlimit {
                    current: Some(0),
                    maximum: Some(0),
                },
            )?;
            process::prlimit(Some(self.id), resource, Rlimit { current, maximum })?;
        }
        Ok(())
    }

    /// A number in the row with this name, of one of the process's files.
    fn number(&self, file: &str, name: &str, column: usize) -> io::Result<Option<u64>> {
        let rows = fs::read_to_string(format!("/proc/{}/{file}", self.id.as_raw_pid()))?;
        let row = rows.lines().find_map(|line| line.strip_prefix(name));
        Ok(row.and_then(|row| row.split_whitespace().nth(column)?.parse().ok()))
    }
}
