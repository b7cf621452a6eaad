//! Which items of a module may use its globals, or the variables of a script.
//!
//! It goes by names alone, and so resolves nothing. To find too many users costs only time.

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::{Change, DefId, DefKind, ModuleVariable, ModuleVariableKind, ModuleVariables};
use dino_syntax::ast::ExprKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{OuterName, Survey, outermost};
use crate::context::Context;
use crate::definitions::{Defaulted, LoadedFile, Site};
use crate::walk::{self, Node};

/// A name, and whether it is that of a member.
type Key = (Name, bool);

#[derive(Default)]
struct Graph {
    keys: FxHashMap<DefId, Key>,
    /// What each item names, and where.
    mentions: FxHashMap<DefId, Vec<(Key, u32)>>,
    users: FxHashMap<Key, Vec<DefId>>,
}

pub(super) fn variables(cx: Context, file: &LoadedFile, module: DefId) -> ModuleVariables {
    let is_item = |def: &DefId| {
        let def = cx.defs.def(*def);
        def.module == module && matches!(def.kind, DefKind::Function | DefKind::Global)
    };
    let items: Vec<DefId> = file.defs().filter(is_item).collect();
    let mut graph = Graph::default();
    items.iter().for_each(|item| graph.add(cx, file, *item));
    let mut found = ModuleVariables { script: file.script().filter(|_| module == file.module), ..Default::default() };
    let direct_users = match found.script {
        Some(main) => script_variables(cx, file, &cx.surveys.around(cx, file, main), &graph, &items, &mut found),
        None => globals(cx, &graph, &items, &mut found),
    };
    for (variable, mut pending) in direct_users.into_iter().enumerate() {
        pending.extend(found.script);
        let mut seen = FxHashSet::default();
        while let Some(user) = pending.pop() {
            let used = found.used_by.entry(user).or_default();
            if used.last() == Some(&variable) {
                continue;
            }
            used.push(variable);
            let key @ (name, is_member) = graph.keys[&user];
            if seen.insert(key) {
                pending.extend(graph.users.get(&key).into_iter().flatten());
                found.used_by_members.entry(name).or_default().extend(is_member.then_some(variable));
            }
        }
    }
    found.users = items.into_iter().filter(|item| found.used_by.contains_key(item)).collect();
    found
}

/// Adds the globals, and gives the items that name each.
fn globals(cx: Context, graph: &Graph, items: &[DefId], found: &mut ModuleVariables) -> Vec<Vec<DefId>> {
    let globals = items.iter().filter(|item| cx.defs.def(**item).kind == DefKind::Global);
    let add = |global: &DefId| {
        found.all.push(ModuleVariable { span: cx.defs.def(*global).span, kind: ModuleVariableKind::Global(*global) });
        graph.users.get(&graph.keys[global]).cloned().unwrap_or_default()
    };
    globals.map(add).collect()
}

/// Adds the variables that functions capture and the types that those see them at, and gives the users of each.
fn script_variables(
    cx: Context,
    file: &LoadedFile,
    survey: &Survey,
    graph: &Graph,
    items: &[DefId],
    found: &mut ModuleVariables,
) -> Vec<Vec<DefId>> {
    let first_uses = graph.first_uses(cx, file, items);
    let (mut users, mut positions) = (Vec::<Vec<DefId>>::new(), FxHashMap::default());
    let mut note = |span: Span, test: Option<u32>, user: DefId| {
        let position = *positions.entry((span, test)).or_insert_with(|| {
            let kind = test.map_or(ModuleVariableKind::Script, ModuleVariableKind::Narrowed);
            found.all.push(ModuleVariable { span, kind });
            users.push(Vec::new());
            users.len() - 1
        });
        users[position].push(user);
        position
    };
    for &item in items {
        // A function in a block is handed its narrowed types by the one around it.
        let root = outermost(cx, item);
        let limit = first_uses.get(&root).map_or(u32::MAX, |first| *first).min(cx.defs.def(root).span.start);
        for (_, offset) in &graph.mentions[&item] {
            let Some(OuterName::Variable(variable)) = survey.outer_names.get(offset) else { continue };
            if !variable.of_script || !survey.captured.contains_key(&variable.span.start) {
                continue;
            }
            note(variable.span, None, item);
            let tests = survey.script_tests.get(&variable.span.start).map_or(&[][..], Vec::as_slice);
            let before = &tests[..tests.partition_point(|(_, end)| *end <= limit)];
            if let Some((test, _)) = before.last().filter(|_| survey.change(variable.span) != Change::Reassigned) {
                found.narrowed_for.entry(root).or_default().push(note(variable.span, Some(*test), root));
            }
        }
    }
    users
}

impl Graph {
    fn add(&mut self, cx: Context, file: &LoadedFile, def: DefId) {
        let (ast, Site { item, default, .. }, mut mentions) = (&*file.ast, file.site(def), Vec::new());
        // The default of a field is reached without its name, as an operator is.
        let of_field = default.filter(|default| matches!(default.of, Defaulted::Field(_)));
        walk::descend(ast, of_field.map_or(Node::Item(item), |default| Node::Expr(default.value)), &mut |node| {
            let Node::Expr(expr) = node else { return !matches!(node, Node::Item(inner) if inner != item) };
            match &ast[expr].kind {
                ExprKind::Field { name, .. } => mentions.push(((name.name, true), name.span.start)),
                ExprKind::Path(path) => {
                    let name = path.last().name;
                    mentions.push(((name.name, false), name.span.start));
                    mentions.extend((path.segments.len() > 1).then_some(((name.name, true), name.span.start)));
                }
                _ => {}
            }
            true
        });
        for (key, _) in &mentions {
            let users = self.users.entry(*key).or_default();
            users.extend((users.last() != Some(&def)).then_some(def));
        }
        self.keys.insert(def, (cx.defs.def(def).name, cx.defs.block_of(def).is_some() || of_field.is_some()));
        self.mentions.insert(def, mentions);
    }

    /// The first place in a script that may lead to each function. A method, or a function that is imported under
    /// another name, can be reached without its own, and so from anywhere.
    fn first_uses(&self, cx: Context, file: &LoadedFile, items: &[DefId]) -> FxHashMap<DefId, u32> {
        let mut named: FxHashMap<Key, Vec<DefId>> = FxHashMap::default();
        items.iter().for_each(|item| named.entry(self.keys[item]).or_default().push(*item));
        let imported = file.imports().filter_map(|id| Some(cx.defs.import(file.module.package, id).path.last()?.name));
        let mut starts: Vec<(Key, u32)> = imported.map(|name| ((name, false), 0)).collect();
        starts.extend(named.keys().filter(|(_, is_member)| *is_member).map(|key| (*key, 0)));
        starts.extend(file.script().into_iter().flat_map(|main| &self.mentions[&main]));
        starts.sort_by_key(|(_, offset)| *offset);
        let mut first = FxHashMap::default();
        for (key, offset) in starts {
            let mut pending = vec![key];
            while let Some(key) = pending.pop() {
                for item in named.remove(&key).unwrap_or_default() {
                    first.insert(item, offset);
                    pending.extend(self.mentions[&item].iter().map(|(key, _)| *key));
                }
            }
        }
        first
    }
}
