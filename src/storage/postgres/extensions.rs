//! Keeps extensions out of sandboxes.
//!
//! An extension exists only once in a database. A store's `CREATE EXTENSION IF NOT EXISTS` puts it into the first
//! schema of the search path, where other sandboxes do not find it. So it is moved to `public`.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use postgres::Client;

use super::errors::explained;
use crate::Result;
use crate::harness::mutex::lock;
use crate::harness::trial::Trial;

/// After this long the first trial has set its store up, even if it has much left to do.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// For each database, the thread of its first trial while others must wait for it.
static FIRST_TRIALS: Mutex<BTreeMap<String, Option<ThreadId>>> = Mutex::new(BTreeMap::new());
static FIRST_TRIAL_ENDED: Condvar = Condvar::new();

/// Lets a database's first trial run alone, so that its extensions have moved before others need them.
pub(super) fn wait_for_first_trial(url: &str) {
    let Some(trial) = Trial::current() else { return };
    let own = thread::current().id();
    let trials = || lock(&FIRST_TRIALS);
    let release = move |url: String| {
        trials().insert(url, None);
        FIRST_TRIAL_ENDED.notify_all();
    };

    let first = *trials().entry(url.into()).or_insert(Some(own));
    if first == Some(own) {
        let url = url.to_owned();
        trial.at_end(&format!("first trial on {url}"), move || {
            release(url);
            Ok(())
        });
    } else if first.is_some() {
        trial.off_the_clock(|| {
            drop(FIRST_TRIAL_ENDED.wait_timeout_while(trials(), LONGEST_WAIT, |trials| trials[url].is_some()));
        });
        release(url.into());
    }
}

/// Moves every extension that lies in a sandbox's schema, and gives those in `schema` that cannot be moved.
pub(super) fn move_out(client: &mut Client, schema: &str) -> Result<Vec<String>> {
    let sql = "SELECT quote_ident(extname), nspname::text FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace \
        WHERE nspname ~ '^mnemotest_[0-9a-f]{24}$' ORDER BY pg_extension.oid";
    let mut stuck = Vec::new();
    for row in client.query_typed(sql, &[]).map_err(explained)? {
        let name: String = row.get(0);
        let moved = client.batch_execute(&format!("ALTER EXTENSION {name} SET SCHEMA public"));
        if moved.is_err() && row.get::<_, &str>(1) == schema {
            stuck.push(name);
        }
    }
    Ok(stuck)
}

/// Drops a sandbox's schema. The database keeps every extension, or else the schema stays.
pub(super) fn drop_schema(client: &mut Client, schema: &str) -> Result<()> {
    // Only a superuser may move an extension, and some cannot move at all. Those are dropped and created again.
    let stuck = move_out(client, schema)?;
    let again: String = stuck
        .iter()
        .map(|name| format!("; CREATE EXTENSION {name} SCHEMA public"))
        .collect();
    let sql = format!("DROP SCHEMA IF EXISTS {schema} CASCADE{again}");
    match client.batch_execute(&sql).map_err(explained) {
        Err(error) if !stuck.is_empty() => Err(format!(
            "the store installed {} there, and moving that to `public` failed: {}. As a superuser, run `{sql}`",
            stuck.join(", "),
            error.message()
        )
        .into()),
        dropped => dropped,
    }
}

/// What to add to an error in which the store does not find something that an extension provides.
pub(super) fn hint(message: &str) -> Option<&'static str> {
    let is_missing = |what: &str| message.contains(what) && message.contains("does not exist");
    ["type \"", "operator class \"", "function "]
        .into_iter()
        .any(is_missing)
        .then_some(
            "If an extension provides it: extensions lie in `public`, so the store needs \
         `SET search_path = <the sandbox's schema>, public`.",
        )
}
