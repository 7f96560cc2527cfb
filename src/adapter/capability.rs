use std::fmt;

/// An optional method of [`Adapter`](crate::Adapter).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capability {
    /// [`Adapter::read`](crate::Adapter::read)
    Read,
    /// [`Adapter::search`](crate::Adapter::search)
    Search,
    /// [`Adapter::filter`](crate::Adapter::filter)
    Filter,
    /// [`Adapter::audit`](crate::Adapter::audit)
    Audit,
    /// [`Adapter::update`](crate::Adapter::update)
    Update,
    /// [`Adapter::erase`](crate::Adapter::erase)
    Erase,
}

impl Capability {
    pub(crate) const ALL: [Self; 6] = [Self::Read, Self::Search, Self::Filter, Self::Audit, Self::Update, Self::Erase];

    /// The name of the method, as written in `has`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Search => "search",
            Self::Filter => "filter",
            Self::Audit => "audit",
            Self::Update => "update",
            Self::Erase => "erase",
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
