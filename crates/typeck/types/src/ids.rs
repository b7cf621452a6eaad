//! Finding the numbers in a value that mean something only to this process.

use std::rc::Rc;

use dino_diagnostics::{FileId, Span};
use dino_nir::DefId;

use crate::term::FieldsId;
use crate::{Head, Term};

pub enum Id<'a> {
    Def(&'a mut DefId),
    File(&'a mut FileId),
    Term(&'a mut Term),
    Head(&'a mut Head),
    Fields(&'a mut FieldsId),
    /// Something else, which no other process could be given.
    Other,
}

pub trait HasIds {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id));
}

/// Implements [`HasIds`] for a struct. The fields that have no ids follow a `;`, so that a new one cannot be forgotten.
#[macro_export]
macro_rules! has_ids {
    ($name:ident { $($field:ident),+ $(; $($plain:ident),+)? }) => {
        impl $crate::HasIds for $name {
            fn each_id(&mut self, visit: &mut dyn FnMut($crate::Id)) {
                let Self { $($field,)+ $($($plain: _),+)? } = self;
                $($field.each_id(visit);)+
            }
        }
    };
}

impl HasIds for DefId {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        visit(Id::Def(self));
    }
}

impl HasIds for Span {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        visit(Id::File(&mut self.file));
    }
}

impl HasIds for Term {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        visit(Id::Term(self));
    }
}

impl<T: HasIds> HasIds for [T] {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        self.iter_mut().for_each(|part| part.each_id(visit));
    }
}

impl<T: HasIds> HasIds for Option<T> {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        self.as_mut_slice().each_id(visit);
    }
}

impl<T: HasIds + Clone> HasIds for Rc<T> {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        Rc::make_mut(self).each_id(visit);
    }
}

impl<T: HasIds + Clone> HasIds for Rc<[T]> {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        Rc::make_mut(self).each_id(visit);
    }
}
