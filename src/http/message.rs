//! Requests and answers.

use std::collections::BTreeMap;

use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::Url;

use super::failure::{Failure, quote};
use crate::secrets;

/// Reads an `http` or `https` address. The error does not repeat the text, which may hold a password.
pub(crate) fn parse_url(text: &str) -> Result<Url, Failure> {
    let url = Url::parse(text).map_err(|error| Failure::Invalid(format!("the address is not a URL: {error}")))?;
    check_url(&url).map_err(|problem| Failure::Invalid(problem.into()))?;
    Ok(url)
}

pub(super) fn check_url(url: &Url) -> Result<(), &'static str> {
    if !matches!(url.scheme(), "http" | "https") {
        Err("the address must start with http:// or https://")
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("the address has a user or a password in it, which belong in a header")
    } else {
        Ok(())
    }
}

/// It has no `Debug`, because it carries tokens.
#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
        }
    }

    pub fn json(mut self, body: &serde_json::Value) -> Self {
        self.headers
            .insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.body = Some(body.to_string().into_bytes());
        self
    }

    /// If the value holds a token, pass that to `secrets::learn_token` first.
    pub fn header(mut self, name: &str, value: &str) -> Result<Self, Failure> {
        let name = HeaderName::try_from(name)
            .map_err(|_| Failure::Invalid(format!("{:?} is not the name of a header", quote(name))))?;
        let value = HeaderValue::try_from(value)
            .map_err(|_| Failure::Invalid(format!("the header {name} cannot carry a control character")))?;
        self.headers.insert(name, value);
        Ok(self)
    }

    pub fn with_headers(self, headers: &BTreeMap<String, String>) -> Result<Self, Failure> {
        headers
            .iter()
            .try_fold(self, |request, (name, value)| request.header(name, value))
    }

    /// Sends the token, and hides it in every message from now on.
    pub fn bearer(self, token: &str) -> Result<Self, Failure> {
        secrets::learn_token(token);
        self.header(AUTHORIZATION.as_str(), &format!("Bearer {}", token.trim()))
    }
}

/// An answer of any status. The body is bytes, or a reader while it is still arriving.
pub(crate) struct Response<Body = Vec<u8>> {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Body,
}

impl<Body> Response<Body> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

impl Response {
    /// The body, if the status is 2xx.
    pub fn success(self) -> Result<Vec<u8>, Failure> {
        match self.status {
            200..300 => Ok(self.body),
            status => Err(Failure::Status {
                status,
                words: quote(&String::from_utf8_lossy(&self.body)),
            }),
        }
    }
}
