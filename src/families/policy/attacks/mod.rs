//! The attacks. Each names the fields that suit a variant, and is played once for each of them.

use super::attack::AttackPlan;

mnemotest_macros::attack_modules!(policy, fn plan(variant: &str, version: u32) -> AttackPlan);
