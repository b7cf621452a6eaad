//! Changing the dependencies of a manifest, and nothing else in it.

use std::path::{Path, PathBuf};

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, SourceMap, closest};
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use super::git::Pins;
use super::graph;
use super::manifest::{self, Place};
use crate::output;
use crate::report::{Report, Result, io_error};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const DEPENDENCIES: &str = "dependencies";

#[derive(Clone)]
pub struct Editor {
    folder: PathBuf,
    document: DocumentMut,
    has_mark: bool,
    has_crlf: bool,
}

impl Editor {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(manifest::FILE_NAME);
        let bytes = std::fs::read(&path).map_err(|error| io_error("read", &path, &error))?;
        // Only a manifest that cannot be edited is judged now, since the edit may be what mends it.
        str::from_utf8(&bytes).ok().and_then(|text| Self::of(folder, text)).ok_or_else(|| {
            let mut sources = SourceMap::new();
            Report::new(manifest::read(folder, None, &mut sources).err().unwrap_or_default(), sources)
        })
    }

    fn of(folder: &Path, text: &str) -> Option<Self> {
        let document: DocumentMut = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n").parse().ok()?;
        let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let is_editable = document.get(DEPENDENCIES).is_none_or(Item::is_table_like);
        is_editable.then(|| Self {
            folder: folder.to_owned(),
            document,
            has_mark: text.starts_with(BYTE_ORDER_MARK),
            has_crlf,
        })
    }

    /// The name of the package at `place`. The manifest's other dependencies play no part, since one may be another
    /// version of it.
    pub fn name_at(&self, place: &Place, pins: &mut Pins) -> Result<Name> {
        let mut alone = self.clone();
        alone.dependencies().clear();
        alone.set("new", place);
        let packages = graph::load(&self.folder, Some(&alone.text()), pins)?;
        let root = packages.values().next_back().expect("the root is last");
        Ok(packages[root.dependencies[0].1].name)
    }

    /// Adds the dependency, or replaces the one of that key where it stands.
    pub fn set(&mut self, key: &str, place: &Place) {
        let keys = place.written();
        match self.dependencies().get_mut(key).and_then(Item::as_table_like_mut) {
            Some(table) => {
                let stale = table.iter().map(|(name, _)| name.to_owned());
                let stale: Vec<_> = stale.filter(|name| keys.iter().all(|(kept, _)| kept != name)).collect();
                stale.iter().for_each(|name| _ = table.remove(name));
                keys.into_iter().for_each(|(name, text)| set_text(table, name, text));
            }
            None => _ = self.dependencies().insert(key, InlineTable::from_iter(keys).into()),
        }
        if let Some(table) =
            self.dependencies().get_mut(key).and_then(Item::as_inline_table_mut).filter(|it| !it.is_dotted())
        {
            table.fmt();
        }
    }

    pub fn remove(&mut self, key: &str) -> Result<()> {
        if self.dependencies().remove(key).is_some() {
            return Ok(());
        }
        let error = Diagnostic::error(Code::Manifest, format!("the manifest has no dependency `{key}`"));
        let meant = closest(key, self.dependencies().iter().map(|(name, _)| name));
        Err(meant.into_iter().fold(error, |error, meant| error.help(format!("did you mean `{meant}`?"))).into())
    }

    /// Writes the manifest and the lock file, if every dependency can be found.
    pub fn save(&self, pins: &mut Pins) -> Result<()> {
        let (path, text) = (self.folder.join(manifest::FILE_NAME), self.text());
        graph::load(&self.folder, Some(&text), pins)?;
        pins.save()?;
        Ok(output::rewrite(&path, text.as_bytes()).map_err(|error| io_error("write", &path, &error))?)
    }

    fn dependencies(&mut self) -> &mut dyn TableLike {
        let item = self.document.entry(DEPENDENCIES).or_insert_with(toml_edit::table);
        item.as_table_like_mut().expect("opening has checked it")
    }

    fn text(&self) -> String {
        let text = self.document.to_string().replace('\n', if self.has_crlf { "\r\n" } else { "\n" });
        format!("{}{text}", if self.has_mark { BYTE_ORDER_MARK } else { "" })
    }
}

/// Keeps the comments around an earlier value.
fn set_text(table: &mut dyn TableLike, key: &str, text: String) {
    let mut new = Value::from(text);
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => _ = table.insert(key, new.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let mut editor = Editor::of(Path::new(""), before).unwrap();
        editor.set("geo", &Place::Folder("../geo".into()));
        assert_eq!(editor.text(), after);
    }

    #[test]
    fn a_new_dependency_leaves_the_rest_as_it_was() {
        let new = "geo = { path = \"../geo\" }";
        check("[package] # ours\nname='a'", &format!("[package] # ours\nname='a'\n\n[dependencies]\n{new}\n"));
        check(
            "\u{feff}[dependencies]\r\n# why\r\nz.path  = 'z' # é\r\n\r\n# next\r\n[package]\r\n",
            &format!("\u{feff}[dependencies]\r\n# why\r\nz.path  = 'z' # é\r\n{new}\r\n\r\n# next\r\n[package]\r\n"),
        );
    }

    #[test]
    fn any_manifest_that_can_be_read_can_be_edited() {
        // The escapes, and an inline table with line breaks and a last comma, need TOML 1.1.
        let text = "[package]\nname = \"\\x61\\e\"\n[dependencies]\nz = {\n  path = 'z', # why\n}\n";
        assert!(text.parse::<toml::Table>().is_ok());
        check(text, &format!("{text}geo = {{ path = \"../geo\" }}\n"));
    }

    #[test]
    fn a_replaced_dependency_keeps_its_form_and_its_comments() {
        check(
            "[dependencies]\n# a\ngeo  = { git = 'x', tag = 'y' } # b\n",
            "[dependencies]\n# a\ngeo  = { path = \"../geo\" } # b\n",
        );
        check("[dependencies.geo] # a\npath = 'x' # b\n", "[dependencies.geo] # a\npath = \"../geo\" # b\n");
        check("[dependencies]\ngeo.path = 'x' # a\n", "[dependencies]\ngeo.path = \"../geo\" # a\n");
    }
}
