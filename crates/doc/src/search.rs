//! The index that `assets/search.js` searches. It is a script, since a page opened from a file may not fetch one.

use rustc_hash::FxHashSet;

use crate::catalog::keyword;
use crate::{Site, markdown};

impl Site<'_, '_> {
    /// A row for each address: full name, kind, address and summary. The package that was asked for comes first.
    pub fn search_index(&self) -> String {
        let mut shown = self.catalog.shown.clone();
        shown.sort_by_cached_key(|def| std::cmp::Reverse(self.catalog.trail(*def)[0].package));
        let mut seen = FxHashSet::default();
        let rows = shown.into_iter().filter(|def| seen.insert(self.catalog[*def].url())).map(|def| {
            let entry = &self.catalog[def];
            let summary = markdown::summary_text(&self.resolver.docs(def), &|path| self.locate("", def, path));
            format!(
                "{},\n",
                serde_json::json!([self.catalog.full_name(def), keyword(entry.kind), entry.url(), summary])
            )
        });
        format!("const SEARCH_INDEX = [\n{}];\n", rows.collect::<String>())
    }
}
