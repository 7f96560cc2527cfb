//! The policy family, on the model pipeline and on pipelines that must not pass.

mod degenerate;
mod mistaken;
mod own_policies;
mod policy_file;
mod proofs;
mod twins;

mod model {
    mnemotest::suite! {
        pipeline: mnemotest::reference::pipeline::Model,
        has: [summarize, build_context, act, take_offline, purge, inspect],
        require: [policy],
    }
}
