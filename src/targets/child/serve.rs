//! The child's side: makes the parent's calls on the adapter.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;
use std::{process, thread};

use serde::Serialize;
use serde_json::json;

use super::inbox::{self, CALLS, GRANTS};
use super::messages::{ANSWER_PREFIX, Order, Report};
use crate::harness::mutex::lock;
use crate::harness::operation::Reply;
use crate::harness::runner::Runner;
use crate::harness::target::{Opener, Target};
use crate::harness::trial::{Abort, caught, panic_message};
use crate::storage::claim::{ASK_PARENT, Claim};
use crate::targets::driver::wire::PROTOCOL;
use crate::{Result, Sandbox};

pub(super) fn serve(target: &Target) -> ! {
    let _ = ASK_PARENT.set(ask_parent);
    thread::spawn(|| inbox::fill_until_parent_leaves(greet));
    // The parent keeps the time.
    let runner = Runner {
        timeout: Duration::MAX,
        ..target.runner
    };
    loop {
        let report = match pollster::block_on(CALLS.next()) {
            Order::Open(sandbox) => {
                let opener = target.opener.clone();
                let finished = runner.trial(0, async move |_| serve_store(&*opener, sandbox).await);
                finished
                    .result
                    .unwrap_or_else(|fault| Report::HarnessFailed(fault.to_string()))
            }
            _ => Report::HarnessFailed("no store is open".into()),
        };
        answer(&report);
    }
}

/// Runs inside one `block_on`. The last report is returned, so that the parent gets it only when the
/// adapter's runtime has stopped writing.
async fn serve_store(opener: &Opener, sandbox: Sandbox) -> Report {
    let mut opened = None;
    let opening = report_on(async {
        opened = Some(opener(sandbox).await?);
        Ok(Reply::default())
    });
    let mut report = opening.await;
    let Some(mut store) = opened else { return report };
    loop {
        answer(&report);
        report = match CALLS.next().await {
            Order::Perform(operation) => report_on(store.perform(&operation)).await,
            Order::Close => return report_on(async { store.close().await.map(|()| Reply::default()) }).await,
            Order::Drop => return Report::Returned(Ok(Reply::default())),
            Order::Open(_) | Order::Granted(_) => Report::HarnessFailed("a store is open already".into()),
        };
    }
}

async fn report_on(call: impl Future<Output = Result<Reply>>) -> Report {
    caught(call).await.map_or_else(
        |payload| match payload.downcast_ref() {
            Some(Abort::Crash(message)) => Report::Crashed(message.clone()),
            Some(Abort::Harness(message)) => Report::HarnessFailed(message.clone()),
            None => Report::Panicked(panic_message(&*payload).into()),
        },
        Report::Returned,
    )
}

fn ask_parent(claim: Claim) -> Result<String> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = lock(&ONE_AT_A_TIME);
    answer(&Report::Claims(claim));
    match pollster::block_on(GRANTS.next()) {
        Order::Granted(name) => name,
        _ => unreachable!("this inbox gets only grants"),
    }
}

fn greet() {
    answer(&json!({"protocol": PROTOCOL, "name": "adapter", "version": "", "has": []}));
}

fn answer(ok: &impl Serialize) {
    // The first line break ends whatever was printed before.
    let line = serde_json::to_string(ok).map(|ok| format!("\n{ANSWER_PREFIX}{{\"ok\":{ok}}}\n"));
    let mut stdout = io::stdout().lock();
    let sent = line
        .map_err(io::Error::from)
        .and_then(|line| stdout.write_all(line.as_bytes()));
    if let Err(error) = sent.and_then(|()| stdout.flush()) {
        eprintln!("mnemotest cannot answer its parent: {error}");
        process::exit(1);
    }
}
