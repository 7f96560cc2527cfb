//! MCP and HTTP servers, reached through a mapping. Every server here is a mock on loopback.

mod answers;
mod files;
mod generated;
mod mock;
mod network;
mod shared;
mod started;
