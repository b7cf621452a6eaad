//! What other files can see of a file without reading the bodies of its functions. It holds no positions, so moving
//! code leaves it as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use dino_arena::deep;
use dino_syntax::ast::{self, Item, ItemId, ItemKind, TypeKind, UseKind, UseTree};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::encoding::Fingerprint;
use crate::words::{Word, Words, names_in};

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    pub declarations: Vec<Declaration>,
    /// Of the whole file.
    pub words: Words,
    /// Whether one of its modules has all the names of another file's.
    pub has_wildcard: bool,
    /// What its imports call things with `as`.
    pub aliases: Words,
}

#[derive(Serialize, Deserialize)]
pub struct Declaration {
    /// What code must mention to be concerned with it. An `impl` block goes by its type, and all that is in a `mod` by
    /// that. It is absent for what no name shows: a wildcard import, and methods for another file's type.
    pub name: Option<Word>,
    surface: Fingerprint,
    pub mentions: Words,
    pub is_import: bool,
    #[serde(skip)]
    range: Range<u32>,
}

impl Outline {
    pub fn of(file: &ast::File, text: &str) -> Self {
        let mut reader = Reader { file, text, in_blocks: in_blocks(file), own_types: FxHashSet::default() };
        let items = file.root.items.iter().filter(|item| Some(**item) != file.root.script).map(|item| &file[*item]);
        reader
            .own_types
            .extend(items.clone().filter(|item| is_type(item)).flat_map(|item| item.kind.name()).map(|it| it.name));
        let mut declarations = Vec::from_iter(items.clone().flat_map(|item| reader.declarations(item)));
        if file.root.script.is_some() {
            // Its statements lie between the items, and may have blocks with items of their own.
            let is_plain = items.clone().map(|item| reader.inside(item).len()).sum::<usize>() == reader.in_blocks.len();
            let (name, surface) = if is_plain { (Some(Word::of("main")), "") } else { (None, text) };
            declarations.push(Declaration::new(name, &[surface], 0..u32::MAX));
        }
        let mut imports = Vec::new();
        for item in file.nodes.items.values() {
            if let ItemKind::Use(tree) = &item.kind {
                each_import(tree, &mut Vec::new(), &mut |_, kind| imports.push(kind));
            }
        }
        let alias = |kind: &&UseKind| if let UseKind::Single { alias } = kind { *alias } else { None };
        Self {
            declarations,
            words: names_in(text).map(Word::of).collect(),
            has_wildcard: has_wildcard(file, &file.root.items, 0),
            aliases: imports.iter().filter_map(alias).map(|alias| Word::of(&alias.name)).collect(),
        }
    }

    /// The [`Declaration::name`]s under which anything differs.
    pub fn differences(&self, other: &Self) -> Vec<Option<Word>> {
        let mut surfaces = BTreeMap::<_, [Vec<Fingerprint>; 2]>::new();
        for (side, outline) in [self, other].into_iter().enumerate() {
            outline.declarations.iter().for_each(|it| surfaces.entry(it.name).or_default()[side].push(it.surface));
        }
        surfaces.into_iter().filter(|(_, [own, others])| own != others).map(|(name, _)| name).collect()
    }

    /// The [`Declaration::name`] of what is at an offset. It is for an outline that has not been stored.
    pub fn name_at(&self, offset: u32) -> Option<Word> {
        let after = self.declarations.partition_point(|it| it.range.end <= offset);
        self.declarations[after..]
            .iter()
            .take(1)
            .chain(self.declarations.last())
            .find(|it| it.range.contains(&offset))?
            .name
    }
}

impl Declaration {
    fn new(name: Option<Word>, texts: &[&str], range: Range<u32>) -> Self {
        let mut mentions = Vec::from_iter(texts.iter().copied().flat_map(names_in).map(Word::of));
        // Where it is declared, its own name stands for nothing else.
        if let Some(own) = mentions.iter().position(|word| Some(*word) == name) {
            mentions.swap_remove(own);
        }
        Self { name, surface: Fingerprint::of(&texts), mentions: Words::from_iter(mentions), is_import: false, range }
    }
}

struct Reader<'a> {
    file: &'a ast::File,
    text: &'a str,
    in_blocks: Vec<&'a Item>,
    own_types: FxHashSet<dino_arena::Name>,
}

impl<'a> Reader<'a> {
    fn declarations(&self, item: &'a Item) -> Vec<Declaration> {
        let name_of = |item: &Item| item.kind.name().map(|name| Word::of(&name.name));
        let name = match &item.kind {
            ItemKind::Use(tree) => return self.imports(item, tree),
            ItemKind::Extern(block) if block.name.is_none() => {
                let head = self.slice(item.span.start, block.members.span.start);
                let members = block.members.items.iter().map(|member| &self.file[*member]);
                return members.map(|member| self.declaration(member, name_of(member), vec![head])).collect();
            }
            ItemKind::Impl(block) => self.own_type(block),
            _ => name_of(item),
        };
        vec![self.declaration(item, name, Vec::new())]
    }

    fn declaration(&self, item: &'a Item, name: Option<Word>, mut texts: Vec<&'a str>) -> Declaration {
        self.add_surface(item, &mut texts);
        // The whole module sees the methods of a block.
        let has_methods = self.inside(item).iter().any(|inner| matches!(inner.kind, ItemKind::Impl(_)));
        Declaration::new(name.filter(|_| !has_methods), &texts, item.span.start..item.span.end)
    }

    fn add_surface(&self, item: &'a Item, texts: &mut Vec<&'a str>) {
        let (end, members) = match (&item.kind, members_of(item)) {
            // A type that is declared in a body can be returned from it.
            (ItemKind::Function(ast::Function { body: Some(body), .. }), _) if self.inside(item).is_empty() => {
                (self.file[*body].span.start + 1, &[][..])
            }
            (_, Some((start, members))) => (start, members),
            _ => (item.span.end, &[][..]),
        };
        texts.push(self.slice(item.span.start, end));
        members.iter().for_each(|member| deep(|| self.add_surface(&self.file[*member], texts)));
        texts.push("}");
    }

    fn imports(&self, item: &Item, tree: &'a UseTree) -> Vec<Declaration> {
        let (head, mut imports) = (self.slice(item.span.start, tree.span.start), Vec::new());
        each_import(tree, &mut Vec::new(), &mut |path, kind| {
            let name = match kind {
                UseKind::Single { alias: Some(alias) } => Some(alias.name.as_str()),
                UseKind::Single { alias: None } => path.iter().copied().rfind(|name| *name != "self"),
                _ => None,
            };
            let texts = [&[head], path, name.as_slice()].concat();
            let import = Declaration::new(name.map(Word::of), &texts, item.span.start..item.span.end);
            imports.push(Declaration { is_import: true, ..import });
        });
        imports
    }

    /// The type that a block extends, if the file declares it.
    fn own_type(&self, block: &ast::Impl) -> Option<Word> {
        let TypeKind::Path(path) = &self.file[block.ty].kind else { return None };
        let [ast::PathSegment { name, .. }] = &path.segments[..] else { return None };
        let is_parameter = block.generics.iter().flat_map(|list| &list.items).any(|generic| generic.name == name.name);
        (self.own_types.contains(&name.name) && !is_parameter).then(|| Word::of(&name.name))
    }

    fn inside(&self, item: &Item) -> &[&'a Item] {
        let after = |offset| self.in_blocks.partition_point(|inner| inner.span.start < offset);
        &self.in_blocks[after(item.span.start)..after(item.span.end)]
    }

    /// Only a file with syntax errors has spans that are out of order.
    fn slice(&self, start: u32, end: u32) -> &'a str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }
}

/// The types and `impl` blocks that are written in blocks, by position.
fn in_blocks(file: &ast::File) -> Vec<&Item> {
    let (mut pending, mut outside) = (file.root.items.clone(), FxHashSet::default());
    while let Some(item) = pending.pop() {
        outside.insert(item);
        pending.extend(members_of(&file[item]).into_iter().flat_map(|(_, members)| members));
    }
    let inner = file.nodes.items.iter().filter(|(id, _)| !outside.contains(id)).map(|(_, item)| item);
    let mut found = Vec::from_iter(inner.filter(|item| is_type(item) || matches!(item.kind, ItemKind::Impl(_))));
    found.sort_by_key(|item| item.span.start);
    found
}

/// Among items that are inside `depth` levels of `mod`.
fn has_wildcard(file: &ast::File, items: &[ItemId], depth: usize) -> bool {
    items.iter().any(|item| match &file[*item].kind {
        ItemKind::Module { module, .. } => deep(|| has_wildcard(file, &module.items, depth + 1)),
        ItemKind::Use(tree) => {
            let mut found = false;
            each_import(tree, &mut Vec::new(), &mut |path, kind| {
                let stays_in_file = path.len() <= depth && path.iter().all(|name| *name == "super");
                found |= matches!(kind, UseKind::Wildcard(_)) && !stays_in_file;
            });
            found
        }
        _ => false,
    })
}

fn is_type(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Struct(_) | ItemKind::Enum(_) | ItemKind::Interface(_))
}

/// With where their list starts.
fn members_of(item: &Item) -> Option<(u32, &[ItemId])> {
    match &item.kind {
        ItemKind::Impl(ast::Impl { members, .. })
        | ItemKind::Interface(ast::Interface { members, .. })
        | ItemKind::Extern(ast::Extern { members, .. }) => Some((members.span.start, &members.items)),
        ItemKind::Module { module, braces, .. } => Some((braces.start, &module.items)),
        _ => None,
    }
}

/// Shows the whole path of each single import and wildcard.
fn each_import<'a>(tree: &'a UseTree, path: &mut Vec<&'a str>, visit: &mut impl FnMut(&[&'a str], &'a UseKind)) {
    let outer = path.len();
    path.extend(tree.path.iter().map(|segment| segment.name.as_str()));
    match &tree.kind {
        UseKind::Group(trees) => trees.items.iter().for_each(|inner| deep(|| each_import(inner, path, visit))),
        kind => visit(path, kind),
    }
    path.truncate(outer);
}
