//! MCP over the standard streams of a process. rmcp's own transport would own the process, which the harness
//! must be able to kill and to limit.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::{future, thread};

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{Mutex, mpsc as channel};

use crate::targets::driver::lenient;

/// Clones share the streams, so that a second handshake can follow a failed one.
#[derive(Clone)]
pub(super) struct Streams {
    /// `None` closes the server's input.
    lines: mpsc::Sender<Option<String>>,
    messages: Arc<Mutex<channel::Receiver<ServerJsonRpcMessage>>>,
    has_overflowed: Arc<AtomicBool>,
}

impl Streams {
    pub fn new(mut input: ChildStdin, output: ChildStdout, longest_line: u64) -> Self {
        let (lines, unsent) = mpsc::channel::<Option<String>>();
        thread::spawn(move || {
            let mut lines = unsent.iter().map_while(|line| line);
            lines.try_for_each(|line| input.write_all(line.as_bytes()))
        });

        let (sender, messages) = channel::channel(1);
        let has_overflowed = Arc::new(AtomicBool::new(false));
        let overflow = has_overflowed.clone();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            let mut line = Vec::new();
            while let Ok(1..) = output
                .by_ref()
                .take(longest_line.saturating_add(1))
                .read_until(b'\n', &mut line)
            {
                if line.len() as u64 > longest_line {
                    return overflow.store(true, Ordering::Relaxed);
                }
                // Many servers log to standard output, though the protocol forbids it.
                let message = serde_json::from_str(&lenient::strict(&String::from_utf8_lossy(&line)));
                if message.is_ok_and(|message| sender.blocking_send(message).is_err()) {
                    return;
                }
                line.clear();
            }
        });
        Self {
            lines,
            messages: Arc::new(Mutex::new(messages)),
            has_overflowed,
        }
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed.load(Ordering::Relaxed)
    }

    pub fn hang_up(&self) {
        let _ = self.lines.send(None);
    }
}

impl Transport<RoleClient> for Streams {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let line = serde_json::to_string(&message).map_err(io::Error::from);
        let send = |line: String| self.lines.send(Some(line + "\n"));
        future::ready(line.and_then(|line| send(line).map_err(|_| io::ErrorKind::BrokenPipe.into())))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.messages.lock().await.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
