//! Links to other items: those that a comment names, and the types in a signature.

use dino_arena::Name;
use dino_nir::{DefId, DefKind, Names};
use unicode_ident::is_xid_continue;

use crate::Site;
use crate::html::{Href, Text};

const KEYWORDS: [&str; 9] = ["const", "enum", "fn", "impl", "let", "struct", "type", "value", "where"];

/// In each method, `root` leads from the page that is being written to the site's folder.
impl Site<'_, '_> {
    /// `text`, linked to `def` if that is shown.
    pub fn link(&self, root: &str, def: DefId, text: &str) -> String {
        match self.catalog.get(def) {
            Some(entry) => format!("<a href=\"{root}{}\">{}</a>", Href(&entry.url()), Text(text)),
            None => Text(text).to_string(),
        }
    }

    /// The address of what a comment on `from` means by `path`: a member of its own type, or what is in scope there.
    pub fn locate(&self, root: &str, from: DefId, path: &str) -> Option<String> {
        let path = path.strip_suffix("()").unwrap_or(path);
        let is_name = |name: &str| !name.is_empty() && name.chars().all(is_xid_continue);
        path.split("::").all(is_name).then_some(())?;
        let holders = [Some(from), self.catalog.get(from).and_then(|entry| entry.holder)];
        let own_type = holders.into_iter().flatten().find(|def| self.catalog.get(*def).is_some_and(|it| it.is_type()));
        let member = |ty| self.catalog.member(ty, Name::from(path.strip_prefix("Self::").unwrap_or(path)));
        let in_scope = || {
            let path: Vec<Name> = path.split("::").map(Name::from).collect();
            self.resolver.look_up(self.resolver.def(from).module, &path)
        };
        let def = if path == "Self" { own_type } else { own_type.and_then(member).or_else(in_scope) };
        Some(format!("{root}{}", self.catalog.get(def?)?.url()))
    }

    /// The signature of `def`, with its keywords marked and its types linked.
    pub fn signature_html(&self, root: &str, def: DefId, signature: &str) -> String {
        let mut html = String::new();
        let (mut rest, variables) = (signature, type_variables(signature));
        while let Some(start) = rest.find(is_xid_continue) {
            let (before, from_word) = rest.split_at(start);
            let (word, after) = from_word.split_at(path_length(from_word));
            // A field, a method or a parameter may have the name of a type or of a keyword.
            let is_declared = html.ends_with("fn</b>") && before == " " || variables.contains(&word);
            let is_other = is_declared || before.ends_with(['.', '"']) || after.starts_with(':');
            html += &Text(before).to_string();
            html += &match self.type_named(def, word).filter(|_| !is_other) {
                Some(ty) => self.link(root, ty, word),
                None if KEYWORDS.contains(&word) && !is_other => format!("<b>{word}</b>"),
                None => Text(word).to_string(),
            };
            rest = after;
        }
        html + &Text(rest).to_string()
    }

    /// An inferred signature may name a type that is not in scope. That is linked if only one can be meant.
    fn type_named(&self, from: DefId, path: &str) -> Option<DefId> {
        let path: Vec<Name> = path.split("::").map(Name::from).collect();
        let def = self.resolver.def(from);
        let generic = def.parent.filter(|_| matches!(def.kind, DefKind::Variant(_))).unwrap_or(from);
        if self.resolver.header(generic).generics.iter().any(|param| [param.name] == path[..]) {
            return None;
        }
        match self.resolver.look_up(def.module, &path) {
            Some(found) => self.catalog.get(found)?.is_type().then_some(found),
            // The checker calls what it leaves open by single letters.
            None => path.last().filter(|name| name.len() > 1).and_then(|name| self.catalog.only_type(*name)),
        }
        .filter(|found| *found != from)
    }
}

/// What stands between the angle brackets of `fn name<A, B>(…`.
fn type_variables(signature: &str) -> Vec<&str> {
    let head = signature.strip_prefix("fn ").and_then(|rest| rest.split('(').next());
    head.unwrap_or_default().split(['<', '>', ',', ' ']).skip(1).collect()
}

/// Of the `a::b::C` that `text` starts with.
fn path_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].find(|next| !is_xid_continue(next)).unwrap_or(text.len() - length);
        match text[length..].strip_prefix("::") {
            Some(rest) if rest.starts_with(is_xid_continue) => length += "::".len(),
            _ => return length,
        }
    }
}
