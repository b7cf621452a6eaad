//! Writes the Unicode tables of `prim` from the data in Rust's own library:
//!
//! ```sh
//! rustc -O --edition 2024 -o target/unicode_tables std/tools/unicode_tables.rs
//! target/unicode_tables > std/prim/src/text/unicode_tables.dino
//! ```

const NUMBERS_A_LINE: usize = 9;

fn main() {
    let (major, minor, _) = char::UNICODE_VERSION;
    println!(
        "//! Unicode {major}.{minor}, as the `unicode` module reads it. Written by `std/tools/unicode_tables.rs`."
    );
    print_table("ALPHABETIC", &edges(char::is_alphabetic));
    print_table("NUMERIC", &edges(char::is_numeric));
    print_table("UPPERCASE", &edges(char::is_uppercase));
    print_table("LOWERCASE", &edges(char::is_lowercase));
    print_table("CASE_IGNORABLE", &edges(is_case_ignorable));
    let upper = |c: char| c.to_uppercase().map(u32::from).collect();
    let lower = |c: char| c.to_lowercase().map(u32::from).collect();
    print_table("TO_UPPER", &runs(upper));
    print_table("TO_LOWER", &runs(lower));
    print_table("UPPER_EXPANSIONS", &expansions(upper));
    print_table("LOWER_EXPANSIONS", &expansions(lower));
}

/// Rust does not name this property, but shows it: a final sigma looks through such a character, whether to a
/// letter or to nothing.
fn is_case_ignorable(c: char) -> bool {
    let ends_a_word = |before: &str| format!("{before}{c}Σ").to_lowercase().ends_with('ς');
    ends_a_word("A") && !ends_a_word("")
}

/// The numbers at which a property alternately starts and stops holding.
fn edges(holds: impl Fn(char) -> bool) -> Vec<u32> {
    let at = |code: u32| char::from_u32(code).is_some_and(&holds);
    (1..=u32::from(char::MAX) + 1).filter(|&code| at(code) != at(code - 1)).collect()
}

/// Rows of `first, last, stride, image of first` for the characters that become one other.
fn runs(convert: impl Fn(char) -> Vec<u32>) -> Vec<u32> {
    let mut rows: Vec<[u32; 4]> = Vec::new();
    for c in '\u{80}'..=char::MAX {
        let code = u32::from(c);
        let [image] = convert(c)[..] else { continue };
        if image == code {
            continue;
        }
        match rows.last_mut() {
            Some([first, last, stride, base])
                if image + *first == code + *base && (first == last || code - *last == *stride) =>
            {
                *stride = code - *last;
                *last = code;
            }
            _ => rows.push([code, code, 1, image]),
        }
    }
    rows.concat()
}

/// Rows of a character and the two or three that it becomes, filled up with zero.
fn expansions(convert: impl Fn(char) -> Vec<u32>) -> Vec<u32> {
    let row = |c: char| match convert(c)[..] {
        [first, second] => Some([c.into(), first, second, 0]),
        [first, second, third] => Some([c.into(), first, second, third]),
        _ => None,
    };
    ('\0'..=char::MAX).filter_map(row).flatten().collect()
}

fn print_table(name: &str, numbers: &[u32]) {
    println!("\npub const {name}: bstr = b\"\\");
    for line in numbers.chunks(NUMBERS_A_LINE) {
        let bytes = line.iter().flat_map(|number| number.to_be_bytes().into_iter().skip(1));
        println!("    {}\\", bytes.map(|byte| format!("\\x{byte:02x}")).collect::<String>());
    }
    println!("\";");
}
