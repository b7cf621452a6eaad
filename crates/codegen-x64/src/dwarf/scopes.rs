//! The entries for one function: its scopes, and the variables in them.

use std::ops::Range;

use dino_mir::ScopeId;
use gimli::X86_64;
use gimli::write::{self, AttributeValue, Expression, RangeList, UnitEntryId};
use smallvec::SmallVec;

use super::types::Types;
use super::{Start, Tree};
use crate::function::Generated;

type Ranges = SmallVec<[Range<u32>; 1]>;

pub fn describe(tree: &mut Tree, types: &Types, section: Start, function: &Generated) {
    let (body, Some(source)) = (function.body, function.body.source) else { return };
    let whole = tree.add_named(tree.0.root(), gimli::DW_TAG_subprogram, source.name.as_str());
    set_code(tree, whole, section, std::slice::from_ref(&function.code));
    let mut frame_base = Expression::new();
    frame_base.op_reg(X86_64::RBP);
    tree.set(whole, gimli::DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
    tree.set(whole, gimli::DW_AT_external, AttributeValue::FlagPresent);
    tree.set_declaration(whole, source.file, source.line);
    source.result.into_iter().for_each(|result| tree.set_type(whole, types.get(result)));

    let mut variables = vec![SmallVec::<[_; 1]>::new(); body.scopes.len() + 1];
    for (variable, offset) in body.variables.iter().zip(&function.variables) {
        variables[variable.position.scope.0 as usize].extend(offset.map(|offset| (variable, offset)));
    }
    let mut entries: Vec<UnitEntryId> = Vec::new();
    for (index, (variables, code)) in variables.into_iter().zip(code_of_scopes(function)).enumerate() {
        let outer = index.checked_sub(1).map(|index| entries[body.scopes[index].start.scope.0 as usize]);
        let entry = match outer {
            None => whole,
            Some(outer) if variables.is_empty() || code.is_empty() => {
                entries.push(outer);
                continue;
            }
            Some(outer) => {
                let block = tree.0.add(outer, gimli::DW_TAG_lexical_block);
                set_code(tree, block, section, &code);
                block
            }
        };
        entries.push(entry);
        for (variable, offset) in variables {
            let tag = if variable.is_parameter { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable };
            let mut location = Expression::new();
            location.op_fbreg(offset.into());
            let described = tree.add_storage(entry, tag, variable.label, location, types);
            tree.set_declaration(described, source.file, variable.position.line);
        }
    }
}

/// By [`ScopeId`], with the code of the scopes inside each. That of the function itself is left empty.
fn code_of_scopes(function: &Generated) -> Vec<Ranges> {
    let scopes = &function.body.scopes;
    let (mut code, mut current) = (vec![Ranges::new(); scopes.len() + 1], ScopeId::FUNCTION);
    let changes = function.rows.iter().filter(|row| row.position.line != 0).map(|row| (row.offset, row.position.scope));
    for (offset, next) in changes.chain([(function.code.end, ScopeId::FUNCTION)]) {
        // A scope has a greater id than those around it, so the two meet at the innermost that holds both.
        let (mut left, mut entered) = (std::mem::replace(&mut current, next).0 as usize, next.0 as usize);
        while left != entered {
            let inner = left.max(entered);
            let outer = scopes[inner - 1].start.scope.0 as usize;
            if inner == left {
                code[left].last_mut().expect("it has been entered").end = offset;
                left = outer;
            } else {
                code[entered].push(offset..offset);
                entered = outer;
            }
        }
    }
    code
}

fn set_code(tree: &mut Tree, entry: UnitEntryId, section: Start, code: &[Range<u32>]) {
    if let [only] = code {
        tree.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(section.plus(only.start)));
        return tree.set_number(entry, gimli::DW_AT_high_pc, only.end - only.start);
    }
    let range = |it: &Range<u32>| write::Range::StartEnd { begin: section.plus(it.start), end: section.plus(it.end) };
    let list = tree.0.ranges.add(RangeList(code.iter().map(range).collect()));
    tree.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
}
