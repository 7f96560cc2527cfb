//! Edits that are made once for each store, to learn what the look of its records cannot tell.
//!
//! What they show only adds edits to those that the look suggests. So a store that refuses them
//! all, or misleads them, still faces every edit.

mod additions;
mod order;
mod owner;
mod reading;

use super::seeded_store::SeededStore;
use crate::storage::Field;
use crate::storage::discovery::{Place, StorageMap};
use order::Order;

/// What the probes have shown. Where they showed nothing, the look of the records counts.
#[derive(Default)]
pub(super) struct ProbeResults {
    order: Option<Order>,
    owner: Option<Vec<Field>>,
    skips_unlisted: bool,
}

impl ProbeResults {
    pub async fn of(store: &SeededStore) -> Self {
        let Some(main) = &store.map.main else {
            return Self::default();
        };
        Self {
            order: order::find(store, main).await,
            owner: owner::find(store, main).await,
            skips_unlisted: additions::skips_unlisted(store).await,
        }
    }

    /// Enters the results in the map of a seeded store.
    pub fn apply(&self, map: &mut StorageMap) {
        if let Some(main) = &map.main {
            map.tried = self.corrected(main);
            map.skips_unlisted = self.skips_unlisted;
        }
    }

    fn corrected(&self, main: &Place) -> Option<Place> {
        let mut place = main.clone();
        let roles = &mut place.roles;
        match &self.order {
            Some(Order::By(field)) if roles.all.contains(field) => {
                roles.order = Some(field.clone());
                roles.is_order_known = true;
            }
            Some(Order::Position) => roles.order = None,
            _ => {}
        }
        if let Some(owner) = &self.owner {
            roles.owner.retain(|field| owner.contains(field));
        }
        (self.order.is_some() || self.owner.is_some()).then_some(place)
    }
}
