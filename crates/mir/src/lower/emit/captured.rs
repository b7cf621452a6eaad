//! The variables that a function in a block captures are its first parameters.

use std::collections::BTreeMap;

use dino_diagnostics::Span;
use dino_hir::{Instance, InstanceKind, Ty};
use dino_nir::Change;

use super::Emitter;
use crate::ir::*;
use crate::layout::Leaf;
use crate::lower::Context;

impl Context<'_> {
    /// Whether a variable that named functions capture is kept on the heap, since it can change.
    pub fn needs_cell(&mut self, change: Change, ty: Ty) -> bool {
        match change {
            Change::Never => false,
            Change::InPlace => !self.layouts.of(ty).is_shared,
            Change::Reassigned => true,
        }
    }

    /// Each variable that an instance is handed, with the leaves that stand for it.
    pub fn handed_leaves(&mut self, instance: &Instance) -> Vec<(Span, Vec<Leaf>)> {
        if let InstanceKind::Dispatch(_) = instance.kind {
            let program = self.program;
            let all = instance.callees.iter().flat_map(|callee| self.handed_leaves(&program.signature(*callee)));
            return Vec::from_iter(all.collect::<BTreeMap<_, _>>());
        }
        let Some(def) = instance.item() else { return Vec::new() };
        if instance.type_args.is_empty() {
            return Vec::new();
        }
        let header = self.program.names().header(def);
        let types = instance.type_args.iter().skip(header.generics.len());
        let values = header.captures().iter().zip(types).filter(|(capture, _)| !capture.is_narrowed);
        let leaves = values.map(|(capture, &ty)| match self.needs_cell(capture.change, ty) {
            true => (capture.variable, vec![Leaf::any(Scalar::Ref)]),
            false => (capture.variable, self.layouts.described_leaves(ty).into_iter().collect()),
        });
        leaves.collect()
    }
}

impl Emitter<'_, '_> {
    /// Makes the first parameters of an instance.
    pub fn handed_params(&mut self, instance: &Instance) {
        for (variable, leaves) in self.cx.handed_leaves(instance) {
            let parts = leaves.iter().map(|leaf| self.code.local(leaf.scalar).into()).collect();
            self.handed.insert(variable, parts);
        }
    }

    /// The first arguments for an instance.
    pub fn handed_args(&mut self, instance: &Instance) -> Vec<Operand> {
        let variables = self.cx.handed_leaves(instance);
        variables.iter().flat_map(|(variable, _)| self.handed[variable].iter().copied()).collect()
    }
}
