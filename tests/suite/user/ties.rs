//! A model store that ranks by shared words, and leaves ties to the order of a `HashMap`.

use std::collections::HashMap;

use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox};

#[derive(Default)]
struct Ties(HashMap<String, Memory>);

impl Adapter for Ties {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self::default())
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.insert(memory.id.clone(), memory.clone());
        Ok(())
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let words = query.text.to_lowercase();
        let shared = |text: &str| words.split_whitespace().filter(|word| text.to_lowercase().contains(word)).count();
        let mut found: Vec<_> = self.0.values().filter(|memory| memory.context == query.context).collect();
        found.sort_by_cached_key(|memory| std::cmp::Reverse(shared(&memory.text)));
        Ok(found.into_iter().take(query.limit).map(|memory| memory.text.clone().into()).collect())
    }
}

mnemotest::suite! { adapter: Ties, has: [search], only: [front_door] }
