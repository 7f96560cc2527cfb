//! A store that an [`Adapter`] opens in the test's own process.

use std::sync::Arc;

use crate::embedding::StandIn;
use crate::harness::operation::{Operation, Reply};
use crate::harness::runner::{LocalFuture, Runner};
use crate::harness::target::{Connection, Target};
use crate::{Adapter, Capability, Result};

/// In a child process that was started for this target, it does not return.
pub(crate) fn target<A: Adapter>(has: &[Capability]) -> Target {
    super::child::with_children::<A>(Target {
        adapter: without_paths(std::any::type_name::<A>()),
        runner: Runner {
            block_on: |trial| A::block_on(trial),
            timeout: A::timeout(),
            error_kind: A::error_kind,
        },
        capabilities: has.to_vec(),
        layout: A::layout(),
        sharing: A::sharing().with_parts(A::owner_parts()),
        named_paths: A::read_paths(),
        stored_ids: Arc::default(),
        change_count: Arc::default(),
        edition: 1,
        opener: Arc::new(|sandbox| {
            let sandbox = StandIn::only_if_named(sandbox, A::embedder_name());
            Box::pin(async move { Ok(Box::new(A::open(&sandbox).await?) as Box<dyn Connection>) })
        }),
        child_opener: None,
    })
}

impl<A: Adapter> Connection for A {
    fn perform<'a>(&'a mut self, operation: &'a Operation) -> LocalFuture<'a, Result<Reply>> {
        Box::pin(operation.perform_on(self))
    }

    fn close(self: Box<Self>) -> LocalFuture<'static, Result<()>> {
        Box::pin(Adapter::close(*self))
    }
}

/// `Notes<Plain>` for `memory::Notes<memory::Plain>`, because a test cannot name its own crate.
fn without_paths(name: &str) -> String {
    name.split_inclusive(['<', '>', ' '])
        .filter_map(|path| path.rsplit("::").next())
        .collect()
}
