//! Checking every instance that the roots reach, and handing each failure to the call that can mend it.

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Entry, InstanceId, Protocol};
use dino_nir::{DefId, DefKind, LangItem};

use super::Key;
use super::derive::protocol_name;
use crate::context::Infer;
use crate::solve::Failure;
use crate::types::{Head, Term};
use crate::{MAX_GROWTH, MAX_INSTANCES_PER_CALL};

impl Infer<'_> {
    pub fn check_program(&mut self, main: DefId) -> Option<Entry> {
        let span = self.names.def(main).span;
        if self.written(main).arity > 0 {
            let diagnostic = Diagnostic::error(Code::NoMain, "`main` takes no parameters").label(span, "this has some");
            self.diagnostics.push(diagnostic.help("the command line is `std::env::args()`"));
            return None;
        }
        self.check_entry(main, &[Term::UNIT, Term::INT], |result| {
            Diagnostic::error(Code::TypeMismatch, format!("`main` gives `{result}`"))
                .label(span, "it must give `()`, an `int` exit status or a `Result`")
                .help("end its last expression with `;`; with `?` in it, end it with `Ok(())`")
        })
    }

    pub fn check_test(&mut self, test: DefId) -> Option<Entry> {
        let span = self.names.def(test).span;
        self.check_entry(test, &[Term::UNIT], |result| {
            Diagnostic::error(Code::TypeMismatch, format!("this test gives `{result}`, which nothing would look at"))
                .label(span, "it must give `()` or a `Result`")
                .help("check the value with `assert` or `assert_eq`; with `?` in the test, end it with `Ok(())`")
        })
    }

    /// The function must give a `Result` or one of `plain`, or not return.
    fn check_entry(&mut self, main: DefId, plain: &[Term], refuse: impl FnOnce(String) -> Diagnostic) -> Option<Entry> {
        let span = self.names.def(main).span;
        let found = self.root_instance(main, &[]);
        let entry = self.reach_root(found)?;
        let result = Term::from_ty(self.instance(entry).result);
        let mut error_to_str = None;
        if self.store.head(result) == Some(self.lang.result) {
            let error = self.store.args(result)[1];
            let found = self.protocol_call(Protocol::ToStr, error);
            let through_main =
                |failures: Vec<Failure>| failures.iter().map(|it| it.through(main, span, "to_str".into())).collect();
            error_to_str = self.reach_root(found.map_err(through_main));
        } else if result != Term::NEVER && !plain.contains(&result) && !self.store.has_error(result) {
            let diagnostic = refuse(self.spell(result));
            self.diagnostics.push(diagnostic);
        }
        let roots: Vec<InstanceId> = std::iter::once(entry).chain(error_to_str).collect();
        Some(Entry { main: entry, error_to_str, globals: self.order_globals(&roots) })
    }

    pub fn check_items(&mut self, items: &[DefId]) -> Vec<InstanceId> {
        let (roots, functions) = self.check_roots(items);
        self.order_globals(&roots);
        functions
    }

    /// Gives the instances of the items that are not generic, and of the functions among those.
    pub(super) fn check_roots(&mut self, items: &[DefId]) -> (Vec<InstanceId>, Vec<InstanceId>) {
        let (mut roots, mut functions) = (Vec::new(), Vec::new());
        self.validate_overloads(items);
        for &item in items {
            self.validate_header(item);
            let kind = self.names.def(item).kind;
            if !matches!(kind, DefKind::Function | DefKind::Const | DefKind::Global) {
                continue;
            }
            let written = self.written(item);
            if !written.has_body {
                if written.is_fixed() && !written.has_error {
                    let terms = self.instantiate_written(item).terms;
                    let declared = self.instances.intern(Key::Item(item, terms, Default::default()));
                    self.reach_root(Ok(declared));
                }
                continue;
            }
            let Some(scheme) = self.finished_scheme(item).filter(|scheme| !scheme.member().is_generic()) else {
                continue;
            };
            let signature = &scheme.member().signature;
            let found = match signature.result().is_ground() {
                true => Ok(self.instances.intern(Key::Item(item, signature.terms.clone(), Default::default()))),
                // An open result may be what chooses an overload, so only a use can check it.
                false if !scheme.scheme.requirements.is_empty() => continue,
                false => self.root_instance(item, signature.params()),
            };
            let root = self.reach_root(found);
            roots.extend(root);
            functions.extend(root.filter(|_| kind == DefKind::Function));
        }
        (roots, functions)
    }

    /// Checks the definitions of the types in a ground type, which the next stage will lay out.
    pub(super) fn note_type(&mut self, ty: Term) {
        if ty.as_number().is_some() || !self.instances.noted_types.insert(ty) {
            return;
        }
        let args = self.store.args(ty);
        args.iter().for_each(|arg| deep(|| self.note_type(*arg)));
        if let Some(Head::Named(def)) = self.store.head(ty) {
            self.validate_type(def);
            // The fields at one set of arguments name every definition that they do at any.
            let representative = self.store.con(Head::Named(def), args.iter().map(|_| Term::UNIT));
            if representative != ty {
                return deep(|| self.note_type(representative));
            }
            self.fields_of(ty).into_iter().flatten().for_each(|(_, field)| deep(|| self.note_type(field)));
        }
    }

    pub(super) fn reach_root(&mut self, found: Result<InstanceId, Vec<Failure>>) -> Option<InstanceId> {
        let failures = match found {
            Ok(root) => {
                self.reach(root);
                self.instances.abandoned = false;
                self.instances.record(root).failures.clone()
            }
            Err(ref failures) => failures.clone(),
        };
        failures.into_iter().for_each(|failure| self.report(failure));
        found.ok()
    }

    pub(super) fn reach(&mut self, id: InstanceId) {
        if self.instances.abandoned || std::mem::replace(&mut self.instances.record(id).reached, true) {
            return;
        }
        let Some((def, size)) = self.measure(id) else { return self.reach_callees(id) };
        let outer = self.instances.growth.get(&def).copied();
        let growth = outer.map_or(0, |(growth, last)| growth + u32::from(size > last));
        self.instances.reached_by_call += 1;
        if growth > MAX_GROWTH || self.instances.reached_by_call > MAX_INSTANCES_PER_CALL {
            let span = self.names.def(def).span;
            let diagnostic = if growth > MAX_GROWTH { self.endless(def, span) } else { too_many_instances(span) };
            self.instances.record(id).failures.push(Failure::new(def, diagnostic));
            self.instances.abandoned = true;
            return;
        }
        self.instances.growth.insert(def, (growth, size));
        deep(|| self.reach_callees(id));
        match outer {
            Some(outer) => self.instances.growth.insert(def, outer),
            None => self.instances.growth.remove(&def),
        };
    }

    fn reach_callees(&mut self, id: InstanceId) {
        self.instance(id);
        let is_generic = self.instances.record(id).is_generic;
        let mut failures = std::mem::take(&mut self.instances.record(id).failures);
        let reached_before = self.instances.reached_by_call;
        for edge in self.instances.record(id).callees.clone() {
            if self.is_left_alone(edge.callee) {
                continue;
            }
            if !is_generic {
                (self.instances.reached_by_call, self.instances.abandoned) = (0, false);
            }
            deep(|| self.reach(edge.callee));
            for failure in self.instances.record(edge.callee).failures.clone() {
                let name = self.instance_name(edge.callee);
                failures.push(edge.call.map_or(failure.clone(), |(caller, span)| failure.through(caller, span, name)));
            }
        }
        if is_generic {
            Failure::keep_distinct(&mut failures);
            self.instances.record(id).failures = failures;
        } else {
            (self.instances.reached_by_call, self.instances.abandoned) = (reached_before, false);
            failures.into_iter().for_each(|failure| self.report(failure));
        }
    }

    /// The function or type that the instance is of, and the size of its types.
    fn measure(&self, id: InstanceId) -> Option<(DefId, usize)> {
        match self.instances.key(id) {
            Key::Item(def, terms, _) => Some((*def, terms.iter().map(|term| self.store.weight(*term)).sum())),
            Key::Derived(_, ty) => Some((self.lang.def_of(self.store.head(*ty)?)?, self.store.weight(*ty))),
            Key::Constructor(..) => None,
        }
    }

    fn instance_name(&self, id: InstanceId) -> Name {
        match self.instances.key(id) {
            Key::Item(def, ..) => match self.names.def(*def).lang {
                Some(LangItem::ToStrByWriting | LangItem::WriteByToStr) => "to_str".into(),
                Some(LangItem::MapFind | LangItem::MapInsert | LangItem::SetInsert) => "hash".into(),
                _ => self.name_of(*def),
            },
            Key::Derived(protocol, _) => protocol_name(*protocol).into(),
            Key::Constructor(..) => Name::default(),
        }
    }
}

fn too_many_instances(span: dino_diagnostics::Span) -> Diagnostic {
    let message = format!("one call leads to more than {MAX_INSTANCES_PER_CALL} instances of generic functions");
    Diagnostic::error(Code::InstantiationLimit, message)
        .label(span, "this is used at very many types")
        .help("use fewer distinct types, for example by wrapping the values in one `enum`")
}
