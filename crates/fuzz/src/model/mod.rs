//! Generated programs as trees. Each expression knows its exact type, so every conversion is a node.

mod builtin;
mod expr;
mod joined;
mod liveness;
mod loops;
mod parallel;
mod passages;
mod pattern;
mod sites;
mod tasks;
mod types;

use std::collections::BTreeSet;

pub use self::builtin::{Binary, Literal, Method};
pub use self::expr::{Expr, Format, Inspection, Op, Test, UnionUse};
pub use self::joined::Wrapper;
pub use self::loops::{Direction, Filling, RangeForm, Trial};
pub use self::parallel::Section;
pub use self::passages::{Passage, SourceUse};
pub use self::pattern::Pattern;
pub use self::sites::{Lines, Site};
pub use self::tasks::TaskUse;
pub use self::types::{Collection, Data, DataId, DataKind, INT, IntType, Protocols, Type};

#[derive(Clone)]
pub struct Program {
    /// Names it among others that are built with it.
    pub seed: u64,
    /// Programs of one family have the same `data`, and so share the code that is generated for those types.
    pub family: u64,
    pub data: Vec<Data>,
    pub globals: Vec<(VarId, Expr)>,
    /// Each calls only itself and those before it.
    pub functions: Vec<Function>,
    /// A block.
    pub main: Expr,
    /// Whether it is spread over packages and modules, or is one file.
    pub is_split: bool,
    /// Whether the methods of [`Protocols`] have no annotations.
    pub is_erased: bool,
}

#[derive(Clone)]
pub struct Function {
    /// That of the first function of its overload set.
    pub name: FunctionId,
    pub home: Home,
    pub style: Style,
    /// Of the parameters and the result. The first parameter of an overload always has its type.
    pub annotation: Annotation,
    /// If so, its first parameter counts down.
    pub is_recursive: bool,
    /// The first parameter of a generic function has the type [`Type::Parameter`].
    pub parameters: Vec<(VarId, Type)>,
    /// Of the last parameter. It names only those before that, and calls nothing.
    pub default: Option<Expr>,
    pub body: Expr,
}

/// Where an item of a split program is. Each sees those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    BasePackage,
    MiddlePackage,
    Module,
    Root,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Overloaded,
    Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

/// Names a variable or a loop, uniquely in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VarId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    Written,
    Omitted,
}

impl Program {
    /// Declares one that has no parameter, no default and no methods.
    pub fn add_plain_type(&mut self, kind: DataKind, variants: Vec<Vec<Type>>) -> Type {
        self.data.push(Data { kind, is_generic: false, variants, protocols: Protocols::default(), default: None });
        Type::Named(DataId(self.data.len() - 1), Vec::new())
    }

    pub fn kind(&self, ty: &Type) -> Option<DataKind> {
        match ty {
            Type::Named(id, _) => Some(self.data[id.0].kind),
            _ => None,
        }
    }

    /// Those that `.` can read.
    pub fn fields(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Tuple(fields) | Type::Record(fields) => fields.clone(),
            Type::Named(..) if self.kind(ty) != Some(DataKind::Enum) => self.variants(ty).remove(0),
            _ => Vec::new(),
        }
    }

    pub fn variants(&self, ty: &Type) -> Vec<Vec<Type>> {
        let Type::Named(id, arguments) = ty else { return Vec::new() };
        let field = |field: &Type| arguments.first().map_or(field.clone(), |argument| field.substitute(argument));
        self.data[id.0].variants.iter().map(|fields| fields.iter().map(field).collect()).collect()
    }

    /// Whether the fields are part of the variable, field or element that holds the value.
    pub fn is_inline(&self, ty: &Type) -> bool {
        matches!(ty, Type::Tuple(_)) || self.kind(ty) == Some(DataKind::ValueStruct)
    }

    pub fn protocols(&self, ty: &Type) -> Protocols {
        match ty {
            Type::Named(id, _) => self.data[id.0].protocols,
            _ => Protocols::default(),
        }
    }

    /// Whether values equal themselves, and never change in what `eq` and `hash` look at.
    pub fn is_key(&self, ty: &Type) -> bool {
        match ty {
            Type::Named(..) if self.protocols(ty).eq => self.protocols(ty).hash.is_some(),
            Type::Named(..) => {
                let is_key = |field: &Type| !field.mentions(&|it| it == ty) && self.is_key(field);
                self.kind(ty) != Some(DataKind::Struct) && self.variants(ty).iter().flatten().all(is_key)
            }
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().all(|part| self.is_key(part)),
            _ => matches!(ty, Type::Int(_) | Type::Bool | Type::Char | Type::Str | Type::Nil),
        }
    }

    /// Whether values are in a total order.
    pub fn is_ordered(&self, ty: &Type) -> bool {
        match ty {
            Type::Tuple(_) | Type::List(_) => ty.parts().into_iter().all(|part| self.is_ordered(part)),
            _ => matches!(ty, Type::Int(_) | Type::Char | Type::Str) || self.protocols(ty).lt,
        }
    }

    pub fn has_sections(&self) -> bool {
        self.has(|op| matches!(op, Op::Section(_)))
    }

    pub fn has_tasks(&self) -> bool {
        self.has(|op| matches!(op, Op::Task(_) | Op::Trials(_)) || matches!(op, Op::Section(it) if it.has_threads()))
    }

    /// Whether `main` or the value of a global reaches such an operation.
    pub fn has(&self, is_wanted: impl Fn(&Op) -> bool) -> bool {
        let values = self.globals.iter().flat_map(|(_, value)| self.nodes_from(value));
        values.chain(self.nodes()).any(|node| is_wanted(&node.op))
    }

    /// Every expression that `main` reaches.
    pub fn nodes(&self) -> Vec<&Expr> {
        self.nodes_from(&self.main)
    }

    /// Every expression that `start` holds or reaches through calls, parents first.
    pub fn nodes_from<'a>(&'a self, start: &'a Expr) -> Vec<&'a Expr> {
        let functions = self.functions_from(start).into_iter().map(|id| &self.functions[id.0].body);
        functions.chain([start]).flat_map(Expr::descendants).collect()
    }

    pub fn reached_functions(&self) -> BTreeSet<FunctionId> {
        self.functions_from(&self.main)
    }

    fn functions_from(&self, start: &Expr) -> BTreeSet<FunctionId> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(expr) = pending.pop() {
            pending.extend(&expr.operands);
            if let Op::Call(id) | Op::Function(id) = expr.op
                && reached.insert(id)
            {
                pending.push(&self.functions[id.0].body);
            }
        }
        reached
    }
}

impl Function {
    pub fn is_generic(&self) -> bool {
        self.parameters.first().is_some_and(|(_, ty)| *ty == Type::Parameter)
    }

    pub fn parameter_types(&self) -> Vec<Type> {
        self.parameters.iter().map(|(_, ty)| ty.clone()).collect()
    }
}

/// Every third variant of an enum names its fields.
pub fn has_named_fields(variant: usize) -> bool {
    variant % 3 == 2
}
