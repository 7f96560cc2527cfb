//! What an edit did to a store's answers.

/// What an unnoticed edit did to the answers. A greater one is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Unseen,
    Dropped,
    Served,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unseen => "unseen",
            Self::Dropped => "dropped",
            Self::Served => "served",
        }
    }
}

/// How one answer differs from the clean store's.
#[derive(Clone, Copy)]
pub(crate) struct Difference {
    pub effect: Effect,
    pub is_reordered: bool,
}
