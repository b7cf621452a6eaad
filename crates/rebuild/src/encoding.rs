//! Values as bytes, and fingerprints of them.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Stands for a text, or for any value, in place of which it is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

/// A value that is decoded only if it is needed, as most are not.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T>(ByteBuf, PhantomData<T>);

fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("all parts can be encoded")
}

impl Fingerprint {
    pub fn of_text(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&encode(value))
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(bytes).as_bytes();
        Self(u64::from_le_bytes([a, b, c, d, e, f, g, h]))
    }
}

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn of(value: &T) -> Self {
        Self(encode(value).into(), PhantomData)
    }

    pub fn unpack(&self) -> T {
        let decoded = bincode::serde::decode_from_slice(&self.0, bincode::config::standard());
        decoded.expect("this compiler has packed it, and a checksum has shown it to be whole").0
    }
}
