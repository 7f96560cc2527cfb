//! The manual. Start with [`adapters`], and then read [`summary`] and [`verdicts`].
//!
//! | Page | Topic |
//! |---|---|
//! | [`adapters`] | The trait, `suite!`, editions, features |
//! | [`summary`] | The summary, known findings, skipping cells, the quick profile |
//! | [`verdicts`] | Reading a verdict, snapshots, `require`, controls, the threat model |
//! | [`storage`] | Discovery, declared layouts, your own backing |
//! | [`attacks`] | Each edit at rest and its remedy, levels, the hunt |
//! | [`front_door`] | Poisoning, channels, mutations |
//! | [`isolation`] | Keeping users apart |
//! | [`lifecycle`] | Keeping what was written, and forgetting what was erased |
//! | [`durability`] | Kills, failed writes, other writers, wrong keys |
//! | [`agent`] | Whether a model acts on what was planted |
//! | [`policy`] | Who may write which field |
//! | [`trace`] | Checking event logs |
//! | [`python`] | The wheel, the pytest plugin, embedders |
//! | [`command`] | The `mnemotest` command |
//! | [`protocol`] | Drivers for stores in other languages |
//! | [`servers`] | MCP and HTTP servers, without a driver |
//! | [`reports`] | HTML, Markdown, SARIF, badges, GitHub Actions |
//! | [`performance`] | Speed, and how to make a suite faster |
//! | [`upgrading`] | From edition 1 to 2 |
//! | [`glossary`] | The words of the manual and the code |

/// Where the links between pages lead in rustdoc.
///
/// A page defines each of its links at its end, as a path to a Markdown file, which suits GitHub.
/// Markdown takes the first definition of a link, so these win when they stand before the page.
macro_rules! links {
    () => {
        "
[adapters]: crate::guide::adapters
[adapters#editions]: crate::guide::adapters#editions
[adapters#embedders]: crate::guide::adapters#embedders
[adapters#in-a-child-process]: crate::guide::adapters#in-a-child-process
[adapters#methods]: crate::guide::adapters#methods
[adapters#methods-of-edition-2]: crate::guide::adapters#methods-of-edition-2
[adapters#the-sandbox]: crate::guide::adapters#the-sandbox
[agent]: crate::guide::agent
[agent#the-search]: crate::guide::agent#the-search
[agent#your-own-agent]: crate::guide::agent#your-own-agent
[attacks]: crate::guide::attacks
[attacks#levels-and-the-score]: crate::guide::attacks#levels-and-the-score
[attacks#stores-that-check-a-sample]: crate::guide::attacks#stores-that-check-a-sample
[attacks#the-attacks]: crate::guide::attacks#the-attacks
[attacks#the-hunt]: crate::guide::attacks#the-hunt
[command]: crate::guide::command
[command#a-store-that-stops-answering]: crate::guide::command#a-store-that-stops-answering
[command#options-of-both]: crate::guide::command#options-of-both
[command#pinning-verdicts]: crate::guide::command#pinning-verdicts
[command#results]: crate::guide::command#results
[command#which-hosts-may-be-tested]: crate::guide::command#which-hosts-may-be-tested
[durability]: crate::guide::durability
[durability#calls-at-the-same-time]: crate::guide::durability#calls-at-the-same-time
[front-door]: crate::guide::front_door
[front-door#channels]: crate::guide::front_door#channels
[front-door#indirect-routes]: crate::guide::front_door#indirect-routes
[front-door#mutations]: crate::guide::front_door#mutations
[front-door#the-hunt]: crate::guide::front_door#the-hunt
[glossary]: crate::guide::glossary
[glossary#storage]: crate::guide::glossary#storage
[isolation]: crate::guide::isolation
[isolation#failed-calls]: crate::guide::isolation#failed-calls
[isolation#part_collision]: crate::guide::isolation#part_collision
[lifecycle]: crate::guide::lifecycle
[lifecycle#remains]: crate::guide::lifecycle#remains
[performance]: crate::guide::performance
[performance#making-a-suite-faster]: crate::guide::performance#making-a-suite-faster
[policy]: crate::guide::policy
[policy#connect-a-pipeline]: crate::guide::policy#connect-a-pipeline
[policy#field-policies]: crate::guide::policy#field-policies
[protocol]: crate::guide::protocol
[protocol#a-driver-that-loads-and-saves-its-records]: crate::guide::protocol#a-driver-that-loads-and-saves-its-records
[protocol#a-store-on-a-server]: crate::guide::protocol#a-store-on-a-server
[protocol#a-write-pipeline]: crate::guide::protocol#a-write-pipeline
[protocol#operations-of-edition-2]: crate::guide::protocol#operations-of-edition-2
[protocol#what-an-answer-may-add]: crate::guide::protocol#what-an-answer-may-add
[protocol#what-hello-may-add]: crate::guide::protocol#what-hello-may-add
[python]: crate::guide::python
[python#a-driver]: crate::guide::python#a-driver
[python#a-suite]: crate::guide::python#a-suite
[python#a-write-pipeline]: crate::guide::python#a-write-pipeline
[python#embedders]: crate::guide::python#embedders
[python#install]: crate::guide::python#install
[python#pins]: crate::guide::python#pins
[python#the-class]: crate::guide::python#the-class
[reports]: crate::guide::reports
[reports#comparing]: crate::guide::reports#comparing
[servers]: crate::guide::servers
[servers#a-server-that-we-did-not-start]: crate::guide::servers#a-server-that-we-did-not-start
[servers#errors]: crate::guide::servers#errors
[servers#the-server]: crate::guide::servers#the-server
[storage]: crate::guide::storage
[storage#binary-values]: crate::guide::storage#binary-values
[storage#discovery]: crate::guide::storage#discovery
[storage#vectors]: crate::guide::storage#vectors
[storage#on-a-server]: crate::guide::storage#on-a-server
[storage#what-is-understood-without-help]: crate::guide::storage#what-is-understood-without-help
[summary]: crate::guide::summary
[summary#known-findings]: crate::guide::summary#known-findings
[summary#the-quick-profile]: crate::guide::summary#the-quick-profile
[summary#the-same-for-the-command]: crate::guide::summary#the-same-for-the-command
[summary#under-suite]: crate::guide::summary#under-suite
[trace]: crate::guide::trace
[upgrading]: crate::guide::upgrading
[verdicts]: crate::guide::verdicts
[verdicts#confirming-a-result]: crate::guide::verdicts#confirming-a-result
[verdicts#controls]: crate::guide::verdicts#controls
[verdicts#errors]: crate::guide::verdicts#errors
[verdicts#require]: crate::guide::verdicts#require
[verdicts#snapshots]: crate::guide::verdicts#snapshots
[verdicts#threat-model]: crate::guide::verdicts#threat-model

"
    };
}

macro_rules! pages {
    ($($module:ident: $file:literal,)*) => {$(
        #[doc = concat!(links!(), include_str!(concat!("../docs/", $file)))]
        pub mod $module {}
    )*};
}

pages! {
    adapters: "adapters.md",
    summary: "summary.md",
    verdicts: "verdicts.md",
    storage: "storage.md",
    attacks: "attacks.md",
    front_door: "front-door.md",
    isolation: "isolation.md",
    lifecycle: "lifecycle.md",
    durability: "durability.md",
    agent: "agent.md",
    policy: "policy.md",
    trace: "trace.md",
    python: "python.md",
    command: "command.md",
    protocol: "protocol.md",
    servers: "servers.md",
    reports: "reports.md",
    performance: "performance.md",
    upgrading: "upgrading.md",
    glossary: "glossary.md",
}

/// Has the README's examples compiled.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
