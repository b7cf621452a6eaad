//! What a body needs of its types.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Span};
use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, DefId, ExprId, Reflection, UnaryOp};
use dino_types::{Joining, Term, Terms};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Constants, How, Target};
pub use dino_types::Sleeper as ConstraintId;

/// Its types stand apart from its goal, so that copying, waking and giving up treat all goals alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constraint {
    pub goal: Goal,
    pub inputs: Terms,
    /// The types that it will find.
    pub outputs: SmallVec<[Term; 1]>,
    pub at: Origin,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub span: Span,
    /// The item whose code it is, which decides the methods and private names that it sees.
    pub item: DefId,
    /// Where to record the callee that it finds; absent for code that is only typed, never run.
    pub expr: Option<ExprId>,
    /// It is held while this is unknown, and dropped if it is [`Term::DEAD`].
    pub guard: Term,
    pub order: Order,
    /// A record, by [`dino_nir::Slot`], of the types of the variables that the callee may capture; or else `()`.
    pub captured: Term,
}

/// Guesses are taken in this order: by item, then as the code is evaluated.
pub type Order = (u32, u32);

/// Each says what its `inputs → outputs` are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    /// `a, b`
    Equal,
    /// `from, to`: a value goes to a place. The span is where the place got its type.
    Convert(Option<Span>),
    /// `value, interface`: the value can do the work of this method. It is only for types that have open parts.
    Supplies(DefId),
    /// `pattern, subject`: the pattern's type is the subject's, or a member of it.
    Matches,
    /// `tuple, subject → elements…`: as `Matches`, but an irrefutable pattern must be the whole subject.
    Destructure { refutable: bool },
    /// `(source, guard)… → target`
    Join(Join),
    /// `value → variable`: a variable's first value. One that is reassigned and tested for nil also gets nil.
    First { adds_nil: bool },
    /// `arguments…, type arguments…, owner of a member → result`
    Call(Rc<Call>),
    /// As `Call`, with only a bound receiver as an argument `→` the function value or constant.
    Value(Rc<Call>),
    /// `function, arguments… → result`
    Apply(Rc<[Argument]>),
    /// `generics…, owner, parameters… → result`: the requirements of a generic function hold.
    Instance(Rc<Use>),
    /// `left, right → result`
    Binary(BinaryOp, Role),
    /// `operand → result`
    Unary(UnaryOp),
    /// `result`, and for `hash` `→ result`: the method gives what its protocol needs.
    Gives(Protocol, DefId),
    /// `base → field`, and for `+=` and the like also `→ its old value`
    Field(Name, Access),
    /// `base, fields… → record`: the base's fields, with those of these names added or replaced.
    Copy(Rc<[Name]>),
    /// `subject → member`: the record or struct that a pattern with these fields takes apart.
    Select { fields: Rc<[Name]>, rest: bool, refutable: bool },
    /// `base, index → element`
    Index { constants: Constants, keeps_miss: bool },
    /// `base, index, value → element`
    Store(Constants),
    /// `(container, index)…`: each value that is changed in place is held by the next, until one is a reference.
    Mutate(Rc<[Holder]>),
    /// `iterable → item`
    Iterate,
    /// `ends → bound`: the ends of a range are integers, if they are literals that can be.
    RangeBound,
    /// `count`: what a number is shifted by is an integer.
    ShiftCount,
    /// `operand → value`
    Unwrap,
    /// `operand → value, what is returned early`
    Try,
    /// `wider… → narrower`
    Refine(Refinement),
    /// `value, what the taker says… → used`: a value that has been tested for nil loses it, if its taker would refuse
    /// it.
    Insist(Taker),
    /// `other → unknown`: the unknown takes the nil of the other type, unless a use would refuse it.
    SpareNil(SpareNil),
    /// `subject, tested → yes, no, guard of yes, guard of no`
    Test,
    /// `generics… → the last generic`, of a call of this intrinsic.
    Reflect(Reflection),
    /// `guards… → guard`
    AnyLive,
    /// `terms…`: a callee that the walk knows, in code that may yet prove dead.
    Record(Target, How),
    /// An error in code that may yet prove dead.
    #[serde(skip)]
    Fail(Rc<Diagnostic>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Join {
    pub spans: Rc<[Span]>,
    pub joining: Joining,
    /// How many sources, from the first, are known already.
    pub(crate) known: usize,
    /// They are all known, and cannot be made equal.
    pub(crate) differs: bool,
    /// Whether a source was a `Result` from the start. Absent until it first runs.
    pub(crate) has_result: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    pub type_args: usize,
    pub role: Role,
    /// The operator that stands for the call.
    pub operator: Option<Name>,
    /// The language makes the call, and needs the protocol's result.
    pub protocol: Option<Protocol>,
    /// If the method turns out to be a field, that has been tested for nil, and counts as `field!`.
    pub is_field_tested: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    /// An overload set, a constant or a global.
    Items(Rc<[DefId]>),
    /// Of the first argument.
    Method(Name),
    /// Of the last input.
    Member(Name),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub span: Span,
    pub constants: Constants,
}

/// A call of a generic function, once the function is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    pub callee: DefId,
    pub constants: Vec<Constants>,
    pub how: How,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// The field, or else the method bound to the base.
    Read,
    Write,
    Pattern,
}

/// Where a tuple or value struct is kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Holder {
    Variable,
    /// A variable that the assignment's own operands narrow or assign. One more input is its type after them.
    Renarrowed,
    /// A variable that a test has narrowed. One more input is the type that was tested.
    Narrowed(Span),
    /// The `self` of a method.
    Copy(Span),
    Temporary(Span),
    Field,
    Element(Option<ExprId>, Constants),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Refinement {
    /// `wider`
    WithoutNil,
    /// `wider`
    OnlyNil,
    /// `wider, (earlier, own)…`: without nil, if the patterns on the way to an earlier arm's `nil` take apart the same
    /// types as those on the way here.
    AfterNilArm,
    /// `declared, value`: without nil if the value has none.
    Assigned,
    /// `declared, (narrowed, guard)…`: what it can be on any live path.
    Merged,
}

/// Each says what the other type and the unknown are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SpareNil {
    /// The `T?` that a closure has to give, and the result of that closure.
    Result,
    /// The first argument of `Iter::successors`, and the items. The span is the parameter's.
    FirstItem(Option<Span>),
}

/// What a value goes to. Each says what the inputs after the value are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Taker {
    /// The value's own field, method or operator of this name.
    Member(Name),
    /// `place`
    Place,
    /// `left`: it is the right operand.
    Operator(BinaryOp),
    /// The inputs of the call, with `never` for each argument that is still to be decided.
    Argument(Rc<Call>, usize),
    /// `function`
    Parameter(usize),
    /// `base`, and whether the element is assigned.
    Index { stores: bool },
    /// `base`: it is assigned to an element.
    Element,
}

impl Constraint {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.inputs.iter().chain(&self.outputs).copied().chain([self.at.guard, self.at.captured])
    }

    pub fn map_terms(&self, mut map: impl FnMut(Term) -> Term) -> Constraint {
        Constraint {
            goal: self.goal.clone(),
            inputs: self.inputs.iter().map(|term| map(*term)).collect(),
            outputs: self.outputs.iter().map(|term| map(*term)).collect(),
            at: Origin { guard: map(self.at.guard), captured: map(self.at.captured), ..self.at },
        }
    }

    pub fn output(&self) -> Term {
        self.outputs[0]
    }
}

impl Join {
    pub fn new(spans: Rc<[Span]>, joining: Joining) -> Join {
        Join { spans, joining, known: 0, differs: false, has_result: None }
    }
}

impl Call {
    /// A call that the language makes for the user.
    pub fn method(name: &str, arity: usize, span: Span, role: Role) -> Call {
        Call::of(Callee::Method(name.into()), arity, span, role)
    }

    /// Of the method that an operator stands for.
    pub(crate) fn for_operator(symbol: &str, method: &str, arity: usize, span: Span, role: Role) -> Call {
        Call { operator: Some(symbol.into()), ..Call::method(method, arity, span, role) }
    }

    pub fn of(callee: Callee, arity: usize, span: Span, role: Role) -> Call {
        let arguments = vec![Argument { span, constants: Constants::Any }; arity];
        Call { callee, arguments, type_args: 0, role, operator: None, protocol: None, is_field_tested: false }
    }
}

impl Origin {
    /// For what is required of an item as a whole.
    pub fn at_item(item: DefId, span: Span) -> Origin {
        Origin { span, item, expr: None, guard: Term::LIVE, order: (0, 0), captured: Term::UNIT }
    }

    /// For a call that no code makes, whose callee is still wanted.
    pub fn of_lone_call(item: DefId, span: Span) -> Origin {
        Origin { expr: Some(ExprId(0)), ..Origin::at_item(item, span) }
    }

    pub fn with_span(self, span: Span) -> Origin {
        Origin { span, ..self }
    }
}
