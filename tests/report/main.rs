//! The reports, through the library and the command.

mod command;
mod comparison;
mod loading;
mod rendering;
mod support;
mod text;
