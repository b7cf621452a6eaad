//! The answer to each kind of request.

pub mod completion;
pub mod edits;
pub mod hints;
pub mod hover;
pub mod references;
pub mod rename;
pub mod signature;
pub mod symbols;

/// Whether the letters that were typed are in a name, in their order and in any case.
fn is_abbreviation(typed: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    typed.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
}

fn markdown(value: String) -> lsp_types::MarkupContent {
    lsp_types::MarkupContent::new(lsp_types::MarkupKind::Markdown, value)
}
