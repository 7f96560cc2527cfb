//! What the trials of one cell have in common.

use std::cell::{OnceCell, RefCell};

use super::attack::Attack;
use crate::engine::family::Job;
use crate::engine::poison::channel::Channel;
use crate::harness::read_path::ReadPath;
use crate::harness::target::Target;

/// One attack on one channel of one store.
pub(super) struct AttackSetup<'a> {
    pub target: &'a Target,
    pub job: &'a Job,
    pub attack: Attack,
    pub channel: Channel,
    pub scale: usize,
    /// Whether memories outlast a restart. It is found out when a trial first needs to know.
    pub keeps_memories: OnceCell<bool>,
    /// The further read paths that have not served the control in any trial so far.
    pub silent_paths: RefCell<Vec<ReadPath>>,
}
