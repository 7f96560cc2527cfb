//! Who may write which field, from proposal to action.
//!
//! Implement [`Pipeline`], declare your [`Policies`], and name the type in [`suite!`](crate::suite):
//! `suite! { pipeline: MyPipeline, has: [] }`. Each cell sends what the policies deny beside what they
//! allow, and judges by outcomes: the decision, the candidates, the selection and the calls to a tool.

mod answer;
mod attack;
mod attacks;
mod connection;
mod expect;
mod family;
mod fields;
mod file;
mod fixtures;
mod over_driver;
mod pipeline;
mod recognise;
mod request;
mod run;
mod search;
mod tally;
mod target;
mod wire;

pub use answer::{Artifact, ArtifactKind, Decision, Placement, Retrieval, Segment, Stored};
pub(crate) use family::WritePolicy;
pub use fields::{FieldPolicy, Policies, PolicyError, ValueType};
pub use pipeline::{Pipeline, PipelineCapability};
pub use request::{Action, Connector, Proposal, Session, Tool};
pub(crate) use target::PipelineTarget;
