//! Gives a closure that other threads will call a copy for the constants that it has captured. Those are mostly the
//! functions that it calls for each element, which can then be inlined.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Optimizer;
use crate::ir::*;
use crate::module::PARALLEL_CODE;

/// No more is kept of one object and all that it holds.
const MAX_KNOWN: usize = 64;

pub struct Specialized {
    original: Symbol,
    environment: Contents,
}

/// What an object is known to hold in fields that never change, by their offsets.
type Contents = Rc<BTreeMap<u32, Known>>;

#[derive(Clone, Debug)]
enum Known {
    Constant(Constant),
    Object(Contents),
}

impl Optimizer<'_> {
    /// Puts in what `symbol` is known to have captured, and makes the copies for the closures that it marks.
    pub(super) fn use_captured(&mut self, symbol: Symbol) -> bool {
        let mark = Symbol::new(PARALLEL_CODE);
        let own = self.captured.get(&symbol).map(|copy| copy.environment.clone());
        if own.is_none() && !self.body(symbol).insts().any(|inst| inst.direct_callee() == Some(mark)) {
            return false;
        }
        let Some(mut body) = self.module.routines[&symbol].function.body.take() else { return false };
        let mut objects = FxHashMap::from_iter(own.map(|contents| (LocalId(0), contents)));
        let Body { locals, blocks, .. } = &mut body;
        let mut is_changed = false;
        for Statement { inst, .. } in blocks.iter_mut().flat_map(|block| &mut block.statements) {
            match inst {
                Inst::Assign(result, rvalue) => {
                    let Rvalue::Load(Memory { base: Operand::Local(base), offset, .. }) = *rvalue else { continue };
                    match objects.get(&base).and_then(|contents| contents.get(&offset)).cloned() {
                        // Code that is never reached may take the object for one of another type.
                        Some(Known::Constant(value)) if fits(value, locals[result.0 as usize].scalar) => {
                            (*rvalue, is_changed) = (Rvalue::Use(Operand::Constant(value)), true)
                        }
                        Some(Known::Object(inner)) if locals[result.0 as usize].single => {
                            objects.insert(*result, inner);
                        }
                        _ => {}
                    }
                }
                Inst::Heap(HeapOp::New { result, fields, .. }) if locals[result.0 as usize].single => {
                    let contents = contents_of(fields, &objects);
                    objects.extend((1..=MAX_KNOWN).contains(&count(&contents)).then_some((*result, contents)));
                }
                Inst::Call { callee: Callee::Direct(callee), args, .. } if *callee == mark => {
                    if let (Some(Constant::Address(code)), Some(environment)) =
                        (args[0].as_constant(), args[1].as_local())
                        && let Some(contents) = objects.get(&environment)
                        && let Some(copy) = self.copy_for(code, contents)
                    {
                        is_changed |= copy != code;
                        args[0] = Operand::address(copy);
                    }
                }
                _ => {}
            }
        }
        self.module.routines[&symbol].function.body = Some(body);
        is_changed
    }

    fn copy_for(&mut self, code: Symbol, contents: &Contents) -> Option<Symbol> {
        let original = self.captured.get(&code).map_or(code, |copy| copy.original);
        let digest = blake3::hash(format!("{contents:?}").as_bytes()).to_hex();
        let symbol = Symbol::new(&format!("{original}.knowing.{}", &digest[..16]));
        if !self.module.routines.contains_key(&symbol) {
            self.wait_for(original);
            let mut copy = Some(&self.module.routines[&original]).filter(|it| it.function.body.is_some())?.clone();
            self.clones_left = self.clones_left.checked_sub(1)?;
            copy.function.symbol = symbol;
            self.module.routines.insert(symbol, copy);
            self.captured.insert(symbol, Specialized { original, environment: contents.clone() });
        }
        Some(symbol)
    }
}

fn contents_of(fields: &[Field], objects: &FxHashMap<LocalId, Contents>) -> Contents {
    let known = |field: &Field| match field.value {
        Operand::Constant(value) => Some(Known::Constant(value)),
        Operand::Local(local) => objects.get(&local).cloned().map(Known::Object),
    };
    let unchanging = fields.iter().filter(|field| field.alias == Alias::immutable());
    Rc::new(unchanging.filter_map(|field| Some((field.offset, known(field)?))).collect())
}

fn fits(value: Constant, scalar: Scalar) -> bool {
    match value {
        Constant::Bits(own, _) => own == scalar,
        Constant::Address(_) => scalar.is_pointer(),
    }
}

fn count(contents: &Contents) -> usize {
    contents.values().map(|known| if let Known::Object(inner) = known { count(inner) } else { 1 }).sum()
}
