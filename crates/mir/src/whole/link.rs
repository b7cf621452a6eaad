//! Makes one module of the parts that were kept and those that have just been lowered.

use dino_arena::Name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_bytes::ByteBuf;

use super::walk::Parts;
use crate::ir::*;
use crate::layout::Shape;
use crate::lower::{Filling, Note, Slot};
use crate::module::{Module, Routine};
use crate::passes::cleanup;
use crate::statics::is_location;

/// The bytes of a [`Definition`]. They go from build to build as they are.
pub type Packed = ByteBuf;

type Definition = (Option<Routine>, Option<Static>, Option<Shape>);

/// With the locations that it names.
pub struct Unpacked(Definition, Vec<Symbol>);

type Fillings = FxHashMap<Slot<Name>, Vec<Filling<Name>>>;

pub fn pack(module: &Module, symbol: Symbol) -> Packed {
    let definition = (module.routines.get(&symbol), module.statics.get(symbol), module.statics.as_shape(symbol));
    bincode::serde::encode_to_vec(definition, bincode::config::standard()).expect("all MIR can be encoded").into()
}

/// For each part, if it was kept.
pub fn unpack(parts: &Parts<Packed>) -> Vec<Option<Unpacked>> {
    let unpack = |bytes: &Packed| {
        let decoded = bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard());
        let (definition, _): (Definition, _) = decoded.expect("this compiler has packed it, and it has a checksum");
        let mut locations = Vec::new();
        let body = definition.0.as_ref().and_then(|routine| routine.function.body.as_ref());
        body.into_iter().for_each(|body| body.symbols(|named| locations.extend(is_location(named).then_some(named))));
        Unpacked(definition, locations)
    };
    parts.list.par_iter().map(|part| part.content.as_ref().map(unpack)).collect()
}

/// The statics of `fresh` that no part names stay, since a pass only comes to a static through the code.
pub fn link(parts: &Parts<Packed>, fresh: Module, unpacked: Vec<Option<Unpacked>>, target: &Target) -> Module {
    let Module { mut routines, statics, library_calls, types, globals, .. } = fresh;
    let mut module = Module { roots: parts.roots.clone(), library_calls, types, globals, ..Module::new(statics) };
    let (mut fillings, mut dispatchers) = (Fillings::default(), Vec::new());
    module.routines.reserve(parts.list.len());
    for (part, unpacked) in parts.list.iter().zip(unpacked) {
        let Unpacked((routine, data, shape), locations) =
            unpacked.unwrap_or_else(|| Unpacked((routines.swap_remove(&part.symbol), None, None), Vec::new()));
        module.routines.extend(routine.map(|routine| (part.symbol, routine)));
        data.into_iter().for_each(|data| _ = module.statics.define(data));
        shape.iter().for_each(|shape| _ = module.statics.shape(shape, target));
        locations.into_iter().for_each(|location| _ = module.statics.location_named(location));
        for note in &part.notes {
            match *note {
                Note::Needs(support) => module.add(support),
                Note::Fills(slot, filling) => fillings.entry(slot).or_default().push(filling),
                Note::Dispatches(slot) => dispatchers.push((part.symbol, slot)),
                Note::Uses(..) | Note::CallsC | Note::Implements(_) => {}
            }
        }
    }
    module.library_calls.retain(|(callee, _)| module.routines.contains_key(callee));
    for (symbol, slot) in dispatchers {
        narrow_dispatcher(&mut module.routines[&symbol].function, &codes_in(slot, &fillings));
    }
    module
}

/// Makes the call direct if only one function can be in the slot.
fn narrow_dispatcher(function: &mut Function, codes: &[Symbol]) {
    let Some(body) = &mut function.body else { return };
    match *codes {
        // With no implementation there is no value to call it on.
        [] => body.blocks = vec![Block::default()],
        [only] => body.insts_mut().for_each(|inst| {
            if let Inst::Call { callee, .. } = inst {
                *callee = Callee::Direct(only);
            }
        }),
        _ => return,
    }
    cleanup::function(function);
}

/// The distinct functions that can be in a slot, but at most two.
fn codes_in(slot: Slot<Name>, fillings: &Fillings) -> Vec<Symbol> {
    let (mut pending, mut seen, mut codes) = (vec![slot], FxHashSet::from_iter([slot]), Vec::new());
    while let Some(slot) = pending.pop() {
        for filling in fillings.get(&slot).into_iter().flatten() {
            match *filling {
                Filling::Copy(source) => pending.extend(seen.insert(source).then_some(source)),
                Filling::Default(code) | Filling::Adapter(code) => {
                    codes.extend((codes.len() < 2 && !codes.contains(&code)).then_some(code));
                }
            }
        }
    }
    codes
}
