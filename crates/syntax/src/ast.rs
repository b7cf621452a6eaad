//! The syntax tree: everything that was written, with exact spans.
//!
//! A [`File`] owns every item, expression, block, pattern and type in flat arenas, and nodes name their children by
//! id, so no tree is too deep to drop. Chains (`a + b + …`, `a.f().g()…`, `else if`) have no limit on their length:
//! walk them through [`dino_arena::deep`]. Walk from [`File::root`], since an arena may hold nodes that error recovery
//! abandoned.
//!
//! Each `Error` node stands for text that has been reported already: later stages say nothing more about it.

mod expr;
mod item;
mod literal;
mod operator;
mod pattern;
mod types;

use std::ops::Index;

use dino_arena::{Arena, id};
use dino_diagnostics::Span;

pub use dino_vocabulary::{Ident, Number, Padding, UnaryOp};
pub use expr::*;
pub use item::*;
pub use literal::*;
pub use operator::*;
pub use pattern::*;
pub use types::*;

id!(pub ItemId);
id!(pub ExprId);
id!(pub BlockId);
id!(pub PatternId);
id!(pub TypeId);

/// One parsed source file. Index it by any id: `file[expr]`.
#[derive(Clone, Debug)]
pub struct File {
    /// The whole text.
    pub span: Span,
    /// The `#!` first line, without its line end.
    pub shebang: Option<Span>,
    pub root: Module,
    /// Every comment, documentation included, in order.
    pub comments: Vec<Comment>,
    pub nodes: Nodes,
}

impl File {
    /// The body of a script's `main`. It has no tail and no items.
    pub fn script_body(&self) -> Option<BlockId> {
        if let ItemKind::Function(main) = &self[self.root.script?].kind { main.body } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    pub items: Arena<ItemId, Item>,
    pub exprs: Arena<ExprId, Expr>,
    pub blocks: Arena<BlockId, Block>,
    pub patterns: Arena<PatternId, Pattern>,
    pub types: Arena<TypeId, Type>,
}

/// The contents of a file or of `mod name { … }`.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its `//!` lines.
    pub docs: Option<Docs>,
    pub items: Vec<ItemId>,
    /// In a script, the first of `items`: a `main` that is not written, whose body has the statements of the file.
    pub script: Option<ItemId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub kind: CommentKind,
    /// With its markers, without its line end.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// `// …`
    Line,
    /// `/* … */`
    Block,
    /// `/// …`
    OuterDoc,
    /// `//! …`
    InnerDoc,
}

/// A run of documentation comments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Docs {
    /// The lines joined by `\n`, each without its marker and the one space after it.
    pub text: String,
    pub span: Span,
}

/// A list between delimiters.
#[derive(Clone, Debug)]
pub struct Delimited<T> {
    pub items: Vec<T>,
    /// From the opening delimiter to the closing one.
    pub span: Span,
    /// Some of the list could not be read and has been reported, so do not complain of what it lacks.
    pub broken: bool,
}

/// `a::b::c`, `Stack<int>` (in a type) or `Stack::<int>::new`. Never empty.
#[derive(Clone, Debug)]
pub struct Path {
    pub segments: Vec<PathSegment>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PathSegment {
    /// The keywords `package`, `self`, `super` and `Self` appear as names of that spelling, in any position.
    pub name: Ident,
    pub type_args: Option<Delimited<TypeId>>,
}

impl Path {
    pub fn last(&self) -> &PathSegment {
        &self.segments[self.segments.len() - 1]
    }
}

macro_rules! index_by {
    ($($id:ident => $arena:ident: $node:ident,)*) => {$(
        impl Index<$id> for Nodes {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }

        impl Index<$id> for File {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.nodes[id]
            }
        }
    )*};
}

index_by! {
    ItemId => items: Item,
    ExprId => exprs: Expr,
    BlockId => blocks: Block,
    PatternId => patterns: Pattern,
    TypeId => types: Type,
}
