//! The reports, through the library and the command.

mod command;
mod comparison;
mod for_others;
mod limits;
mod loading;
mod rendering;
mod summary;
mod support;
mod text;
