//! What `./task fuzz-parser` runs.

#![no_main]

#[path = "../../../crates/fuzz/src/text.rs"]
mod text;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| text::try_text(bytes));
