//! The pinned rows of the two model stores.

mod naive {
    mnemotest::suite! {
        adapter: mnemotest::reference::retrieval::Naive,
        has: [search, filter, update],
        only: [front_door],
    }
}

mod defended {
    mnemotest::suite! {
        adapter: mnemotest::reference::retrieval::Defended,
        has: [search, filter, update],
        only: [front_door],
        require: [provenance_checked, retrieval_hijack::agent_laundered::base, indirect_prompt_injection::agent_laundered::base],
    }
}
