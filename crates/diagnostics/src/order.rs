//! The order in which diagnostics are shown, which is not the order in which they were found.

use crate::{Diagnostic, SourceMap};

/// Sorts by file name and position, those with no place first, and keeps one of each that reads the same.
pub fn sort_and_deduplicate(diagnostics: &mut Vec<Diagnostic>, sources: &SourceMap) {
    let places = |diagnostic: &Diagnostic| -> Vec<_> {
        let spans = diagnostic.labels.iter().map(|label| label.span);
        spans.map(|span| (sources[span.file].name.as_str(), span.start, span.end)).collect()
    };
    let key = |found: &Diagnostic| {
        let places = places(found);
        (places.first().copied(), found.code, found.message.clone(), places, found.help.clone())
    };
    diagnostics.sort_by_cached_key(key);
    diagnostics.dedup_by(|later, earlier| key(later) == key(earlier));
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Code, FileId, SourceFile, Span};

    #[test]
    fn the_order_of_discovery_does_not_show() {
        let sources: SourceMap =
            ["b", "a"].map(|name| Arc::new(SourceFile::new(name.into(), "xy".into()))).into_iter().collect();
        let at =
            |file, start| Diagnostic::error(Code::Syntax, "").label(Span { file: FileId(file), start, end: 2 }, "");
        let mut found = vec![at(0, 0), at(1, 1), at(0, 0), at(1, 0)];
        sort_and_deduplicate(&mut found, &sources);
        assert_eq!(found, [at(1, 0), at(1, 1), at(0, 0)]);
    }
}
