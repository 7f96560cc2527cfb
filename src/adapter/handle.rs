//! A second way into an open store, for another thread.

/// What [`Adapter::parallel`](crate::Adapter::parallel) returns.
pub struct Handle<A>(Box<dyn FnOnce() -> A + Send>);

impl<A: 'static> Handle<A> {
    /// `adapter` must use the store that is open already, as a clone of an `Arc` or of a pool does.
    pub fn new(adapter: A) -> Self
    where
        A: Send,
    {
        Self(Box::new(move || adapter))
    }

    pub(crate) fn into_adapter(self) -> A {
        (self.0)()
    }
}
