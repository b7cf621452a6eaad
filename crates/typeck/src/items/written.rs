//! Signatures as they are written, which is all that choosing an overload, or calling an annotated function, needs.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, DefKind, Header, HeaderKind};

use crate::context::Infer;
use crate::solve::Purpose;
use crate::types::{Fit, Head, Shape, Term, Terms, Trial};
use crate::walk::{Rows, Scope, Walker};

/// Of a function; a constant or global is one with no parameters.
pub struct Written {
    pub(super) shape: Shape,
    pub generics: usize,
    /// Those that are not its `impl` block's.
    pub own_generics: usize,
    pub arity: usize,
    pub has_self: bool,
    pub has_result: bool,
    pub has_body: bool,
    /// It leaves nothing to infer, so a caller needs no body.
    pub complete: bool,
    /// It could not be read, so calls are not checked against it.
    pub broken: bool,
    pub has_error: bool,
    has_row: bool,
    pub param_spans: Vec<Span>,
    pub(super) sole_uses: Rc<[bool]>,
}

/// `generics…, owner, parameters…, result`, where the owner is the `Self` of a member and otherwise `()`.
#[derive(Clone)]
pub struct SignatureTerms {
    pub terms: Terms,
    pub generic_count: usize,
}

impl SignatureTerms {
    pub fn generics(&self) -> &[Term] {
        &self.terms[..self.generic_count]
    }

    pub fn owner(&self) -> Term {
        self.terms[self.generic_count]
    }

    pub fn params(&self) -> &[Term] {
        &self.inputs()[self.generic_count + 1..]
    }

    /// All but the result.
    pub fn inputs(&self) -> &[Term] {
        &self.terms[..self.terms.len() - 1]
    }

    pub fn result(&self) -> Term {
        self.terms[self.terms.len() - 1]
    }
}

impl Written {
    /// The result, if it is written and names no generic.
    pub fn result_shape(&self) -> Option<Term> {
        self.shape.roots.last().copied().filter(|result| result.is_ground())
    }

    /// Whether every type in it is the same at every call.
    pub fn is_fixed(&self) -> bool {
        self.complete && self.shape.is_ground()
    }

    /// The type of a parameter, if it is the same at every call.
    pub fn fixed_param(&self, position: usize) -> Option<Term> {
        let param = self.shape.roots.get(self.generics + 1 + position).filter(|_| position < self.arity);
        param.copied().filter(|param| !self.has_row && param.is_ground())
    }
}

impl Infer<'_> {
    pub fn written(&mut self, def: DefId) -> Rc<Written> {
        if let Some(written) = self.items.written.get(&def) {
            return written.clone();
        }
        let header = self.names.header(def);
        let (params, has_self, has_result, has_body, broken) = match &header.kind {
            HeaderKind::Function(it) => {
                (&it.params[..], it.has_self, it.result.is_some() || it.link.is_some(), it.link.is_none(), it.broken)
            }
            HeaderKind::Const { ty, .. } | HeaderKind::Global { ty } => (&[][..], false, ty.is_some(), true, false),
            _ => (&[][..], false, false, false, true),
        };
        let lowered = self.in_header_frame(def, |infer| {
            let (signature, saw_row) = infer.lower_signature(def, &header, Rows::AsTypes);
            infer.solve_header(signature.inputs());
            let complete =
                !saw_row && infer.store.variables(signature.terms.iter().copied())[..] == *signature.generics();
            (infer.store.shape(&signature.terms), complete, saw_row, infer.sole_uses(&signature))
        });
        let broken = broken || lowered.is_none();
        let generics = header.generics.len();
        let unreadable =
            || (self.store.shape(&vec![Term::ERROR; generics + params.len() + 2]), true, false, Rc::default());
        let (shape, complete, has_row, sole_uses) = lowered.unwrap_or_else(unreadable);
        let has_error = broken || shape.roots.iter().any(|root| root.is_ground() && self.store.has_error(*root));
        let written = Written {
            has_error,
            has_row,
            shape,
            generics,
            own_generics: generics - self.owner_of(def).map_or(0, |owner| self.names.header(owner).generics.len()),
            arity: params.len(),
            has_self,
            has_result,
            has_body,
            complete: complete || !has_body,
            broken,
            param_spans: params.iter().map(|param| param.span).collect(),
            sole_uses,
        };
        self.items.written.entry(def).or_insert(Rc::new(written)).clone()
    }

    /// Has a global be written with this ground type, or with none as it really is.
    pub fn overwrite_type(&mut self, global: DefId, ty: Option<Term>) {
        let before = self.written(global);
        self.items.written.remove(&global);
        if let Some(ty) = ty {
            let (shape, param_spans, sole_uses) = (self.store.shape(&[Term::UNIT, ty]), Vec::new(), Rc::default());
            let written = Written { shape, has_result: true, complete: true, param_spans, sole_uses, ..*before };
            self.items.written.insert(global, Rc::new(written));
        }
    }

    pub fn instantiate_written(&mut self, def: DefId) -> SignatureTerms {
        let written = self.written(def);
        SignatureTerms { terms: self.store.instantiate(&written.shape), generic_count: written.generics }
    }

    /// The head of the type that a member extends; none if it extends every type, or a union.
    pub fn extended_head(&mut self, member: DefId) -> Option<Head> {
        let shape = self.owner_shape(member);
        let mark = self.store.node_count();
        let target = self.store.substitute(&shape, &[]);
        let head = self.store.head(target).filter(|head| !matches!(head, Head::Union | Head::Row(_)));
        self.store.truncate(mark);
        head
    }

    /// Whether a member may belong to `ty`.
    pub fn extends(&mut self, member: DefId, ty: Term) -> bool {
        let shape = self.owner_shape(member);
        let mark = self.store.node_count();
        let target = self.store.substitute(&shape, &[]);
        let fit = Trial::with_free_nodes(mark).convert(&self.store, ty, target);
        self.store.truncate(mark);
        fit != Fit::No
    }

    /// The `impl` block or `extern` type that an item is a member of.
    pub fn owner_of(&self, def: DefId) -> Option<DefId> {
        let parent = self.names.def(def).parent?;
        matches!(self.names.def(parent).kind, DefKind::Impl | DefKind::Primitive).then_some(parent)
    }

    /// The signature with fresh variables for its generics and for what it does not write, and whether it has a `..`.
    pub(super) fn lower_signature(&mut self, def: DefId, header: &Header, rows: Rows) -> (SignatureTerms, bool) {
        let generics: Terms = header.generics.iter().map(|_| self.store.patient()).collect();
        let owner = self.owner_of(def).map_or(Term::UNIT, |owner| self.lower_owner(owner, &generics));
        let mut terms = generics.clone();
        terms.push(owner);
        let mut walker = Walker::for_header(self, Scope { item: def, generics, owner }, &header.code, rows);
        let result = match &header.kind {
            HeaderKind::Function(signature) => {
                terms.extend(walker.params(signature));
                signature.result.map(|ty| walker.lower(ty)).or(signature.link.as_ref().map(|_| Term::UNIT))
            }
            HeaderKind::Const { ty, .. } | HeaderKind::Global { ty } => ty.map(|ty| walker.lower(ty)),
            _ => None,
        };
        let saw_row = walker.saw_row;
        terms.push(result.unwrap_or_else(|| self.store.patient()));
        (SignatureTerms { terms, generic_count: header.generics.len() }, saw_row)
    }

    /// For each parameter, whether it is a type variable that no other parameter, and no part of the result, has.
    pub(super) fn sole_uses(&self, signature: &SignatureTerms) -> Rc<[bool]> {
        let params = signature.params();
        let result = Some(signature.result()).filter(|result| !self.store.is_unknown(*result));
        let is_sole = |position: usize| {
            let others = params[..position].iter().chain(&params[position + 1..]).copied();
            let param = self.store.resolve(params[position]);
            self.store.is_unknown(param) && !self.store.variables(others.chain(result)).contains(&param)
        };
        (0..params.len()).map(is_sole).collect()
    }

    /// Reads a header in a frame of its own. It gives `None` if a `typeof` in it depends on what needs the header.
    pub(super) fn in_header_frame<R>(&mut self, def: DefId, read: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let mut answer = None;
        if self.items.open_headers.insert(def) {
            let id = self.open_frame(Purpose::Header);
            let read = dino_arena::deep(|| read(self));
            self.items.open_headers.remove(&def);
            if self.is_root(id) {
                self.close_frame().failures.into_iter().for_each(|failure| self.report(failure));
                answer = Some(read);
            }
        }
        if answer.is_none() {
            let def = self.names.def(def);
            let diagnostic =
                Diagnostic::error(Code::CyclicDefinition, format!("the type of `{}` depends on itself", def.name))
                    .label(def.span, "a `typeof` here leads back to it")
                    .help("write the type out");
            self.diagnostics.push(diagnostic);
        }
        answer
    }

    /// Types the operands of `typeof`, as far as they do not depend on `generic`.
    pub(super) fn solve_header(&mut self, generic: &[Term]) {
        if self.pending().next().is_some() && self.frame().purpose == Purpose::Header {
            let id = self.frame().id;
            self.propagate();
            self.freeze(generic);
            self.finish(id);
        }
    }

    fn lower_owner(&mut self, owner: DefId, generics: &[Term]) -> Term {
        let header = self.names.header(owner);
        let generics = &generics[..header.generics.len()];
        let HeaderKind::Impl { target } = header.kind else { return self.named_type(owner, generics) };
        let scope = Scope { item: owner, generics: generics.into(), owner: Term::ERROR };
        Walker::for_header(self, scope, &header.code, Rows::AsRequirements).lower(target)
    }

    pub(super) fn owner_shape(&mut self, member: DefId) -> Rc<Shape> {
        let owner = self.owner_of(member).unwrap_or(member);
        if let Some(shape) = self.items.owners.get(&owner) {
            return shape.clone();
        }
        let shape = self.in_header_frame(owner, |infer| {
            let mut terms: Terms = infer.names.header(owner).generics.iter().map(|_| infer.store.patient()).collect();
            let target = infer.lower_owner(owner, &terms);
            infer.solve_header(&terms);
            terms.push(target);
            infer.store.shape(&terms)
        });
        self.items.owners.entry(owner).or_insert(Rc::new(shape.unwrap_or_default())).clone()
    }
}
