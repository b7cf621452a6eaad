//! The table that gives the line of each address.

use dino_mir::{Position, Symbol};
use gimli::LineEncoding;
use gimli::write::{FileId, LineProgram, LineString};

use super::{ENCODING, Start};
use crate::function::Generated;

pub fn program(unit: &str) -> LineProgram {
    let [folder, name] = ["", unit].map(|text| LineString::String(text.into()));
    LineProgram::new(ENCODING, LineEncoding::default(), folder, None, name, None)
}

pub fn file(program: &mut LineProgram, path: Symbol) -> FileId {
    program.add_file(LineString::String(path.as_str().into()), program.default_directory(), None)
}

/// For functions that have source, and follow one another in a section.
pub fn add_sequence(program: &mut LineProgram, section: Start, functions: &[Generated]) {
    let start = functions[0].code.start;
    program.begin_sequence(Some(section.plus(start)));
    for function in functions {
        let Some(source) = function.body.source else { continue };
        program.row().file = file(program, source.file);
        let add = |program: &mut LineProgram, offset: u32, Position { line, column, .. }| {
            let row = program.row();
            (row.address_offset, row.line, row.column) = ((offset - start).into(), line.into(), column.into());
            program.generate_row();
        };
        program.row().is_statement = true;
        add(program, function.code.start, Position { line: source.line, ..Position::default() });
        // The code before the first line gives the parameters their values, so a breakpoint must come after it.
        let mut last_line = None;
        for row in function.rows.iter().skip_while(|row| row.position.line == 0) {
            let line = Some(row.position.line).filter(|line| *line != 0);
            program.row().is_statement = line.is_some() && (row.starts_block || line != last_line);
            program.row().prologue_end = last_line.is_none();
            add(program, row.offset, row.position);
            last_line = line.or(last_line);
        }
    }
    program.end_sequence((functions[functions.len() - 1].code.end - start).into());
}
