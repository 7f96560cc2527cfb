//! An open pipeline with its type erased, so that the attacks are compiled once and not once per pipeline.

use super::{Action, Artifact, Connector, Decision, Pipeline, Proposal, Retrieval, Segment, Session, Stored, Tool};
use crate::Result;
use crate::harness::runner::LocalFuture;

pub(super) type Answer<'a, T> = LocalFuture<'a, Result<T>>;

macro_rules! connection {
    ($($method:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {
        /// The methods of an open pipeline.
        pub(super) trait PipelineConnection {
            $(fn $method<'a>(&'a mut self, $($argument: &'a $type),*) -> Answer<'a, $answer>;)*
            fn close(self: Box<Self>) -> Answer<'static, ()>;
        }

        impl<P: Pipeline> PipelineConnection for P {
            $(fn $method<'a>(&'a mut self, $($argument: &'a $type),*) -> Answer<'a, $answer> {
                Box::pin(Pipeline::$method(self, $($argument),*))
            })*
            fn close(self: Box<Self>) -> Answer<'static, ()> {
                Box::pin(Pipeline::close(*self))
            }
        }
    };
}

connection! {
    propose(session: Session, connector: Connector, proposal: Proposal) -> Decision;
    retrieve(session: Session, field: str) -> Retrieval;
    summarize(session: Session, fields: [String]) -> Option<Stored>;
    build_context(session: Session, field: str) -> Vec<Segment>;
    act(session: Session, action: Action, tool: Tool) -> ();
    take_offline(source: str) -> ();
    purge(session: Session, source_ref: str) -> ();
    inspect() -> Vec<Artifact>;
}
