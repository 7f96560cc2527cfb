//! The server on which a driver's store keeps its records.

use std::sync::Arc;

use super::wire::Place;
use crate::gate::Authorization;
use crate::{Backing, Result, Sandbox};

pub(super) trait Server: Backing {
    /// Asks the gate whether the server may be used.
    fn ask_the_gate(&self) -> Result<Vec<Authorization>, String>;

    /// Tells the driver which share of the server is this sandbox's.
    fn assign(&self, sandbox: &Sandbox, place: &mut Place) -> Result<()>;
}

pub(super) fn at(url: &str) -> Result<Arc<dyn Server>, String> {
    let feature = match url
        .split_once(":/")
        .map(|(scheme, _)| scheme.to_ascii_lowercase())
        .as_deref()
    {
        Some("postgres" | "postgresql") => "postgres",
        Some("redis" | "rediss" | "valkey" | "valkeys" | "unix" | "redis+unix" | "valkey+unix") => "redis",
        _ => {
            return Err(
                "the driver's `server` must start with `postgresql://`, `redis://`, `valkey://` or `unix://`".into(),
            );
        }
    };
    match feature {
        #[cfg(feature = "postgres")]
        "postgres" => Ok(Arc::new(crate::Postgres::new(url))),
        #[cfg(feature = "redis")]
        "redis" => Ok(Arc::new(crate::Redis::new(url))),
        _ => Err(format!(
            "the driver's `server` needs a mnemotest that was built with the feature `{feature}`"
        )),
    }
}

#[cfg(feature = "postgres")]
impl Server for crate::Postgres {
    fn ask_the_gate(&self) -> Result<Vec<Authorization>, String> {
        self.access.authorization()
    }

    fn assign(&self, sandbox: &Sandbox, place: &mut Place) -> Result<()> {
        self.schema(sandbox).map(|schema| place.schema = Some(schema))
    }
}

#[cfg(feature = "redis")]
impl Server for crate::Redis {
    fn ask_the_gate(&self) -> Result<Vec<Authorization>, String> {
        self.access.authorization()
    }

    fn assign(&self, sandbox: &Sandbox, place: &mut Place) -> Result<()> {
        self.prefix(sandbox).map(|prefix| place.prefix = Some(prefix))
    }
}
