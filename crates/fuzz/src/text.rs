//! What must hold of any bytes at all as a source file. The target of cargo-fuzz shares this file.

use std::sync::Arc;

use dino_diagnostics::{Colors, FileId, SourceMap};
use dino_format::Error;

/// Panics unless they get errors that can be shown, or parse and can be formatted.
pub fn try_text(bytes: &[u8]) {
    let (file, undecodable) = dino_diagnostics::decode(FileId(0), "a.dino".into(), bytes);
    let text = file.text.clone().expect("a decoded file has text");
    let errors =
        match undecodable.map_or_else(|| dino_format::format(FileId(0), &text), |it| Err(Error::Syntax(vec![it]))) {
            Ok(_) => return,
            Err(Error::Syntax(errors)) => errors,
            Err(Error::Unfaithful) => panic!("the formatter would change the meaning"),
        };
    for span in errors.iter().flat_map(|it| it.labels.iter().map(|it| it.span).chain(it.fix.as_ref().map(|it| it.span)))
    {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is no part of the text");
    }
    // Showing all would take most of the time.
    let sources = SourceMap::from_iter([Arc::new(file)]);
    let mut renderer = dino_diagnostics::Renderer::new(&sources, Colors::Plain);
    for error in [errors.first(), errors.last()].map(|it| it.expect("text is refused with an error")) {
        renderer.render(error);
        dino_diagnostics::to_json(error, &sources);
    }
}
