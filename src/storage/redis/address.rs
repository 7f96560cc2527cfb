//! Reads a URL as the store's own client would, which may be one in another language.

use redis::{Client, IntoConnectionInfo, ProtocolVersion};

use crate::secrets::percent_decoded;

/// redis-rs takes the user, the password and the database from one place for each scheme, while
/// redis-py takes them from before the host and from the options alike.
pub(super) fn client(url: &str) -> Option<Client> {
    // A URL with a user must have a host, which a socket's path then ignores.
    let is_socket = url.split_once(':')?.0.ends_with("unix");
    let url = redis::parse_redis_url(&if is_socket {
        url.replacen("@/", "@localhost/", 1)
    } else {
        url.into()
    })?;
    let option = |name: &str| {
        url.query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    };
    let given = |text: &str| (!text.is_empty()).then(|| percent_decoded(text));

    let info = url.clone().into_connection_info().ok()?;
    // The protocol is a matter of each connection, and the backing reads replies in the form of RESP2.
    let mut settings = info.redis_settings().clone().set_protocol(ProtocolVersion::RESP2);
    if let Some(user) = given(url.username()).or_else(|| option("username")) {
        settings = settings.set_username(user);
    }
    if let Some(password) = url.password().and_then(given).or_else(|| option("password")) {
        settings = settings.set_password(password);
    }
    if let Some(database) = option("db") {
        settings = settings.set_db(database.parse().ok()?);
    }
    Client::open(info.set_redis_settings(settings)).ok()
}
