//! Types that outlive the process: each definition in them goes by its unique path.

use dino_arena::{Name, deep};
use dino_nir::{Names, Number};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::term::Node;
use crate::{Head, NumberSet, Shape, Store, Symbols, Term, Var};

/// A [`Shape`] that does not depend on the order in which anything was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Portable {
    parts: Vec<Part>,
    roots: Vec<u32>,
}

/// A part names its arguments by their positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Part {
    Variable {
        literal: Option<NumberSet>,
        refuses_nil: bool,
    },
    /// The head, if its position among those of the constant terms says all.
    Plain(u8),
    Named(Name, Vec<u32>),
    Tuple(Vec<u32>),
    Record(Vec<Name>, Vec<u32>),
    Row(Vec<Name>, Vec<u32>),
    Union(Vec<u32>),
    Function(Vec<u32>),
}

impl Portable {
    pub fn of(shape: &Shape, store: &Store, names: &dyn Names) -> Self {
        let (parts, positions, symbols) = Default::default();
        let mut writer = Writer { shape, store, names, parts, positions, symbols };
        let roots = shape.roots.iter().map(|root| writer.write(*root)).collect();
        Self { parts: writer.parts, roots }
    }

    /// `None` if a type that it names is gone, or takes other arguments now.
    pub fn to_shape(&self, store: &mut Store, names: &dyn Names) -> Option<Shape> {
        let nodes = self.parts.iter().map(|part| part.to_node(store, names)).collect::<Option<_>>()?;
        let raw = Shape::of_nodes(nodes, self.roots.iter().map(|root| Term::node(*root as usize)).collect());
        Some(store.scratch(|store| {
            let roots = store.instantiate(&raw);
            store.shape(&roots)
        }))
    }

    /// Whether it has neither a variable nor a function in it.
    pub fn is_plain_data(&self) -> bool {
        !self.parts.iter().any(|part| matches!(part, Part::Variable { .. } | Part::Function(_)))
    }

    /// The unique paths of the structs, enums and interfaces in it.
    pub fn named_types(&self) -> impl Iterator<Item = Name> {
        self.parts.iter().filter_map(|part| if let Part::Named(path, _) = part { Some(*path) } else { None })
    }
}

impl Part {
    fn to_node(&self, store: &mut Store, names: &dyn Names) -> Option<Node> {
        let (head, args) = match self {
            &Self::Variable { literal, refuses_nil } => return Some(Node::Var(Var::told(literal, refuses_nil))),
            &Self::Plain(position) => (plain_heads().nth(position.into())?, &[][..]),
            Self::Named(path, args) => {
                let def = names.find(*path).filter(|def| names.def(*def).kind.is_type())?;
                if names.header(def).generics.len() != args.len() {
                    return None;
                }
                (store.head_of_type(names, def), &args[..])
            }
            Self::Tuple(args) => (Head::Tuple, &args[..]),
            Self::Record(fields, args) => (Head::Record(store.fields_id(fields[..].into())), &args[..]),
            Self::Row(fields, args) => (Head::Row(store.fields_id(fields[..].into())), &args[..]),
            Self::Union(args) => (Head::Union, &args[..]),
            Self::Function(args) => (Head::Function, &args[..]),
        };
        Some(Node::Con(head, args.iter().map(|arg| Term::node(*arg as usize)).collect()))
    }
}

fn plain_heads() -> impl Iterator<Item = Head> {
    Term::FIRST_HEADS.into_iter().chain(Number::ALL.map(Head::Number))
}

struct Writer<'a> {
    shape: &'a Shape,
    store: &'a Store,
    names: &'a dyn Names,
    parts: Vec<Part>,
    positions: FxHashMap<Term, u32>,
    symbols: Symbols,
}

impl Writer<'_> {
    fn write(&mut self, term: Term) -> u32 {
        if let Some(position) = self.positions.get(&term) {
            return *position;
        }
        let position = self.parts.len();
        self.positions.insert(term, position as u32);
        self.parts.push(Part::Plain(0));
        self.parts[position] = match self.shape.node(term) {
            Some(Node::Con(head, args)) => self.constructed(*head, args.to_vec()),
            Some(Node::Var(var)) => Part::Variable { literal: var.literal, refuses_nil: var.refuses_nil },
            Some(Node::Same(_) | Node::Bound(..)) => unreachable!("a shape has only resolved nodes"),
            None => {
                let interned = &self.store.interned[term];
                self.constructed(interned.head, interned.args.to_vec())
            }
        };
        position as u32
    }

    fn constructed(&mut self, head: Head, mut args: Vec<Term>) -> Part {
        if head == Head::Union {
            self.order_ground_members(&mut args);
        }
        let args = args.into_iter().map(|arg| deep(|| self.write(arg))).collect();
        match head {
            Head::Named(def) => Part::Named(Name::from(&self.names.unique_path(def)), args),
            Head::Tuple => Part::Tuple(args),
            Head::Record(fields) => Part::Record(self.store.field_names(fields).to_vec(), args),
            Head::Row(fields) => Part::Row(self.store.field_names(fields).to_vec(), args),
            Head::Union => Part::Union(args),
            Head::Function => Part::Function(args),
            _ => Part::Plain(plain_heads().take_while(|other| *other != head).count() as u8),
        }
    }

    /// Their own order is that in which they were first met.
    fn order_ground_members(&mut self, members: &mut [Term]) {
        let mut ground: Vec<Term> = members.iter().copied().filter(|member| member.is_ground()).collect();
        ground.sort_by_cached_key(|member| self.symbols.of(self.store, self.names, *member));
        members.iter_mut().filter(|member| member.is_ground()).zip(ground).for_each(|(place, member)| *place = member);
    }
}
