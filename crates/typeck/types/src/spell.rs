//! Types as text: for people, and for the linker.

use dino_arena::deep;
use dino_nir::{DefId, LangItem, Names};
use rustc_hash::FxHashMap;

use crate::{Head, Store, Term};

/// Spells types as the language writes them.
pub struct Spelling<'a> {
    store: &'a Store,
    names: &'a dyn Names,
    /// Any other variable is `_`.
    pub variables: FxHashMap<Term, String>,
    /// The type to show in place of a variable.
    pub stand_in: Box<dyn Fn(Term) -> Option<Term> + 'a>,
    enclosing: Vec<Term>,
    parts_left: usize,
}

impl<'a> Spelling<'a> {
    /// A type of few distinct parts can still be exponentially long.
    const MAX_PARTS: usize = 2_000;

    pub fn new(store: &'a Store, names: &'a dyn Names) -> Self {
        Self {
            store,
            names,
            variables: FxHashMap::default(),
            stand_in: Box::new(|_| None),
            enclosing: Vec::new(),
            parts_left: 0,
        }
    }

    pub fn spell(&mut self, term: Term) -> String {
        self.parts_left = Self::MAX_PARTS;
        self.part(term)
    }

    fn part(&mut self, term: Term) -> String {
        let stand_in = Some(self.store.resolve(term)).filter(|_| self.store.is_unknown(term)).and_then(&self.stand_in);
        let term = self.store.resolve(stand_in.unwrap_or(term));
        let Some(head) = self.store.head(term) else {
            let literal = self.store.as_literal(term).map(|types| types.preferred().name());
            return self.variables.get(&term).map(String::as_str).or(literal).unwrap_or("_").to_owned();
        };
        let children = self.store.children(term);
        if self.parts_left == 0 || self.enclosing.contains(&term) {
            return "...".to_owned();
        }
        self.parts_left -= 1;
        self.enclosing.push(term);
        let args = children.iter().map(|child| {
            let text = deep(|| self.part(*child));
            let takes_what_follows = head == Head::Union && self.store.head(*child) == Some(Head::Function);
            if takes_what_follows { format!("({text})") } else { text }
        });
        let args = args.collect();
        self.enclosing.pop();
        compose(self.store, head, args, |def| {
            let def = self.names.def(def);
            (def.lang != Some(LangItem::List)).then(|| def.name.to_string())
        })
    }
}

/// Names that depend on a type's structure alone, so that separately compiled code agrees on them.
#[derive(Default)]
pub struct Symbols(FxHashMap<Term, String>);

impl Symbols {
    /// Of a ground term.
    pub fn of(&mut self, store: &Store, names: &dyn Names, term: Term) -> String {
        if let Some(symbol) = self.0.get(&term) {
            return symbol.clone();
        }
        let symbol = self.unrolled(store, names, term, &mut Vec::new());
        self.0.insert(term, symbol.clone());
        symbol
    }

    /// Keeps a long name readable at its start and unique by a hash.
    pub fn shorten(text: String) -> String {
        const LONGEST: usize = 120;
        if text.len() <= LONGEST {
            return text;
        }
        let start = &text[..text.floor_char_boundary(LONGEST / 2)];
        format!("{start}#{}", &blake3::hash(text.as_bytes()).to_hex()[..32])
    }

    fn unrolled(&mut self, store: &Store, names: &dyn Names, term: Term, enclosing: &mut Vec<Term>) -> String {
        if let Some(distance) = enclosing.iter().rev().position(|outer| *outer == term) {
            return format!("^{distance}");
        }
        let interned = &store.interned[term];
        enclosing.push(term);
        let args =
            interned.args.iter().map(|arg| {
                let in_same_cycle = interned.cycle.is_some() && store.interned[*arg].cycle == interned.cycle;
                deep(|| {
                    if in_same_cycle {
                        self.unrolled(store, names, *arg, enclosing)
                    } else {
                        self.of(store, names, *arg)
                    }
                })
            });
        let args = args.collect();
        enclosing.pop();
        let text = compose(store, interned.head, args, |id| match names.def(id).lang {
            // Several types have this mark.
            Some(LangItem::Unsendable) | None => Some(names.unique_path(id)),
            Some(lang) => (lang != LangItem::List).then(|| lang.name().to_owned()),
        });
        Self::shorten(if matches!(interned.head, Head::Union | Head::Function) { format!("({text})") } else { text })
    }
}

/// `name` gives `None` for the list type.
fn compose(store: &Store, head: Head, mut args: Vec<String>, name: impl Fn(DefId) -> Option<String>) -> String {
    match head {
        Head::Never => "never".to_owned(),
        Head::Nil => "nil".to_owned(),
        Head::Bool => "bool".to_owned(),
        Head::Char => "char".to_owned(),
        Head::Error => "_".to_owned(),
        Head::Number(number) => number.name().to_owned(),
        Head::Named(def) => match name(def) {
            None => format!("[{}]", args.join(", ")),
            Some(name) if args.is_empty() => name,
            Some(name) => format!("{name}<{}>", args.join(", ")),
        },
        Head::Tuple if args.len() == 1 => format!("({},)", args[0]),
        Head::Tuple => format!("({})", args.join(", ")),
        Head::Record(fields) | Head::Row(fields) => {
            let names = store.field_names(fields);
            let fields = names.iter().zip(args).map(|(name, ty)| format!("{name}: {ty}"));
            let rest = matches!(head, Head::Row(_)).then(|| "..".to_owned());
            format!("{{{}}}", fields.chain(rest).collect::<Vec<_>>().join(", "))
        }
        Head::Union => {
            args.sort_by_cached_key(|member| (member == "nil", member.to_lowercase(), member.clone()));
            match &args[..] {
                [member, nil] if nil == "nil" => format!("{member}?"),
                _ => args.join(" | "),
            }
        }
        Head::Function => {
            let result = args.pop().unwrap_or_default();
            format!("fn({}) -> {result}", args.join(", "))
        }
    }
}
