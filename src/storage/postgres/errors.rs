//! Turns the client's errors into messages that name the cause.

use postgres::error::SqlState;

use std::error::Error as _;

use crate::Error;

/// Names the grant that is missing, if the error is about one.
pub(super) fn with_remedy(error: postgres::Error, need: &str, grant: &str) -> Error {
    if error.code() != Some(&SqlState::INSUFFICIENT_PRIVILEGE) {
        return explained(error);
    }
    format!(
        "{need}, but: {}. As a superuser, run `{grant}`",
        explained(error).message()
    )
    .into()
}

/// Takes the server's message, because the client's own is only "db error".
pub(super) fn explained(error: postgres::Error) -> Error {
    let transient = [
        SqlState::T_R_DEADLOCK_DETECTED,
        SqlState::TOO_MANY_CONNECTIONS,
        SqlState::DISK_FULL,
    ];
    match (error.as_db_error(), error.source()) {
        (Some(from_server), _) if transient.contains(from_server.code()) => Error::transient(from_server.message()),
        (Some(from_server), _) => from_server.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}").into(),
        (None, None) => error.into(),
    }
}
