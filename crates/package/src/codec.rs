//! The only module that names bincode.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// No length that a file states makes the decoder take more bytes than this.
const LIMIT: usize = 1 << 30;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, config()).expect("the stored types have no part that cannot be encoded")
}

/// A value, and the bytes after it.
pub(crate) fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    let (value, length) = bincode::serde::decode_from_slice(bytes, config()).ok()?;
    Some((value, &bytes[length..]))
}

/// A value that fills `bytes`.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    decode_start(bytes).and_then(|(value, rest)| rest.is_empty().then_some(value))
}

fn config() -> impl Config {
    standard().with_little_endian().with_variable_int_encoding().with_limit::<LIMIT>()
}
