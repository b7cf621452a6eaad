//! Indexing, and changing values in place.

use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::Role;
use dino_nir::{LangItem, Number};

use super::constants::Values;
use super::{Call, Constants, Constraint, Goal, Holder, How, Origin, Purpose, Step, Target};
use crate::context::Infer;
use crate::count;
use crate::types::{Head, NumberSet, Term, Terms};

impl Infer<'_> {
    /// For reading, and with a third input, for storing.
    pub(super) fn solve_index(&mut self, constraint: &Constraint, constants: &Constants, keeps_miss: bool) -> Step {
        if let Some(step) = self.skip_unreached(constraint, &constraint.inputs[..2]) {
            return step;
        }
        let (base, index) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        let (members, args, at) = (self.store.members(base), self.store.args(base), constraint.at);
        let is_sequence = self.store.head(base) == Some(self.lang.list) || base == self.lang.bstr;
        let is_tuple = members.iter().all(|member| self.store.head(member) == Some(Head::Tuple));
        let is_text = base == self.lang.str;
        let element = match () {
            () if members.nil => {
                return self.fail(constraint, self.maybe_nil(constraint.inputs[0], at.span, "indexed"));
            }
            () if !members.open.is_empty() => return Step::BLOCKED,
            () if self.store.head(base) == Some(self.lang.map) => {
                self.convert(index, args[0], at, None);
                self.record(at, Target::Lang(LangItem::MapFind), &args, How::IMPLICIT);
                args[1]
            }
            () if (is_sequence || is_tuple || is_text) && self.store.is_unknown(index) => return Step::BLOCKED,
            () if is_tuple && self.store.restrict(index, NumberSet::INTEGERS) => {
                return self.index_tuples(constraint, &members.known, constants, keeps_miss);
            }
            () if is_sequence && self.store.restrict(index, NumberSet::INTEGERS) => match args.first() {
                Some(element) => *element,
                None if constraint.inputs.len() > 2 => return self.fail(constraint, self.immutable(base, at.span)),
                None => Term::number(Number::U8),
            },
            () => return self.index_by_method(constraint, base, index, keeps_miss),
        };
        let found = if keeps_miss { self.store.nilable(element) } else { element };
        self.finish_index(constraint, found, keeps_miss)
    }

    pub(super) fn solve_mutate(&mut self, constraint: &mut Constraint, holders: &[Holder]) -> Step {
        let (container, at) = match self.known_operand(constraint) {
            Ok(container) => (container, constraint.at),
            Err(step) => return step,
        };
        let is_inline = self.store.members(container).known.iter().any(|member| match self.store.head(*member) {
            Some(Head::Tuple) => true,
            // `set_index` of a value struct gets a copy, as its other methods do.
            Some(Head::Named(def)) => self.store.value_structs.contains(&def) && constraint.inputs[1] == Term::UNIT,
            _ => false,
        });
        let name = self.spell(container);
        let diagnostic = match &holders[0] {
            _ if !is_inline => return Step::Done,
            Holder::Variable => return Step::Done,
            // The place is found after the right side has run, so the variable must still hold what has it.
            Holder::Renarrowed => {
                self.convert(constraint.inputs[2], container, at, None);
                return Step::Done;
            }
            Holder::Copy(span) => invalid_assignment(format!("a method of `{name}` cannot change `self`"), at.span)
                .label(*span, "this is a copy of the caller's value")
                .help("return the changed value, or make the type a `struct` without `value`"),
            Holder::Temporary(span) => invalid_assignment(format!("this changes a copy of a `{name}`"), at.span)
                .label(*span, "nothing keeps this value")
                .help("change it through the variable, field or element that holds it"),
            Holder::Field | Holder::Element(..) => {
                if let Holder::Element(expr, constants) = &holders[0] {
                    let (outer, unused) = (&constraint.inputs[2..4], self.store.fresh());
                    let at = Origin { expr: at.expr.and(*expr), ..at };
                    self.require(Goal::Store(constants.clone()), &[outer[0], outer[1], container], &[unused], at);
                }
                self.require(Goal::Mutate(holders[1..].into()), &constraint.inputs[2..], &[], at);
                return Step::Done;
            }
        };
        self.fail(constraint, diagnostic)
    }

    /// Whether it indexes a tuple by a parameter, and so waits for the constants of each use.
    pub(super) fn waits_for_constants(&self, constraint: &Constraint) -> bool {
        let uses_params = |constants: &Constants| !constants.params().is_empty();
        match &constraint.goal {
            Goal::Index { constants, .. } | Goal::Store(constants) => {
                let members = self.store.members(constraint.inputs[0]);
                uses_params(constants) && members.known.iter().any(|it| self.store.head(*it) == Some(Head::Tuple))
            }
            Goal::Instance(usage) => {
                let wanted = self.items.schemes.get(&usage.callee).map(|scheme| &scheme.member().index_params[..]);
                wanted.unwrap_or_default().iter().any(|position| uses_params(&usage.constants[*position as usize]))
            }
            _ => false,
        }
    }

    /// The values of `constants` in the instance that is being solved, or `None` while they depend on the use.
    pub(super) fn constant_values(&mut self, constants: &Constants, at: Origin) -> Option<Values> {
        if constants.params().is_empty() {
            return Some(constants.values(&[]));
        }
        let frame = self.frame();
        match &frame.subject {
            // In a recursive group a parameter is any integer, which is known once the group is.
            None if frame.purpose == Purpose::Definition && !frame.recursive => None,
            Some((def, params)) if *def == at.item && params.is_empty() && frame.purpose == Purpose::Probe => {
                frame.needs_constants = true;
                None
            }
            Some((def, params)) if *def == at.item => Some(constants.values(params)),
            _ => Some(None),
        }
    }

    fn finish_index(&mut self, constraint: &Constraint, element: Term, keeps_miss: bool) -> Step {
        if let Some(value) = constraint.inputs.get(2) {
            self.convert(*value, element, constraint.at, None);
        }
        if keeps_miss {
            self.kept_misses.insert(constraint.at.span);
        }
        self.produce(constraint, element)
    }

    fn index_tuples(
        &mut self,
        constraint: &Constraint,
        tuples: &[Term],
        constants: &Constants,
        keeps_miss: bool,
    ) -> Step {
        let at = constraint.at;
        let Some(values) = self.constant_values(constants, at) else { return Step::BLOCKED };
        if constraint.inputs.len() > 2 && (tuples.len() > 1 || values.as_ref().is_none_or(|values| values.len() > 1)) {
            let diagnostic =
                invalid_assignment("a tuple's element is assigned by one constant index".to_owned(), at.span)
                    .help("use a list where the index is computed");
            return self.fail(constraint, diagnostic);
        }
        let mut elements = Terms::new();
        for tuple in tuples {
            let args = self.store.args(*tuple);
            let Some(values) = &values else {
                elements.extend(args.iter().copied().chain(keeps_miss.then_some(Term::NIL)));
                continue;
            };
            for value in values.iter() {
                match usize::try_from(*value).ok().and_then(|position| args.get(position)) {
                    Some(element) => elements.push(*element),
                    None => return self.fail(constraint, self.out_of_range(*tuple, *value, at.span)),
                }
            }
        }
        if elements.len() > 1
            && elements.iter().any(|element| self.store.as_var(self.store.resolve(*element)).is_some())
        {
            // Which members the union has depends on them.
            return Step::BLOCKED;
        }
        let element = self.store.union(elements);
        self.finish_index(constraint, element, keeps_miss && values.is_none())
    }

    fn index_by_method(&mut self, constraint: &Constraint, base: Term, index: Term, keeps_miss: bool) -> Step {
        let (at, is_store) = (constraint.at, constraint.inputs.len() > 2);
        self.store.settle(base);
        let base = self.store.resolve(base);
        let readers = self.methods_of(base, "index".into(), at.item);
        let is_range =
            [self.lang.range, self.lang.range_from, self.lang.range_to].map(Some).contains(&self.store.head(index));
        let is_slicing =
            self.home_module(self.store.head(base)).is_none() && readers.iter().all(|it| it.package.is_builtin());
        let can_store = is_store && !self.methods_of(base, "set_index".into(), at.item).is_empty();
        let diagnostic = match () {
            () if can_store => {
                let (call, unused) = (Call::method("set_index", 3, at.span, Role::Store), self.store.fresh());
                self.require(Goal::Call(Rc::new(call)), &constraint.inputs, &[unused], at);
                self.require(Goal::Equal, &[constraint.inputs[2], constraint.output()], &[], at);
                return Step::Done;
            }
            () if is_slicing && !readers.is_empty() && self.store.members(index).nil => {
                self.maybe_nil(constraint.inputs[1], at.span, "an index")
            }
            () if is_store && (base == self.lang.str || (!readers.is_empty() && (is_range || !is_slicing))) => {
                self.immutable(base, at.span)
            }
            () if readers.is_empty() || (is_slicing && !is_range) => self.not_indexable(base, index, at.span),
            () => {
                // A map of `std` gives nil for a miss where the built-in one does.
                let getters =
                    if keeps_miss { self.methods_of(base, "get".into(), at.item) } else { Default::default() };
                let is_map = getters.iter().any(|it| self.names.def(*it).lang == Some(LangItem::IndexOrNil));
                let method = if is_map { "get" } else { "index" };
                let call = Call { operator: Some("[]"), ..Call::method(method, 2, at.span, Role::Main) };
                self.require(Goal::Call(Rc::new(call)), &constraint.inputs, &constraint.outputs, at);
                return Step::Done;
            }
        };
        self.fail(constraint, diagnostic)
    }

    pub(super) fn out_of_range(&self, tuple: Term, index: i64, span: Span) -> Diagnostic {
        Diagnostic::error(Code::IndexOutOfRange, format!("`{}` has no element {index}", self.spell(tuple)))
            .label(span, format!("it has {}, counted from 0", count(self.store.args(tuple).len(), "element")))
    }

    fn immutable(&self, base: Term, span: Span) -> Diagnostic {
        let help = match () {
            () if base == self.lang.str => "text cannot be changed: make a new one, or change the list from `.chars()`",
            () if base == self.lang.bstr => "bytes cannot be changed: change the list from `.to_list()`",
            () if self.store.head(base) == Some(self.lang.list) => "a slice is a copy: assign to the elements",
            () => "give the type a method `set_index(self, index, value)`",
        };
        invalid_assignment(format!("`{}` cannot be assigned to by this index", self.spell(base)), span).help(help)
    }

    fn not_indexable(&self, base: Term, index: Term, span: Span) -> Diagnostic {
        let (base_name, index_name) = (self.spell(base), self.spell(index));
        let help = match self.store.head(base) {
            _ if base == self.lang.str => {
                "take a character with `.chars()[i]`, a byte with `.bytes()[i]`, or a part with `[a..b]`"
            }
            Some(head) if head == self.lang.list || head == Head::Tuple => "the index must be an integer",
            Some(head) if head == self.lang.set => "ask a set with `.contains(x)`",
            Some(Head::Record(_)) => "read a field with `.name`, or use a map: `@{\"name\": 1}`",
            _ => "a type can be indexed if it has a method `index(self, index)`",
        };
        Diagnostic::error(Code::NotIndexable, format!("`{base_name}` cannot be indexed by `{index_name}`"))
            .label(span, format!("this indexes `{base_name}`"))
            .help(help)
    }
}

fn invalid_assignment(message: String, span: Span) -> Diagnostic {
    Diagnostic::error(Code::InvalidAssignment, message).label(span, "this is assigned to")
}
