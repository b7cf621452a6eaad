//! Patterns.

use std::mem::discriminant;

use fastrand::Rng;

use super::{Access, Dice, Variable, Variables};
use crate::model::{DataKind, Literal, Pattern, Program, Type, VarId};

/// Makes patterns, and declares their variables.
pub(super) struct Patterns<'a> {
    pub rng: &'a mut Rng,
    pub program: &'a Program,
    pub variables: &'a mut Variables,
}

/// What a pattern may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Binds,
    Tests,
    TestsAndBinds,
}

/// One of the forms that a value of some type can have: a variant, a union's member other than nil, or its only one.
pub(super) struct Case {
    position: usize,
    parts: Vec<Type>,
}

impl<'p> Patterns<'p> {
    pub(super) fn irrefutable(&mut self, ty: &Type) -> Pattern {
        self.pattern(ty, Role::Binds, 2)
    }

    pub(super) fn pattern(&mut self, ty: &Type, role: Role, depth: usize) -> Pattern {
        let can_fail = role != Role::Binds;
        if depth == 0 || self.rng.chance(15) {
            return self.catch_all(ty, role);
        }
        if role == Role::TestsAndBinds
            && self.rng.chance(30)
            && let Some(alternatives) = self.alternatives(ty, depth)
        {
            return alternatives;
        }
        if can_fail && let Type::List(element) = ty {
            return self.list_pattern(ty, element, role, depth);
        }
        if can_fail && let Some(test) = self.scalar_test(ty) {
            return test;
        }
        if can_fail && ty.present().is_some() && self.rng.chance(25) {
            return Pattern::Literal(Literal::Nil);
        }
        let has_one_case = !self.program.fields(ty).is_empty();
        match self.rng.choice(self.cases(ty)).filter(|_| can_fail || has_one_case) {
            Some(case) => self.case(ty, &case, role, depth),
            None => self.catch_all(ty, role),
        }
    }

    fn list_pattern(&mut self, ty: &Type, element: &Type, role: Role, depth: usize) -> Pattern {
        let mut parts: Vec<_> = (0..self.rng.usize(..3)).map(|_| self.pattern(element, role, depth - 1)).collect();
        let rest = self.rng.chance(70).then(|| self.rng.usize(..=parts.len()));
        rest.into_iter().for_each(|rest| parts.insert(rest, self.catch_all(ty, role)));
        Pattern::List(parts, rest)
    }

    fn scalar_test(&mut self, ty: &Type) -> Option<Pattern> {
        match ty {
            Type::Int(int) if self.rng.chance(40) => {
                let (a, b) = (self.rng.number(*int), self.rng.number(*int));
                Some(Pattern::Range(a.min(b), a.max(b)))
            }
            Type::Int(_) | Type::Bool | Type::Char | Type::Str => {
                Some(match [self.rng.literal(ty), self.rng.literal(ty)] {
                    [a, b] if a != b && self.rng.chance(50) => {
                        Pattern::Or(vec![Pattern::Literal(a), Pattern::Literal(b)])
                    }
                    [a, _] => Pattern::Literal(a),
                })
            }
            _ => None,
        }
    }

    pub(super) fn case(&mut self, ty: &Type, case: &Case, role: Role, depth: usize) -> Pattern {
        if !ty.is_union() {
            let parts = case.parts.iter().map(|part| self.pattern(part, role, depth - 1)).collect();
            return self.assemble(ty, case, parts);
        }
        let member = &case.parts[0];
        let by_form = (is_told_by_form(member, ty) && self.rng.chance(65)).then(|| self.pattern(member, role, depth));
        let inner = match by_form {
            Some(Pattern::Bind(id)) => Pattern::Typed(id, member.clone()),
            Some(Pattern::Wildcard) | None if role == Role::Tests => return Pattern::Wildcard,
            Some(Pattern::Wildcard) | None => {
                Pattern::Typed(self.variables.declare(member, Access::Assignable), member.clone())
            }
            Some(pattern) => pattern,
        };
        self.assemble(ty, case, vec![inner])
    }

    /// `p | q`, where each binds the same name at some place in the value.
    fn alternatives(&mut self, ty: &Type, depth: usize) -> Option<Pattern> {
        let mut bound = ty.clone();
        while let Some(part) = self.rng.choice(self.cases(&bound)).and_then(|case| self.rng.choice(case.parts)) {
            bound = part;
            if !bound.is_union() && self.rng.chance(60) {
                break;
            }
        }
        let id = self.variables.fresh_name();
        let count = if self.rng.chance(20) { 3 } else { 2 };
        let choices = (0..count).map(|_| self.binding(ty, id, &bound, depth)).collect::<Option<Vec<_>>>()?;
        if bound == *ty {
            return None;
        }
        self.variables.visible.push(Variable { id, ty: bound, access: Access::Assignable });
        Some(Pattern::Or(choices))
    }

    /// Binds `id` to some part of type `bound`, and nothing else.
    fn binding(&mut self, ty: &Type, id: VarId, bound: &Type, depth: usize) -> Option<Pattern> {
        if ty == bound {
            return Some(Pattern::Bind(id));
        }
        let role = |this: &mut Self, part: &Type| match this.rng.chance(30) {
            true => this.pattern(part, Role::Tests, 1),
            false => Pattern::Wildcard,
        };
        self.around(ty, depth, &role, &|this, part, union, depth| match union {
            Some(_) if part == bound => Some(Pattern::Typed(id, bound.clone())),
            Some(union) if !is_told_by_form(part, union) => None,
            _ => this.binding(part, id, bound, depth),
        })
    }

    /// Takes every nil at one place in the value, and tests nothing else.
    pub(super) fn nil_arm(&mut self, ty: &Type, depth: usize) -> Option<Pattern> {
        let inside = self.around(ty, depth, &|_, _| Pattern::Wildcard, &|this, part, union, depth| {
            union.is_none_or(|union| is_told_by_form(part, union)).then(|| this.nil_arm(part, depth)).flatten()
        });
        inside.or(ty.present().map(|_| Pattern::Literal(Literal::Nil)))
    }

    /// A pattern with what `focus` makes for some part, and what `other` makes for the rest. `focus` is also given the
    /// union that the part is a member of, if any.
    fn around(
        &mut self,
        ty: &Type,
        depth: usize,
        other: &dyn Fn(&mut Self, &Type) -> Pattern,
        focus: &Focus<'_, 'p>,
    ) -> Option<Pattern> {
        let (cases, depth) = (self.cases(ty), depth.checked_sub(1)?);
        let mut places: Vec<_> =
            cases.iter().flat_map(|case| (0..case.parts.len()).map(move |at| (case, at))).collect();
        self.rng.shuffle(&mut places);
        let union = ty.is_union().then_some(ty);
        let (case, at, found) =
            places.into_iter().find_map(|(case, at)| Some((case, at, focus(self, &case.parts[at], union, depth)?)))?;
        let part = |(index, part)| if index == at { found.clone() } else { other(self, part) };
        let parts = case.parts.iter().enumerate().map(part).collect();
        Some(self.assemble(ty, case, parts))
    }

    pub(super) fn cases(&self, ty: &Type) -> Vec<Case> {
        let all = match ty {
            Type::Union(members) => members.iter().filter(|it| **it != Type::Nil).map(|it| vec![it.clone()]).collect(),
            Type::Tuple(parts) | Type::Record(parts) => vec![parts.clone()],
            _ => self.program.variants(ty),
        };
        all.into_iter().enumerate().map(|(position, parts)| Case { position, parts }).collect()
    }

    fn assemble(&self, ty: &Type, case: &Case, mut parts: Vec<Pattern>) -> Pattern {
        match ty {
            Type::Union(_) => Pattern::Member(case.position, Box::new(parts.remove(0))),
            Type::Tuple(_) => Pattern::Tuple(parts),
            Type::Named(id, _) if self.program.kind(ty) == Some(DataKind::Enum) => {
                Pattern::Variant(*id, case.position, parts)
            }
            Type::Named(id, _) => Pattern::Fields(Some(*id), parts),
            _ => Pattern::Fields(None, parts),
        }
    }

    fn catch_all(&mut self, ty: &Type, role: Role) -> Pattern {
        // After a `nil` arm the variable has a smaller type.
        let access = if ty.is_union() { Access::Narrowed } else { Access::Assignable };
        if role == Role::Tests || self.rng.chance(25) {
            Pattern::Wildcard
        } else {
            Pattern::Bind(self.variables.declare(ty, access))
        }
    }
}

type Focus<'a, 'p> = dyn Fn(&mut Patterns<'p>, &Type, Option<&Type>, usize) -> Option<Pattern> + 'a;

/// Whether a pattern for this member can be meant for no other member of the union.
fn is_told_by_form(member: &Type, union: &Type) -> bool {
    let looks_alike = |other: &Type| match (member, other) {
        (Type::Named(a, _), Type::Named(b, _)) => a == b,
        (Type::Tuple(a), Type::Tuple(b)) | (Type::Record(a), Type::Record(b)) => a.len() == b.len(),
        // A record pattern also matches a struct, and an integer literal any number.
        (Type::Record(_), Type::Named(..)) | (Type::Int(_), Type::Real | Type::F32) => true,
        _ => discriminant(member) == discriminant(other),
    };
    union.members().iter().all(|other| other == member || !looks_alike(other))
}
