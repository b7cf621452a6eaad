//! Parses the files named on the command line and prints their syntax errors.

use dino_diagnostics::{FileId, SourceFile};

fn main() -> std::io::Result<()> {
    let mut total = std::time::Duration::ZERO;
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        let start = std::time::Instant::now();
        let (_, errors) = dino_syntax::parse(FileId(0), &text);
        total += start.elapsed();
        let file = SourceFile::new(path.clone(), text);
        for error in errors {
            let place = file.line_column(error.labels[0].span.start);
            println!("{path}:{}:{}: {} [{}]", place.line, place.column, error.message, error.help.unwrap_or_default());
        }
    }
    eprintln!("parsed in {total:?}");
    Ok(())
}
