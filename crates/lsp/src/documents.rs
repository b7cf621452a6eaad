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
    /// For real paths, the path by which the editor last reached them, which may go through links.
    spellings: Arc<BTreeMap<PathBuf, PathBuf>>,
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

    pub fn spell(&mut self, real: PathBuf, spelled: PathBuf) {
        Arc::make_mut(&mut self.spellings).insert(real, spelled);
    }

    pub fn uri(&self, path: &Path) -> Uri {
        if let Some((uri, _)) = self.labels.get(path) {
            return uri.clone();
        }
        let through = |outer: &Path| {
            Some(PathBuf::from_iter(self.spellings.get(outer)?.iter().chain(path.strip_prefix(outer).ok()?)))
        };
        let spelled = path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned());
        Uri(format!("file://{}", utf8_percent_encode(&spelled.to_string_lossy(), ESCAPED_IN_A_PATH)))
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
    let rest = uri.0.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file")).map(|(_, rest)| rest);
    // The host, with its `//`, may be left out.
    let path = rest.and_then(|rest| rest.strip_prefix("//").map_or(Some(rest), |host| Some(&host[host.find('/')?..])));
    match path.filter(|path| path.starts_with('/')) {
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
        for uri in ["file://localhost/a/b", "file:/a/b", "FILE:///a/b"] {
            assert_eq!(path_of(&uri.into()), Path::new("/a/b"), "{uri}");
        }
        assert_eq!(path_of(&"untitled:A/1".into()), Path::new("/dev/null/untitled%3AA%2F1"));
    }
}
