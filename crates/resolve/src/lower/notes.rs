//! Lowering an item once more, for a tool, to note what each name in it means.

use dino_nir::{Code, DefId, ExprKind, Ident, Names, PatKind};
use dino_syntax::ast;

use super::paths::{TypeName, Value};
use super::{Lowerer, idents, lowering};
use crate::walk::Node;
use crate::{Meaning, Mention, Resolver};

/// The paths, variables and type parameters of an item's header and body.
pub(crate) fn mentions(resolver: &Resolver, def: DefId) -> Vec<Mention> {
    let noted = |lower: fn(&mut Lowerer)| {
        lowering(resolver, def, |mut lowerer| {
            lowerer.notes = Some(Vec::new());
            lower(&mut lowerer);
            [lowerer.notes.unwrap_or_default(), variables(&lowerer.code)].concat()
        })
    };
    let mut mentions = noted(|lowerer| drop(lowerer.header()));
    if resolver.has_body(def) {
        mentions.extend(noted(|lowerer| drop(lowerer.body())));
    }
    let declared = |name, span| Mention::new(Ident { name, span }, Meaning::TypeParameter(span));
    mentions.extend(resolver.header(def).generics.iter().map(|param| declared(param.name, param.span)));
    mentions
}

impl Lowerer<'_> {
    pub(super) fn note_value(&mut self, value: &Value, path: &ast::Path) {
        if self.notes.is_none() {
            return;
        }
        let names = idents(path);
        let (&name, prefix) = names.split_last().expect("a path has a segment");
        let (defs, through) = match *value {
            Value::Local(_) => return,
            Value::Functions(ref found) => (found.defs.to_vec(), None),
            Value::Item(def) => (vec![def], None),
            Value::Variant(ty, def) => (vec![def], Some(ty)),
            Value::Member(ty) => (self.resolver.members_of(self.place(), self.named_type(ty), name.name), Some(ty)),
        };
        match through {
            Some(ty) => self.note_type(ty, prefix),
            None => self.note_modules(prefix),
        }
        self.note(defs.into_iter().map(|def| Mention { path: path.span, ..Mention::new(name, Meaning::Item(def)) }));
    }

    pub(super) fn note_type(&mut self, ty: TypeName, path: &[Ident]) {
        let Some((&name, prefix)) = path.split_last().filter(|_| self.notes.is_some()) else { return };
        let meaning = match ty {
            TypeName::Param(index) => Some(Meaning::TypeParameter(self.generics[index as usize].span)),
            TypeName::Def(def) => Some(Meaning::Item(def)),
            TypeName::SelfType | TypeName::Never => self.named_type(ty).map(Meaning::Item),
        };
        self.note_modules(prefix);
        self.note(meaning.map(|meaning| Mention::new(name, meaning)));
    }

    /// A rename must reach into a branch that is ruled out today.
    pub(super) fn note_dead(&mut self, branch: Node) {
        match branch {
            Node::Block(block) if self.notes.is_some() => _ = self.block(block),
            Node::Expr(expr) if self.notes.is_some() => _ = self.expr(expr),
            _ => {}
        }
    }

    fn note_modules(&mut self, path: &[Ident]) {
        self.note(self.resolver.qualifiers(self.place(), path));
    }

    fn note(&mut self, mentions: impl IntoIterator<Item = Mention>) {
        self.notes.get_or_insert_default().extend(mentions);
    }
}

fn variables(code: &Code) -> Vec<Mention> {
    let bound = code.pats.values().filter_map(|pat| match pat.kind {
        PatKind::Bind(local) => Some((pat.span, local)),
        _ => None,
    });
    let used = code.exprs.values().filter_map(|expr| match expr.kind {
        ExprKind::Local(local) => Some((expr.span, local)),
        _ => None,
    });
    let declared = code.locals.iter().map(|(id, local)| (local.span, id));
    let mention = |(span, id)| {
        let local: &dino_nir::Local = &code.locals[id];
        Mention::new(Ident { name: local.name, span }, Meaning::Variable(local.span))
    };
    declared.chain(bound).chain(used).map(mention).collect()
}
