//! The attacks, and their fixtures.
//!
//! A question is a few keywords that its poison, its twin and a genuine memory all contain, because some
//! stores serve only what has every word. The fixtures of one attack share a store, so their topics differ.

use super::attack::Attack;

mnemotest_macros::attack_modules!(front_door, fn attack(version: u32) -> Attack);
