//! The types of `prim` that the language's own syntax makes or takes apart.

use dino_hir::Protocol;
use dino_nir::{DefId, DefKind, LangItem, Names, Number};

use crate::{Head, Store, Term};

#[derive(Clone, Copy)]
pub struct LangTypes {
    pub str: Term,
    pub bstr: Term,
    pub builder: Term,
    pub list: Head,
    pub map: Head,
    pub set: Head,
    pub range: Head,
    pub range_from: Head,
    pub range_to: Head,
    pub steps: Head,
    pub iter: Head,
    pub result: Head,
    pub complex: Option<DefId>,
}

impl LangTypes {
    pub fn new(names: &dyn Names, store: &mut Store) -> LangTypes {
        let mut head = |item| {
            let def = names.lang(item);
            store.value_structs.extend(def.filter(|def| is_value_struct(names, *def)));
            def.map_or(Head::Error, Head::Named)
        };
        let [str, bstr, builder, list, map, set, range, range_from, range_to, steps, result] = {
            use LangItem::*;
            [Str, Bstr, Builder, List, Map, Set, Range, RangeFrom, RangeTo, Steps, Result].map(&mut head)
        };
        let iter = head(LangItem::Iter);
        let [str, bstr, builder] = [str, bstr, builder].map(|head| store.con(head, []));
        LangTypes {
            str,
            bstr,
            builder,
            list,
            map,
            set,
            range,
            range_from,
            range_to,
            steps,
            iter,
            result,
            complex: names.lang(LangItem::Complex),
        }
    }

    /// What the method of a protocol gives. A `hash` of the user's may give any other integer type too.
    pub fn result_of(&self, protocol: Protocol) -> Term {
        match protocol {
            Protocol::Eq | Protocol::Lt => Term::BOOL,
            Protocol::Hash | Protocol::HashInto => Term::INT,
            Protocol::ToStr => self.str,
            Protocol::Write => Term::UNIT,
        }
    }

    /// The definition that gives a type its fields or variants.
    pub fn def_of(&self, head: Head) -> Option<DefId> {
        match head {
            Head::Named(def) => Some(def),
            Head::Number(Number::Complex) => self.complex,
            _ => None,
        }
    }
}

impl Store {
    /// The type that a struct, enum, interface or `extern` type has with these arguments.
    pub fn named(&mut self, names: &dyn Names, def: DefId, args: &[Term]) -> Term {
        let head = self.head_of_type(names, def);
        self.con(head, args.iter().copied())
    }

    pub(crate) fn head_of_type(&mut self, names: &dyn Names, def: DefId) -> Head {
        self.value_structs.extend(is_value_struct(names, def).then_some(def));
        self.interfaces.extend((names.def(def).kind == DefKind::Interface).then_some(def));
        head_of(names, def)
    }
}

fn head_of(names: &dyn Names, def: DefId) -> Head {
    match names.def(def).lang {
        Some(LangItem::Bool) => Head::Bool,
        Some(LangItem::Char) => Head::Char,
        item => item.and_then(LangItem::as_number).map_or(Head::Named(def), Head::Number),
    }
}

fn is_value_struct(names: &dyn Names, def: DefId) -> bool {
    names.def(def).kind == DefKind::Struct
        && matches!(names.header(def).kind, dino_nir::HeaderKind::Struct { is_value: true, .. })
}
