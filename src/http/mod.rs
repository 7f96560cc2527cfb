//! The one HTTP client. It blocks, and asks the gate before every connection.

mod client;
mod failure;
mod message;
mod pace;
#[cfg(test)]
mod tests;

pub(crate) use client::{Client, Limits};
pub(crate) use failure::Failure;
pub(crate) use message::{Request, Response, parse_url};
pub(crate) use pace::Pace;
pub(crate) use ureq::http::Method;
pub(crate) use url::Url;
