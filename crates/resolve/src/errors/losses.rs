//! Which missing names a syntax error accounts for.

use dino_arena::Name;
use dino_diagnostics::SourceFile;
use dino_syntax::ast;
use rustc_hash::FxHashSet;

use crate::definitions::LoadedFile;
use crate::walk::{self, Node};

/// The names that the syntax errors of a file may have swallowed the definition or import of.
pub(super) enum Losses {
    Any,
    Among(FxHashSet<Name>),
}

impl Losses {
    /// A word that was parsed as a use of a name, on a line with no error, is no lost definition. Any other may be.
    pub fn of(file: &LoadedFile, source: &SourceFile) -> Self {
        let text = source.text.as_deref().unwrap_or_default();
        let is_lost_wildcard = |item: &ast::Item| {
            let lost = text.get(item.span.start as usize..item.span.end as usize).unwrap_or_default();
            matches!(item.kind, ast::ItemKind::Error) && lost.contains("use") && lost.contains('*')
        };
        if file.ast.root.items.is_empty() || file.ast.nodes.items.values().any(is_lost_wildcard) {
            return Self::Any;
        }
        let line = |offset| source.line_starts.partition_point(|start| *start <= offset);
        let damaged_lines: FxHashSet<usize> = file.errors.iter().map(|error| line(error.start)).collect();
        let mut uses = FxHashSet::default();
        for item in &file.ast.root.items {
            walk::descend(&file.ast, Node::Item(*item), &mut |node| {
                let segments = walk::path_in(&file.ast, node).into_iter().flat_map(|path| &path.segments);
                let starts = segments.map(|segment| segment.name.span.start);
                uses.extend(starts.filter(|start| !damaged_lines.contains(&line(*start))));
                true
            });
        }
        let mut names = FxHashSet::default();
        let mut offset = 0;
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        for piece in text.split_inclusive(is_separator) {
            if !uses.contains(&offset) {
                names.insert(Name::from(piece.trim_end_matches(is_separator)));
            }
            offset += piece.len() as u32;
        }
        Self::Among(names)
    }

    pub fn includes(&self, name: Name) -> bool {
        match self {
            Self::Any => true,
            Self::Among(names) => names.contains(&name),
        }
    }
}
