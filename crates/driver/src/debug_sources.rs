//! What debug information says of source files and variables.

use std::cell::RefCell;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, SourceFile, Span};
use dino_resolve::Sources;
use rustc_hash::FxHashMap;

use crate::modules::Modules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DebugInfo {
    None,
    /// For a `.dpk`, which holds no variable's name and does not depend on where its source is.
    Lines,
    /// With variables, and with paths that lead to the source from any folder.
    Full,
}

pub struct DebugSources<'a> {
    modules: &'a Modules,
    level: DebugInfo,
    paths: RefCell<FxHashMap<FileId, Name>>,
    texts: RefCell<FxHashMap<FileId, Arc<SourceFile>>>,
}

impl<'a> DebugSources<'a> {
    pub fn new(modules: &'a Modules, level: DebugInfo) -> Option<Self> {
        let (paths, texts) = Default::default();
        (level != DebugInfo::None).then_some(Self { modules, level, paths, texts })
    }
}

impl dino_mir::DebugSources for DebugSources<'_> {
    fn path(&self, id: FileId) -> Name {
        *self.paths.borrow_mut().entry(id).or_insert_with(|| {
            let file = self.modules.file(id);
            let path = self.modules.path_of(&file).filter(|_| self.level == DebugInfo::Full);
            path.map_or_else(|| Name::from(&file.name), |path| Name::from(&path.to_string_lossy()))
        })
    }

    /// A compiled package has no names, so they come from its source, if that is at hand.
    fn variable_name(&self, span: Span) -> Option<Name> {
        if self.level != DebugInfo::Full {
            return None;
        }
        let mut texts = self.texts.borrow_mut();
        let file = texts.entry(span.file).or_insert_with(|| self.modules.with_text(span.file));
        file.text.as_ref()?.get(span.start as usize..span.end as usize).map(Name::from)
    }
}
