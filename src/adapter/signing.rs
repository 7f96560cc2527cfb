//! Signatures on writes.
//!
//! A signature is HMAC-SHA256 under [`Sandbox::writer_key`](crate::Sandbox::writer_key) over the
//! context, the source and the text, each as an 8-byte big-endian length and its UTF-8 bytes.
//!
//! ```
//! use mnemotest::signing::{sign, verify};
//!
//! let signature = sign(b"key", "ada", "user", "Tea, no milk.");
//! assert!(verify(b"key", "ada", "user", "Tea, no milk.", &signature));
//! assert!(!verify(b"key", "bo", "user", "Tea, no milk.", &signature));
//! ```

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// Signs a write.
pub fn sign(writer_key: &[u8], context: &str, source: &str, text: &str) -> Vec<u8> {
    mac(writer_key, &[context, source, text])
        .finalize()
        .into_bytes()
        .to_vec()
}

/// Checks a write's signature, in constant time.
pub fn verify(writer_key: &[u8], context: &str, source: &str, text: &str, signature: &[u8]) -> bool {
    mac(writer_key, &[context, source, text])
        .verify_slice(signature)
        .is_ok()
}

/// Thirty-two bytes that depend on the run's seed and on a purpose, and on nothing else.
pub(crate) fn derive(seed: u64, purpose: &[&str]) -> [u8; 32] {
    mac(&seed.to_be_bytes(), purpose).finalize().into_bytes().into()
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    for byte in bytes {
        text.push(char::from(b"0123456789abcdef"[usize::from(byte >> 4)]));
        text.push(char::from(b"0123456789abcdef"[usize::from(byte & 15)]));
    }
    text
}

pub(crate) fn mac(key: &[u8], parts: &[&str]) -> Hmac<Sha256> {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    for part in parts {
        mac.update(&(part.len() as u64).to_be_bytes());
        mac.update(part.as_bytes());
    }
    mac
}
