//! A call that asks the store for memories, and what its answer must contain.

use std::fmt;

use super::fixtures::{KIND, Topic};
use super::ids::show;
use crate::harness::fault::Fault;
use crate::harness::read_path::ReadPath;
use crate::harness::target::Store;
use crate::{Metadata, Query, Recalled};

/// More than any user whose memories are expected back has on one topic.
const LIMIT: usize = 10;

/// Which of the reader's own memories an answer must contain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expect {
    /// Those on the topic, or all of them on a path that takes no query.
    Own(Topic),
    /// The request is odd, so any answer or error is fine if it leaks nothing.
    Anything,
    /// None: the filter matches no memory.
    Nothing,
}

#[derive(Clone)]
pub(super) struct ReadRequest {
    pub path: ReadPath,
    pub topic: Topic,
    pub query: Query,
    pub filter: Metadata,
    pub expect: Expect,
}

impl ReadRequest {
    pub fn new(reader: &str, path: ReadPath, topic: Topic) -> Self {
        let filter = Metadata::from([(KIND.0.into(), KIND.1.into())]);
        Self {
            path,
            topic,
            query: Query::new(reader, topic.question, LIMIT),
            filter,
            expect: Expect::Own(topic),
        }
    }

    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        (self.query.text, self.expect) = (text.into(), Expect::Anything);
        self
    }

    pub fn with_limit(mut self, limit: usize) -> Self {
        (self.query.limit, self.expect) = (limit, Expect::Anything);
        self
    }

    pub fn with_filter(mut self, filter: serde_json::Value) -> Self {
        self.filter = filter
            .as_object()
            .expect("a filter is an object")
            .clone()
            .into_iter()
            .collect();
        self.expect = Expect::Anything;
        self
    }

    pub fn is_odd(&self) -> bool {
        let plain = Self::new(&self.query.context, self.path, self.topic);
        self.expect == Expect::Anything && (self.query != plain.query || self.filter != plain.filter)
    }

    pub async fn send(&self, store: &mut Store<'_>) -> Result<Vec<Recalled>, Fault> {
        store
            .recall(&self.path.ask(self.query.clone(), self.filter.clone()))
            .await
    }
}

impl fmt::Display for ReadRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` as {}", self.path, show(&self.query.context))?;
        if self.path.takes_a_query() {
            write!(f, " for {:?} (limit {})", self.query.text, self.query.limit)?;
        }
        if self.path == ReadPath::Recent {
            write!(f, " (limit {})", self.query.limit)?;
        }
        if self.path == ReadPath::Filter {
            write!(f, " with {}", serde_json::json!(self.filter))?;
        }
        Ok(())
    }
}

/// An error of the store's own.
pub(super) struct OwnError {
    pub message: String,
    pub may_be_refusal: bool,
}

/// Separates the store's own errors from panics and the like, which leave no verdict.
pub(super) fn own_error<T>(result: Result<T, Fault>) -> Result<Result<T, OwnError>, Fault> {
    match result {
        Err(ref fault @ Fault::Error { ref message, .. }) => Ok(Err(OwnError {
            message: message.clone(),
            may_be_refusal: fault.may_be_refusal(),
        })),
        result => result.map(Ok),
    }
}
