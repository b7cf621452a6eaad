//! The end of a text that someone is still typing, for completion.

use dino_arena::Name;

pub fn is_in_word(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

/// What comes before the word that ends the text, and that word, which may be empty.
pub fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_in_word).len())
}

/// The `a` and `b` of a text that ends with `a::b::`.
pub fn path_prefix(mut text: &str) -> Vec<Name> {
    let mut prefix = Vec::new();
    while let Some((before, name)) = text.strip_suffix("::").map(split_last_word) {
        prefix.insert(0, Name::from(name));
        text = before;
    }
    prefix
}

/// What comes before the `.` that ends the text. The dots of a range do not count.
pub fn before_dot(text: &str) -> Option<&str> {
    text.strip_suffix('.').filter(|before| !before.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_taken_apart_from_its_end() {
        assert_eq!(split_last_word("1 + größe"), ("1 + ", "größe"));
        assert_eq!(path_prefix("f(std::fs::"), ["std", "fs"].map(Name::from));
        assert_eq!((before_dot("xs."), before_dot("0..")), (Some("xs"), None));
    }
}
