//! Where constraints, callees and clues have the numbers that a [`dino_types::Relocatable`] must replace.

use dino_types::{HasIds, Id, has_ids};

use crate::messages::Clue;
use crate::{
    Argument, Call, Callee, Constraint, Dispatch, Goal, Holder, Join, Operation, Origin, Requirements, SignatureTerms,
    Site, SpareNil, Taker, Target, Use,
};

has_ids!(Requirements { shape, constraints; nodes_used });
has_ids!(SignatureTerms { terms; generic_count });
has_ids!(Constraint { goal, inputs, outputs, at });
has_ids!(Origin { span, item, guard, captured; expr, order });
has_ids!(Join { spans; joining, known, differs, has_result });
has_ids!(Call { callee, arguments; type_args, role, operator, protocol, is_field_tested });
has_ids!(Argument { span; constants });
has_ids!(Use { callee; constants, how });
has_ids!(Site { at, target, terms; how });
has_ids!(Dispatch { operation, item; position, arity, inputs });

impl HasIds for Goal {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        use Goal::*;
        match self {
            Convert(span) | SpareNil(self::SpareNil::FirstItem(span)) => span.each_id(visit),
            Supplies(def) | Gives(_, def) => def.each_id(visit),
            Join(join) => join.each_id(visit),
            Call(call) | Value(call) | Insist(Taker::Argument(call, _)) => call.each_id(visit),
            Apply(arguments) => arguments.each_id(visit),
            Instance(usage) => usage.each_id(visit),
            Mutate(holders) => holders.each_id(visit),
            Record(target, _) => target.each_id(visit),
            Fail(_) => visit(Id::Other),
            Insist(Taker::Member(_) | Taker::Place | Taker::Operator(_) | Taker::Parameter(_)) => {}
            Insist(Taker::Index { .. } | Taker::Element) | SpareNil(self::SpareNil::Result) => {}
            Equal | Matches | Destructure { .. } | First { .. } | Binary(..) | Unary(_) | Field(..) | Copy(_) => {}
            Select { .. } | Index { .. } | Store(_) | Iterate | RangeBound | ShiftCount | Unwrap | Try => {}
            Refine(_) | Test | Reflect(_) | AnyLive => {}
        }
    }
}

impl HasIds for Callee {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Self::Items(set) => set.each_id(visit),
            Self::Method(_) | Self::Member(_) => {}
        }
    }
}

impl HasIds for Holder {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Self::Narrowed(span) | Self::Copy(span) | Self::Temporary(span) => span.each_id(visit),
            Self::Variable | Self::Renarrowed | Self::Field | Self::Element(..) => {}
        }
    }
}

impl HasIds for Target {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Self::Item(def, _) => def.each_id(visit),
            Self::Dispatch(dispatch) => dispatch.each_id(visit),
            Self::Binary(_) | Self::Unary(_) | Self::Protocol(_) | Self::Derived(_) | Self::Compared => {}
            Self::Constructor(_) | Self::Lang(_) | Self::Implementation | Self::Failed => {}
        }
    }
}

impl HasIds for Operation {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Self::Call { callee, .. } => callee.each_id(visit),
            Self::Binary(_) | Self::Index { .. } | Self::Store | Self::Iterate | Self::Pull => {}
        }
    }
}

impl HasIds for Clue {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Self::Question(span, _) | Self::Unit(span, _) => span.each_id(visit),
            Self::CalledParam { param, call } => [param, call].into_iter().for_each(|span| span.each_id(visit)),
            Self::Member { item, member, joined_at } => {
                [item as &mut dyn HasIds, member, joined_at].into_iter().for_each(|part| part.each_id(visit));
            }
            Self::LaterClosureArg { arg, first_call, variable } => {
                [arg, first_call, variable].into_iter().for_each(|span| span.each_id(visit));
            }
            Self::BoundBeforeAnd { value, and } => and.iter_mut().chain([value]).for_each(|span| span.each_id(visit)),
        }
    }
}
