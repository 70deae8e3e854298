//! What is sent to the server, and stays out of logs and errors.

use std::{fs, path::Path, str::FromStr};

use loadpred_core::{Error, Result};
use ureq::http::{HeaderName, HeaderValue};

/// An HTTP header, written `Name: value`. Neither `Debug` nor any error shows its value.
#[derive(Clone, Debug)]
pub struct Header(pub(super) HeaderName, pub(super) HeaderValue);

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once(':').unwrap_or_default();
        let header = name.trim().parse().ok().zip(HeaderValue::from_str(value.trim()).ok());
        let refusal = || Error::setting("headers", "write each on one line, as Name: value");
        let (name, mut value) = header.ok_or_else(refusal)?;
        value.set_sensitive(true);
        Ok(Self(name, value))
    }
}

/// A bearer token. Neither `Debug` nor any error shows it.
#[derive(Clone, Debug)]
pub struct Token(pub(super) Header);

impl Token {
    /// Reads a file that holds a token and nothing else.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        fs::read_to_string(path).map_err(|cause| Error::io(path.display(), cause))?.parse()
    }
}

impl FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let token = text.trim().trim_start_matches("Bearer ");
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::setting("token", "it must be one word of printable ASCII"));
        }
        format!("Authorization: Bearer {token}").parse().map(Self)
    }
}
