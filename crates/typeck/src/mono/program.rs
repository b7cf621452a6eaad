//! The checker's answers to code generation.

use std::rc::Rc;

use dino_hir::{Definition, Instance, InstanceId, Program, Ty, TyKind, Variant};
use dino_nir::{DefId, HeaderKind, LangItem, Names, Number};

use super::Key;
use super::derive::protocol_name;
use crate::Checker;
use crate::context::Infer;
use crate::items::SignatureTerms;
use crate::types::{Head, Symbols, Term};

impl Program for Checker<'_> {
    fn names(&self) -> &dyn Names {
        self.names
    }

    fn kind(&self, ty: Ty) -> TyKind {
        self.infer.borrow_mut().kind(Term::from_ty(ty))
    }

    fn intern(&self, kind: TyKind) -> Ty {
        self.infer.borrow_mut().intern_kind(kind).to_ty()
    }

    fn definition(&self, ty: Ty) -> Rc<Definition> {
        self.infer.borrow_mut().definition(Term::from_ty(ty))
    }

    fn type_name(&self, ty: Ty) -> String {
        self.infer.borrow().spell(Term::from_ty(ty))
    }

    fn type_symbol(&self, ty: Ty) -> String {
        self.infer.borrow_mut().type_symbol(Term::from_ty(ty))
    }

    fn instance(&self, id: InstanceId) -> Rc<Instance> {
        self.infer.borrow_mut().instance(id)
    }

    fn symbol(&self, id: InstanceId) -> String {
        self.infer.borrow_mut().symbol(id)
    }

    fn initializer(&self, global: DefId) -> InstanceId {
        self.infer.borrow_mut().root_instance(global, &[]).expect("a checked program's globals have values")
    }

    fn lang_function(&self, item: LangItem, type_args: &[Ty]) -> InstanceId {
        let type_args: Vec<Term> = type_args.iter().copied().map(Term::from_ty).collect();
        let instance = self.infer.borrow_mut().lang_instance(item, &type_args);
        instance.expect("code is generated only if no lang item is missing")
    }
}

impl Infer<'_> {
    pub fn symbol(&mut self, id: InstanceId) -> String {
        // The name depends on the scheme, which a lang function may not have yet.
        self.instance(id);
        let symbol = self.structural_symbol(id);
        if self.depends_on_prompt(id) { format!("{symbol}#{}", id.0) } else { symbol }
    }

    fn structural_symbol(&mut self, id: InstanceId) -> String {
        let (def, terms, constants) = match self.instances.key(id).clone() {
            Key::Item(def, terms, constants) => (def, terms, constants),
            // The type may have a method of this name too, for other arguments.
            Key::Derived(protocol, ty) => {
                return format!("{}::{}#derived", self.type_symbol(ty), protocol_name(protocol));
            }
            Key::Constructor(ty, index) => return format!("{}::{index}", self.type_symbol(ty)),
        };
        let (path, written) = (self.names.unique_path(def), self.written(def));
        let has_one_instance = match self.items.schemes.get(&def).filter(|_| !written.complete) {
            Some(scheme) => scheme.member().signature.terms.iter().all(|term| term.is_ground()),
            None => written.is_fixed(),
        };
        if has_one_instance && constants.is_empty() {
            return path;
        }
        let signature = SignatureTerms { terms, generic_count: written.generics };
        let mut list = |terms: &[Term]| terms.iter().map(|term| self.type_symbol(*term)).collect::<Vec<_>>().join(", ");
        let mut types = format!("<{}>", list(signature.generics()));
        if !written.complete {
            let (owner, params, result) =
                (list(&[signature.owner()]), list(signature.params()), list(&[signature.result()]));
            types = format!("{types}{owner}({params}) -> {result}").replace("<>()(", "(");
        }
        let constants = if constants.is_empty() { String::new() } else { format!("{constants:?}") };
        path + &Symbols::shorten(types + &constants)
    }

    fn type_symbol(&mut self, ty: Term) -> String {
        self.symbols.of(&self.store, self.names, ty)
    }

    fn kind(&mut self, ty: Term) -> TyKind {
        let args = self.store.args(ty);
        let types = |terms: &[Term]| terms.iter().map(|term| term.to_ty()).collect();
        match (self.store.head(ty).unwrap_or(Head::Error), self.lang.complex) {
            (Head::Never | Head::Error | Head::Row(_), _) => TyKind::Never,
            (Head::Nil, _) => TyKind::Nil,
            (Head::Bool, _) => TyKind::Bool,
            (Head::Char, _) => TyKind::Char,
            (Head::Number(Number::Complex), Some(def)) | (Head::Named(def), _) => TyKind::Named(def, types(&args)),
            (Head::Number(number), _) => TyKind::Number(number),
            (Head::Tuple, _) => TyKind::Tuple(types(&args)),
            (Head::Record(fields), _) => TyKind::Record(
                self.store.field_names(fields).iter().zip(args.iter()).map(|(name, ty)| (*name, ty.to_ty())).collect(),
            ),
            (Head::Union, _) => {
                let mut members = args.to_vec();
                members.sort_by_cached_key(|member| (*member == Term::NIL, self.type_symbol(*member)));
                TyKind::Union(types(&members))
            }
            (Head::Function, _) => TyKind::Function(types(&args[..args.len() - 1]), args[args.len() - 1].to_ty()),
        }
    }

    fn intern_kind(&mut self, kind: TyKind) -> Term {
        let terms = |types: &[Ty]| types.iter().copied().map(Term::from_ty).collect::<Vec<_>>();
        match kind {
            TyKind::Never => Term::NEVER,
            TyKind::Nil => Term::NIL,
            TyKind::Bool => Term::BOOL,
            TyKind::Char => Term::CHAR,
            TyKind::Number(number) => Term::number(number),
            TyKind::Named(def, args) => self.named_type(def, &terms(&args)),
            TyKind::Tuple(elements) => self.store.con(Head::Tuple, terms(&elements)),
            TyKind::Record(fields) => {
                self.store.record(Head::Record, fields.iter().map(|(name, ty)| (*name, Term::from_ty(*ty))).collect())
            }
            TyKind::Union(members) => self.store.union(terms(&members)),
            TyKind::Function(params, result) => self.store.function(&terms(&params), Term::from_ty(result)),
        }
    }

    fn definition(&mut self, ty: Term) -> Rc<Definition> {
        if let Some(definition) = self.instances.definitions.get(&ty) {
            return definition.clone();
        }
        let def =
            self.store.head(ty).and_then(|head| self.lang.def_of(head)).expect("only named types have definitions");
        let mut lists =
            self.fields_of(ty).into_iter().map(|list| list.into_iter().map(|(name, ty)| (name, ty.to_ty())).collect());
        let definition = match self.names.header(def).kind {
            HeaderKind::Primitive { .. } => Definition::Primitive,
            HeaderKind::Struct { is_value, .. } => {
                Definition::Struct { is_value, fields: lists.next().unwrap_or_default() }
            }
            _ => {
                let data = self.data(def);
                Definition::Enum(
                    data.variants
                        .iter()
                        .zip(lists)
                        .map(|(it, fields)| Variant { name: it.name, shape: it.shape, fields })
                        .collect(),
                )
            }
        };
        self.instances.definitions.entry(ty).or_insert(Rc::new(definition)).clone()
    }
}
