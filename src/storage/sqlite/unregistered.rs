//! Does without the functions, collations and tokenizers that a store registers on its own connection.
//!
//! Someone who owns the file need not have them either, because the schema is theirs to change. The control that
//! saves every record unchanged shows whether the store minds.

use std::ops::Range;

use rusqlite::Connection;

use super::master::{self, SchemaEntry};
use super::sql::{self, Token};
use crate::storage::names::quoted;

/// A table that this connection cannot use as it is defined.
pub(super) struct Redefinition {
    pub table: String,
    /// Its SQL without unknown tokenizers and collations. If that changes the SQL, its indexes must be built again.
    permanent: String,
    /// That SQL without calls of unknown functions as well. It is in force only until the edit is made.
    temporary: String,
    original: String,
}

impl Redefinition {
    pub fn needs_new_index(&self) -> bool {
        self.permanent != self.original
    }
}

/// Redefines the tables that need it, within the open transaction. Gives the schema as it is then, and what changed.
pub(super) fn redefine_tables(connection: &Connection) -> rusqlite::Result<(Vec<SchemaEntry>, Vec<Redefinition>)> {
    let mut entries = master::entries(connection)?;
    let mut redefinitions = Vec::new();
    for entry in entries.iter_mut().filter(|entry| entry.kind == "table") {
        let (permanent, temporary) = if sql::module(&entry.sql).is_some() {
            let sql = without_tokenizer(connection, entry).unwrap_or_else(|| entry.sql.clone());
            (sql.clone(), sql)
        } else {
            let stripped = without_collations(connection, &entry.sql);
            // A collation that no index uses is not needed to write a row.
            let insert = format!("INSERT INTO {} DEFAULT VALUES", quoted(&entry.name));
            let permanent = stripped
                .filter(|_| connection.prepare(&insert).is_err())
                .unwrap_or_else(|| entry.sql.clone());
            let temporary = without_generation(connection, &permanent);
            (permanent, temporary)
        };
        if temporary != entry.sql {
            master::redefine(connection, &entry.name, Some(&temporary))?;
            let original = std::mem::replace(&mut entry.sql, temporary.clone());
            redefinitions.push(Redefinition {
                table: entry.name.clone(),
                permanent,
                temporary,
                original,
            });
        }
    }
    Ok((entries, redefinitions))
}

/// Gives generated columns their expressions back, unless the edit has rebuilt or dropped their table.
pub(super) fn restore_tables(connection: &Connection, redefinitions: &[Redefinition]) -> rusqlite::Result<()> {
    for redefinition in redefinitions.iter().filter(|it| it.temporary != it.permanent) {
        if master::entries(connection)?
            .iter()
            .any(|entry| entry.sql == redefinition.temporary)
        {
            master::redefine(connection, &redefinition.table, Some(&redefinition.permanent))?;
        }
    }
    Ok(())
}

/// Each index that this connection could not keep in step, with the SQL of one that it can.
/// That one has the same name, or the store would try to create the index again when it opens.
pub(super) fn substitute_indexes<'a>(
    connection: &Connection,
    entries: &'a [SchemaEntry],
    redefinitions: &[Redefinition],
) -> Vec<(&'a str, String)> {
    let substitute = |index: &SchemaEntry| {
        let table = redefinitions
            .iter()
            .find(|redefinition| redefinition.table.eq_ignore_ascii_case(&index.table));
        let columns = table.map(|table| sql::definitions(&table.original)).unwrap_or_default();
        let lacks_column = |column: &Vec<Token<'_>>| {
            sql::generation(column).is_some_and(|part| !is_stored(part) && calls_unknown_function(connection, part))
                && sql::has_name(&index.sql, &column[0].unquoted())
        };
        let tokens = sql::tokens(&index.sql);
        let terms = &tokens[tokens.iter().position(|token| token.is("("))?..];
        if calls_unknown_function(connection, terms) || columns.iter().any(lacks_column) {
            return Some(format!(
                "CREATE INDEX {} ON {} (NULL)",
                quoted(&index.name),
                quoted(&index.table)
            ));
        }
        without_collations(connection, &index.sql)
    };
    let indexes = entries.iter().filter(|entry| entry.kind == "index");
    indexes
        .filter_map(|index| Some((index.name.as_str(), substitute(index)?)))
        .collect()
}

fn without_tokenizer(connection: &Connection, table: &SchemaEntry) -> Option<String> {
    let arguments = sql::definitions(&table.sql);
    let is_tokenizer = |argument: &&Vec<Token<'_>>| argument.len() > 1 && argument[0].is("tokenize");
    arguments.iter().find(is_tokenizer)?;
    let search = format!("SELECT 1 FROM {0} WHERE {0} MATCH 'a' LIMIT 1", quoted(&table.name));
    connection
        .execute_batch(&search)
        .err()
        .filter(|error| error.to_string().contains("tokenizer"))?;

    let kept: Vec<&str> = arguments
        .iter()
        .filter(|it| !is_tokenizer(it))
        .map(|it| &table.sql[sql::span(it)])
        .collect();
    let all = sql::span(arguments.first()?).start..sql::span(arguments.last()?).end;
    Some(sql::replaced(&table.sql, &[(all, &kept.join(", "))]))
}

fn without_collations(connection: &Connection, sql: &str) -> Option<String> {
    let is_unknown = |pair: &&[Token<'_>]| {
        pair[0].is("collate")
            && connection
                .prepare(&format!("SELECT ?1 < ?2 COLLATE {}", pair[1].text))
                .is_err()
    };
    let unknown: Vec<_> = sql::tokens(sql)
        .windows(2)
        .filter(is_unknown)
        .map(|pair| (sql::span(pair), ""))
        .collect();
    (!unknown.is_empty()).then(|| sql::replaced(sql, &unknown))
}

/// A stored generated column lies in the file like any other, and a virtual one does not lie there at all.
fn without_generation(connection: &Connection, sql: &str) -> String {
    let columns = sql::definitions(sql);
    let generations = columns.iter().filter_map(|column| sql::generation(column));
    let replacements: Vec<(Range<usize>, &str)> = generations
        .filter(|generation| calls_unknown_function(connection, generation))
        .map(|generation| {
            (
                sql::span(generation),
                if is_stored(generation) { "" } else { "AS (NULL)" },
            )
        })
        .collect();
    sql::replaced(sql, &replacements)
}

fn is_stored(generation: &[Token<'_>]) -> bool {
    generation.last().is_some_and(|kind| kind.is("stored"))
}

fn calls_unknown_function(connection: &Connection, expression: &[Token<'_>]) -> bool {
    let is_unknown = |name: &str| {
        let call = connection.prepare(&format!("SELECT {name}(NULL, NULL)"));
        call.is_err_and(|error| error.to_string().contains("no such function"))
    };
    // The REGEXP operator calls a function of that name, which SQLite itself does not have.
    expression
        .windows(2)
        .any(|pair| (pair[1].is("(") || pair[0].is("regexp")) && is_unknown(pair[0].text))
}
