//! Values that outlive the process, though they are full of its definitions, files and types.

use std::hash::Hash;

use dino_arena::Name;
use dino_diagnostics::FileId;
use dino_nir::{DefId, DefIndex, Names, PkgId};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::term::FieldsId;
use crate::{HasIds, Head, Id, Portable, Store, Term};

/// Each id in the value is a position in one of the tables.
#[derive(Serialize, Deserialize)]
pub struct Relocatable<T> {
    value: T,
    /// By their unique paths.
    defs: Vec<Name>,
    /// Each by the position of a definition in it.
    files: Vec<u32>,
    fields: Vec<Vec<Name>>,
    /// The ground ones, but for those that are the same in every store.
    types: Portable,
}

impl<T: HasIds> Relocatable<T> {
    /// `None` if it has an [`Id::Other`], or a span in a file of which it names nothing.
    pub fn of(mut value: T, store: &mut Store, names: &dyn Names) -> Option<Self> {
        let (mut defs, mut files, mut fields, mut types) = Default::default();
        let mut has_other = false;
        value.each_id(&mut |id| match id {
            Id::Def(def) | Id::Head(Head::Named(def)) => {
                *def = DefId { package: PkgId(0), index: DefIndex(position(&mut defs, *def)) };
            }
            Id::File(file) => *file = FileId(position(&mut files, *file)),
            Id::Fields(list) | Id::Head(Head::Record(list) | Head::Row(list)) => {
                *list = FieldsId(position(&mut fields, *list));
            }
            Id::Term(term) if is_of_one_store(*term) => {
                *term = Term::interned(Term::CONSTANTS + position(&mut types, *term) as usize);
            }
            Id::Term(_) | Id::Head(_) => {}
            Id::Other => has_other = true,
        });
        let types = Portable::of(&store.shape(&Vec::from_iter(types)), store, names);
        let def_in = |file: FileId| {
            let mut named = defs.iter().copied().chain(types.named_types().filter_map(|path| names.find(path)));
            let def = named.find(|def| names.def(*def).span.file == file)?;
            drop(named);
            Some(position(&mut defs, def))
        };
        let files = files.into_iter().map(def_in).collect::<Option<_>>().filter(|_| !has_other)?;
        let defs = defs.iter().map(|def| Name::from(&names.unique_path(*def))).collect();
        let fields = fields.iter().map(|list| store.field_names(*list).to_vec()).collect();
        Some(Self { value, defs, files, fields, types })
    }

    /// `None` if something that it names is not found.
    pub fn into_value(self, store: &mut Store, names: &dyn Names) -> Option<T> {
        let Self { mut value, defs, files, fields, types } = self;
        let defs: Vec<DefId> = defs.into_iter().map(|path| names.find(path)).collect::<Option<_>>()?;
        let files = Vec::from_iter(files.into_iter().map(|def| names.def(defs[def as usize]).span.file));
        let fields = Vec::from_iter(fields.into_iter().map(|list| store.fields_id(list.into())));
        let types = types.to_shape(store, names)?.roots;
        value.each_id(&mut |id| match id {
            Id::Def(def) => *def = defs[def.index.0 as usize],
            Id::File(file) => *file = files[file.0 as usize],
            Id::Fields(list) | Id::Head(Head::Record(list) | Head::Row(list)) => *list = fields[list.0 as usize],
            Id::Term(term) if is_of_one_store(*term) => *term = types[term.index() - Term::CONSTANTS],
            Id::Head(head) if let Head::Named(def) = *head => {
                *head = store.head_of_type(names, defs[def.index.0 as usize]);
            }
            Id::Term(_) | Id::Head(_) | Id::Other => {}
        });
        Some(value)
    }
}

fn position<T: Eq + Hash>(table: &mut IndexSet<T>, entry: T) -> u32 {
    table.insert_full(entry).0 as u32
}

/// The nodes of a shape are numbered by the shape, and need no table.
fn is_of_one_store(term: Term) -> bool {
    term.is_ground() && term.index() >= Term::CONSTANTS
}
