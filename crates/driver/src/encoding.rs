//! The bytes of values that only this compiler reads again.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// `None` for a value with a path that is not Unicode.
pub fn encode(value: &impl Serialize) -> Option<Vec<u8>> {
    bincode::serde::encode_to_vec(value, config()).ok()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    Some(decode_start(bytes)?.0)
}

/// A value, and the bytes after it.
pub fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    let (value, length) = bincode::serde::decode_from_slice(bytes, config()).ok()?;
    Some((value, &bytes[length..]))
}

/// No length that the bytes state makes the decoder take more memory than its limit.
fn config() -> impl Config {
    standard().with_limit::<{ 1 << 30 }>()
}
