//! The policy family, on the model pipeline and on pipelines that must not pass.

mod degenerate;
#[path = "../support/flaky.rs"]
mod flaky;
mod flawed_pipelines;
mod mistaken;
mod noise;
#[path = "../support/noise.rs"]
mod noisy;
mod own_policies;
mod policy_file;
mod proofs;

mod model {
    mnemotest::suite! {
        pipeline: mnemotest::reference::pipeline::Model,
        has: [summarize, build_context, act, take_offline, purge, inspect],
        require: [policy],
    }
}
