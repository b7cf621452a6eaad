//! The rules about items that no expression's type decides.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, HeaderKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Infer;
use crate::solve::Purpose;
use crate::types::{Head, MAX_TYPE_PARTS, Term, Terms};
use crate::walk::{Rows, Scope, Walker};

/// Every user of a type must agree on these, so only its own module may define them.
const HOME_METHODS: [&str; 7] = ["eq", "hash", "to_str", "lt", "lte", "gt", "gte"];

impl Infer<'_> {
    /// Checks an item's header, whether or not anything uses it.
    pub fn validate_header(&mut self, def: DefId) {
        match self.names.def(def).kind {
            DefKind::Struct | DefKind::Enum => self.validate_type(def),
            DefKind::Impl => drop(self.owner_shape(def)),
            DefKind::Alias => drop(self.in_header_frame(def, |infer| {
                let header = infer.names.header(def);
                let generics: Terms = header.generics.iter().map(|_| infer.store.patient()).collect();
                let scope = Scope { item: def, generics: generics.clone(), owner: Term::ERROR };
                let span = infer.names.def(def).span;
                Walker::for_header(infer, scope, &header.code, Rows::AsTypes).expand_alias(def, &generics, span);
                infer.solve_header(&generics);
            })),
            DefKind::Function | DefKind::Const | DefKind::Global => drop(self.written(def)),
            DefKind::Module | DefKind::Variant(_) | DefKind::Primitive => {}
        }
    }

    /// Reports functions of one scope and one signature among `items`.
    pub fn validate_overloads(&mut self, items: &[DefId]) {
        let mut sets: FxHashMap<_, Vec<DefId>> = FxHashMap::default();
        self.open_frame(Purpose::Header);
        for &item in items.iter().filter(|item| self.names.def(**item).kind == DefKind::Function) {
            let def = self.names.def(item);
            let scope = match self.owner_of(item) {
                Some(_) => (Some(def.module), Some(self.extended_head(item))),
                // Two blocks of one function are separate scopes; their functions meet only at a call.
                None if def.parent != Some(def.module) => continue,
                None => (def.parent, None),
            };
            let set = sets.entry((scope, def.name)).or_default();
            for &other in set.iter() {
                let _ = self.accepts_no_more(item, other)
                    && self.accepts_no_more(other, item)
                    && self.check_duplicate(item, other);
            }
            set.push(item);
        }
        self.close_frame();
    }

    /// For two functions that accept the same arguments: reports them, and tells so, if they are defined side by
    /// side and their results do not tell them apart either.
    pub fn check_duplicate(&mut self, a: DefId, b: DefId) -> bool {
        let (mut first, mut second) = (self.names.def(a), self.names.def(b));
        let has_error = self.written(a).has_error || self.written(b).has_error;
        if has_error || first.module != second.module || first.name != second.name || self.results_differ(&[a, b]) {
            return false;
        }
        if second.span < first.span {
            std::mem::swap(&mut first, &mut second);
        }
        let message = format!("`{}` is defined twice with one signature", first.name);
        let diagnostic = Diagnostic::error(Code::DuplicateDefinition, message)
            .label(second.span, "it is defined again here")
            .label(first.span, "it is first defined here")
            .help("overloads must differ in their written parameter types, result type or number of parameters");
        self.diagnostics.push(diagnostic);
        true
    }

    /// Reports what a module defines for other modules' types that only those may, once any of its code is used.
    pub(super) fn validate_module(&mut self, module: DefId) {
        if module.package.is_builtin() || !self.items.validated_modules.insert(module) {
            return;
        }
        for member in HOME_METHODS.into_iter().flat_map(|name| self.names.members(module, Name::from(name))) {
            self.open_frame(Purpose::Header);
            let head = self.extended_head(member);
            let is_at_home = self.home_module(head) == Some(module) || head == Some(Head::Error);
            let misplaced = !is_at_home && self.concerns_one_type(member);
            self.close_frame();
            if misplaced {
                let def = self.names.def(member);
                let message = format!("`{}` of a type belongs in the type's own module", def.name);
                let diagnostic = Diagnostic::error(Code::DuplicateDefinition, message)
                    .label(def.span, "the type already has its own")
                    .help("move it there, or wrap the value in a struct of your own");
                self.diagnostics.push(diagnostic);
            }
        }
    }

    /// Checks the fields of a struct or enum.
    pub fn validate_type(&mut self, def: DefId) {
        if !self.items.validated_types.insert(def) {
            return;
        }
        let (data, header) = (self.data(def), self.names.header(def));
        if !matches!(header.kind, HeaderKind::Struct { is_value: true, .. }) {
            return;
        }
        self.open_frame(Purpose::Header);
        let args = vec![Term::UNIT; header.generics.len()];
        let endless = data.all_fields().find(|field| {
            let ty = self.store.substitute(&field.shape, &args);
            self.holds_by_value(ty, def)
        });
        self.close_frame();
        if let Some(field) = endless {
            let diagnostic = Diagnostic::error(Code::InfiniteType, format!("`{}` contains itself", self.name_of(def)))
                .label(field.span, "through this field, with no reference between")
                .help("drop `value`, or keep the inner values in a list");
            self.diagnostics.push(diagnostic);
        }
    }

    /// Whether a method takes only `self`, or compares it with another of its type.
    fn concerns_one_type(&mut self, method: DefId) -> bool {
        let has_self = self.written(method).has_self;
        let signature = self.instantiate_written(method);
        let head = |term: Term| self.store.head(self.store.resolve(term));
        has_self
            && match signature.params() {
                [_] => true,
                [own, other] => head(*other).is_none() || head(*other) == head(*own),
                _ => false,
            }
    }

    fn holds_by_value(&mut self, ty: Term, def: DefId) -> bool {
        let (mut stack, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(term) = stack.pop().filter(|_| seen.len() < MAX_TYPE_PARTS) {
            let Some(term) = self.store.ground(term).filter(|term| seen.insert(*term)) else { continue };
            let args = self.store.args(term);
            match self.store.head(term) {
                Some(Head::Named(inner)) if inner == def => return true,
                Some(Head::Named(inner)) if self.store.value_structs.contains(&inner) => {
                    stack.extend(self.data(inner).all_fields().map(|field| self.store.substitute(&field.shape, &args)));
                }
                Some(Head::Tuple | Head::Union | Head::Function) => stack.extend(args.iter()),
                _ => {}
            }
        }
        false
    }
}
