//! The server on which a driver's store keeps its records.

use super::wire::Place;
use crate::{Authorization, Layout, Result, Sandbox};

pub(super) enum Server {}

impl Server {
    pub fn at(_: &str) -> Result<Self, String> {
        Err("this mnemotest was built without server backings".into())
    }

    pub fn authorization(&self) -> Vec<Authorization> {
        match *self {}
    }

    pub fn assign(&self, _: &Sandbox, _: &mut Place) -> Result<()> {
        match *self {}
    }

    pub fn back(&self, _: Layout) -> Layout {
        match *self {}
    }
}
