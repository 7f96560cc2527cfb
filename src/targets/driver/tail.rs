//! The end of what a process has logged.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::wait::wait_until;
use crate::harness::mutex::lock;

pub(super) const KEPT_BYTES: usize = 4096;

pub(crate) struct Tail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    readers: Vec<JoinHandle<()>>,
}

impl Tail {
    pub fn of(stream: impl Read + Send + 'static) -> Self {
        let mut tail = Self {
            bytes: Arc::default(),
            readers: Vec::new(),
        };
        tail.add(stream);
        tail
    }

    pub fn add(&mut self, mut stream: impl Read + Send + 'static) {
        let bytes = self.bytes.clone();
        self.readers.push(thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                let mut bytes = lock(&bytes);
                bytes.extend(&buffer[..count]);
                let excess = bytes.len().saturating_sub(KEPT_BYTES);
                bytes.drain(..excess);
            }
        }));
    }

    /// Waits up to `limit` for the streams to end.
    pub fn last_words(&self, limit: Duration) -> String {
        wait_until(limit, || self.readers.iter().all(JoinHandle::is_finished));
        let bytes: Vec<u8> = lock(&self.bytes).iter().copied().collect();
        let text = String::from_utf8_lossy(&bytes);
        // A word that was cut may be the end of a password.
        let is_cut = bytes.len() >= KEPT_BYTES;
        text.trim_start_matches(|c: char| is_cut && !c.is_whitespace())
            .trim()
            .into()
    }
}
