//! The driver protocol, mapped servers and the command. The tests that need Python run with
//! `cargo test --test bridge -- --ignored --skip generated --skip slow`.

#![cfg(unix)]

mod adapter;
mod command;
mod editions;
mod embedding;
mod faults;
mod folders;
mod gate;
mod hunt;
mod limits;
mod operations;
mod protocol;
mod servers;
mod settings;
mod stored_values;
mod support;
mod twin;
