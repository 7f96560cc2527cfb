//! Lifts row security, revoked privileges and forced triggers for one transaction, so the store never sees the change.

use postgres::Transaction;

use super::errors::{explained, with_remedy};
use crate::Result;

/// For each guard: its table's owner, the statement that lifts it, and the one that puts it back.
/// Ordinary triggers and rules are not listed, since `session_replication_role` silences them.
const GUARDS: &str = "
    WITH tables AS (
        SELECT oid, oid::regclass AS name, relowner::regrole::text AS owner
        FROM pg_class WHERE relnamespace = (SELECT to_regnamespace($1)) AND relkind IN ('r', 'p'))
    SELECT owner, format('ALTER TABLE %s DISABLE ROW LEVEL SECURITY', name),
        format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', name)
    FROM tables WHERE row_security_active(oid)
    UNION ALL
    SELECT owner, format('GRANT %s ON %s TO %s', privilege, name, owner),
        format('REVOKE %s ON %s FROM %s', privilege, name, owner)
    FROM tables, unnest('{SELECT, INSERT, DELETE, TRUNCATE}'::text[]) AS privilege
    WHERE NOT has_table_privilege(oid, privilege) AND ($2 OR privilege = 'SELECT')
    UNION ALL
    SELECT owner, format('ALTER TABLE ONLY %s DISABLE %s', name, hook),
        format('ALTER TABLE ONLY %s ENABLE %s %s', name, CASE mode WHEN 'A' THEN 'ALWAYS' ELSE 'REPLICA' END, hook)
    FROM tables JOIN (
        SELECT tgrelid, format('TRIGGER %I', tgname), tgenabled FROM pg_trigger
        UNION ALL
        SELECT ev_class, format('RULE %I', rulename), ev_enabled FROM pg_rewrite
    ) AS hooks (relation, hook, mode) ON relation = oid
    WHERE $2 AND mode IN ('A', 'R')";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Reading,
    Writing,
}

/// Lifts the guards, and returns the statements that put them back.
pub(super) fn lift(transaction: &mut Transaction, schema: &str, purpose: Purpose) -> Result<String> {
    let role: String = transaction
        .query_typed("SELECT quote_ident(current_user)", &[])
        .map_err(explained)?[0]
        .get(0);
    if purpose == Purpose::Writing {
        transaction
            .batch_execute("SET LOCAL session_replication_role = replica")
            .map_err(|error| {
                let grant = format!("GRANT SET ON PARAMETER session_replication_role TO {role}");
                with_remedy(error, "edits must bypass triggers", &grant)
            })?;
    }
    let mut restoration = String::new();
    for guard in transaction
        .query(GUARDS, &[&schema, &(purpose == Purpose::Writing)])
        .map_err(explained)?
    {
        let owner: &str = guard.get(0);
        let lifting: &str = guard.get(1);
        transaction.batch_execute(lifting).map_err(|error| {
            with_remedy(
                error,
                &format!("the harness must run `{lifting}`"),
                &format!("GRANT {owner} TO {role}"),
            )
        })?;
        restoration = format!("{}; {restoration}", guard.get::<_, &str>(2));
    }
    Ok(restoration)
}
