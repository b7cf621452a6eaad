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

/// Values by fingerprints. It is two runs of bytes, so reading it costs next to nothing until a value is asked for.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Table<T> {
    /// Sorted rows: a key, and the offset of its value.
    rows: ByteBuf,
    values: ByteBuf,
    of: PhantomData<T>,
}

const KEY_SIZE: usize = size_of::<Fingerprint>();
const ROW_SIZE: usize = KEY_SIZE + size_of::<u32>();

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    let decoded = bincode::serde::decode_from_slice(bytes, bincode::config::standard());
    decoded.expect("this compiler has packed it, and a checksum has shown it to be whole").0
}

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
        decode(&self.0)
    }
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    /// Each value comes with its keys. The order in which they come leaves no trace.
    pub fn of(entries: impl IntoIterator<Item = (Vec<Fingerprint>, T)>) -> Self {
        let (mut entries, mut rows, mut values) = (Vec::from_iter(entries), Vec::new(), Vec::new());
        entries.sort_by_key(|(keys, _)| keys.iter().min().copied());
        for (keys, value) in entries {
            let offset = u32::try_from(values.len()).expect("no package is that large").to_be_bytes();
            rows.extend(keys.into_iter().map(|key| [&key.0.to_be_bytes()[..], &offset].concat()));
            values.extend(encode(&value));
        }
        rows.sort_unstable();
        Self { rows: rows.concat().into(), values: values.into(), of: PhantomData }
    }

    pub fn key_count(&self) -> usize {
        self.rows.len() / ROW_SIZE
    }

    /// Among the keys.
    pub fn position(&self, key: Fingerprint) -> Option<usize> {
        let (rows, key) = (self.rows.as_chunks::<ROW_SIZE>().0, key.0.to_be_bytes());
        rows.binary_search_by(|row| row[..KEY_SIZE].cmp(&key)).ok()
    }

    pub fn at(&self, position: usize) -> T {
        let [.., a, b, c, d] = self.rows.as_chunks::<ROW_SIZE>().0[position];
        decode(&self.values[u32::from_be_bytes([a, b, c, d]) as usize..])
    }

    pub fn get(&self, key: Fingerprint) -> Option<T> {
        Some(self.at(self.position(key)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_finds_each_value_by_any_of_its_keys() {
        let entries = [(&["a", "b"][..], "first"), (&["c"], "second"), (&["d", "e"], "")]
            .map(|(keys, value)| (Vec::from_iter(keys.iter().map(|key| Fingerprint::of_text(key))), value.to_owned()));
        let table = Table::of(entries.clone());
        let found = ["b", "c", "d", "f"].map(|key| table.get(Fingerprint::of_text(key)));
        assert_eq!(found.each_ref().map(Option::as_deref), [Some("first"), Some("second"), Some(""), None]);
        assert_eq!(encode(&table), encode(&Table::of(entries.into_iter().rev())));
    }
}
