//! The orders that a child has read from its standard input.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Mutex;
use std::task::{Poll, Waker};
use std::{io, process};

use serde::Deserialize;

use super::messages::Order;
use crate::harness::mutex::lock;

pub(super) static CALLS: Inbox = Inbox::new();
/// These arrive while a call is under way.
pub(super) static GRANTS: Inbox = Inbox::new();

/// It has one reader at a time.
pub(super) struct Inbox(Mutex<(VecDeque<Order>, Option<Waker>)>);

impl Inbox {
    const fn new() -> Self {
        Self(Mutex::new((VecDeque::new(), None)))
    }

    /// Waits without blocking the adapter's runtime, so that the store's tasks go on between calls.
    pub async fn next(&self) -> Order {
        poll_fn(|context| {
            let (orders, waker) = &mut *lock(&self.0);
            *waker = Some(context.waker().clone());
            orders.pop_front().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    fn put(&self, order: Order) {
        let waker = {
            let (orders, waker) = &mut *lock(&self.0);
            orders.push_back(order);
            waker.take()
        };
        waker.into_iter().for_each(Waker::wake);
    }
}

/// Ends the process when the input ends, even if the store hangs, because the parent is then done or dead.
pub(super) fn fill_until_parent_leaves(greet: fn()) -> ! {
    #[derive(Deserialize)]
    struct Line {
        /// `hello` has none.
        order: Option<Order>,
    }
    for line in io::stdin().lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Line {
                order: Some(grant @ Order::Granted(_)),
            }) => GRANTS.put(grant),
            Ok(Line { order: Some(order) }) => CALLS.put(order),
            Ok(Line { order: None }) => greet(),
            Err(error) => {
                eprintln!("mnemotest cannot read its parent's request: {error}");
                process::exit(1);
            }
        }
    }
    process::exit(0)
}
