/// The sharing between contexts that a store intends.
#[derive(Clone, Default)]
pub struct Sharing {}
