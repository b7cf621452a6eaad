//! The files that are open in the editor, and the addresses by which it knows files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_diagnostics::SourceFile;
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::Unsaved;
use crate::text::Text;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Default)]
pub struct Documents {
    pub texts: Unsaved,
    /// The editor's own spelling of each address, and its version of the text.
    labels: BTreeMap<PathBuf, (Uri, i32)>,
}

impl Documents {
    pub fn set(&mut self, path: PathBuf, uri: Uri, version: i32, text: &str) {
        self.replace_text(path.clone(), text);
        self.labels.insert(path, (uri, version));
    }

    pub fn replace_text(&mut self, path: PathBuf, text: &str) {
        Arc::make_mut(&mut self.texts).insert(path, text.into());
    }

    pub fn close(&mut self, path: &Path) {
        Arc::make_mut(&mut self.texts).remove(path);
        self.labels.remove(path);
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        self.labels.get(path).map(|(_, version)| *version)
    }

    pub fn uri(&self, path: &Path) -> Uri {
        let of_path = || Uri(format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED_IN_A_PATH)));
        self.labels.get(path).map_or_else(of_path, |(uri, _)| uri.clone())
    }

    /// `None` for what no editor can open, such as a file of a compiled package.
    pub fn text(&self, file: Arc<SourceFile>) -> Option<Text> {
        let path = Some(Path::new(&file.name)).filter(|path| path.is_absolute() && file.text.is_some())?;
        let has_mark = self.texts.get(path).is_some_and(|text| text.starts_with('\u{feff}'));
        Some(Text::new(self.uri(path), file, has_mark))
    }
}

/// A text that is no file, such as one that has no name yet, gets a path that nothing on disk has.
pub fn path_of(uri: &Uri) -> PathBuf {
    match uri.0.strip_prefix("file://").and_then(|rest| Some(&rest[rest.find('/')?..])) {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().as_ref().into(),
        None => Path::new("/dev/null").join(utf8_percent_encode(&uri.0, NON_ALPHANUMERIC).to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_survives_its_address() {
        let path = Path::new("/a b/é#?%20/🦕.dino");
        let uri = Documents::default().uri(path);
        assert_eq!(uri.0, "file:///a%20b/%C3%A9%23%3F%2520/%F0%9F%A6%95.dino");
        assert_eq!(path_of(&uri), path);
        assert_eq!(path_of(&"file://localhost/a".into()), Path::new("/a"));
        assert_eq!(path_of(&"untitled:A/1".into()), Path::new("/dev/null/untitled%3AA%2F1"));
    }
}
