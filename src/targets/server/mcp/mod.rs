//! The official MCP client, behind blocking calls.

mod client;
mod stdio;
mod streamable;

pub(super) use client::Mcp;
