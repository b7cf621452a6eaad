//! What debuggers and backtraces read: how to unwind each function, and the DWARF of those that have source.

mod lines;
mod scopes;
mod sections;
mod types;
mod unwinding;

use dino_mir::{DWARF_VERSION, Label, Symbol, Unit};
use gimli::write::{Address, AttributeValue, DwarfUnit, Expression, Range, RangeList, Sections, UnitEntryId};
use gimli::{DwAt, DwTag, Encoding, Format};
use object::SectionKind;

use self::sections::{Anchors, Section};
use self::types::Types;
use crate::elf::{Anchor, CodeSection, Elf};
use crate::function::Generated;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: DWARF_VERSION };

pub fn describe(elf: &mut Elf, unit: &Unit, code: &[CodeSection]) {
    let (mut anchors, mut sections) = (Anchors::default(), Sections::new(Section::default()));
    let code = Vec::from_iter(code.iter().map(|section| (anchors.add(Anchor::Section(section.id)), section)));
    unwinding::table(&code).write_eh_frame(&mut sections.eh_frame).expect("the steps of the frames are in order");

    let runs = code.iter().flat_map(|&(start, section)| {
        section.functions.split(|function| function.body.source.is_none()).map(move |run| (start, run))
    });
    let runs = Vec::from_iter(runs.filter(|(_, run)| !run.is_empty()));
    if !runs.is_empty() {
        let mut dwarf = DwarfUnit::new(ENCODING);
        dwarf.unit.line_program = lines::program(&unit.name);
        let mut tree = Tree(&mut dwarf.unit);
        let types = Types::describe(&mut tree, &unit.debug.types);
        describe_unit(&mut tree, &unit.name, &runs);
        for &(section, run) in &runs {
            lines::add_sequence(&mut tree.0.line_program, section, run);
            run.iter().for_each(|function| scopes::describe(&mut tree, &types, section, function));
        }
        for &(symbol, label) in &unit.debug.globals {
            let mut location = Expression::new();
            location.op_addr(anchors.add(Anchor::Symbol(symbol)).plus(0));
            tree.add_storage(tree.0.root(), gimli::DW_TAG_variable, label, location, &types);
        }
        dwarf.write(&mut sections).expect("each entry that is named has been added");
    }
    anchors.add_to_object(elf, sections);

    if let Some(contents) = unit.debug.gdb_section() {
        elf.add_section(".debug_gdb_scripts", SectionKind::Debug, contents, 1);
    }
}

fn describe_unit(tree: &mut Tree, name: &str, runs: &[(Start, &[Generated])]) {
    let range = |(section, run): &(Start, &[Generated])| Range::StartEnd {
        begin: section.plus(run[0].code.start),
        end: section.plus(run[run.len() - 1].code.end),
    };
    let (root, ranges) = (tree.0.root(), tree.0.ranges.add(RangeList(runs.iter().map(range).collect())));
    tree.set(root, gimli::DW_AT_producer, AttributeValue::String("dinoc".into()));
    // With Rust as the language, gdb prints strings, slices and enums by itself, and takes paths with `::`.
    tree.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Rust));
    tree.set(root, gimli::DW_AT_name, AttributeValue::String(name.into()));
    tree.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    tree.set(root, gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
}

/// The address of a section or a symbol, by its number among the [`Anchors`].
#[derive(Clone, Copy)]
struct Start(usize);

impl Start {
    fn plus(self, offset: u32) -> Address {
        Address::Symbol { symbol: self.0, addend: offset.into() }
    }
}

/// The entries of a unit.
struct Tree<'a>(&'a mut gimli::write::Unit);

impl Tree<'_> {
    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.0.get_mut(entry).set(attribute, value);
    }

    fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: impl Into<u64>) {
        self.set(entry, attribute, AttributeValue::Udata(number.into()));
    }

    fn set_type(&mut self, entry: UnitEntryId, ty: UnitEntryId) {
        self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(ty));
    }

    /// An empty name is left out.
    fn add_named(&mut self, parent: UnitEntryId, tag: DwTag, name: &str) -> UnitEntryId {
        let entry = self.0.add(parent, tag);
        if !name.is_empty() {
            // In a table of their own, each would be a relocation for the linker.
            self.set(entry, gimli::DW_AT_name, AttributeValue::String(name.into()));
        }
        entry
    }

    fn add_storage(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        label: Label,
        mut location: Expression,
        types: &Types,
    ) -> UnitEntryId {
        (0..label.indirections).for_each(|_| location.op_deref());
        let entry = self.add_named(parent, tag, label.name.as_str());
        self.set_type(entry, types.get(label.ty));
        self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
        entry
    }

    fn set_declaration(&mut self, entry: UnitEntryId, file: Symbol, line: u32) {
        let file = lines::file(&mut self.0.line_program, file);
        self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        self.set_number(entry, gimli::DW_AT_decl_line, line);
    }
}
