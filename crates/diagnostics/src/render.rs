//! Diagnostics as text for people.

use std::fmt::Write;

use ariadne::{Color, Config, Fmt, Report, ReportKind, Source};

use crate::excerpt::Excerpt;
use crate::{Diagnostic, Label, Severity, SourceMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colors {
    Ansi,
    Plain,
}

/// The message, each label under its line of source in the order given, and the help. It ends with a newline.
pub fn render(diagnostic: &Diagnostic, sources: &SourceMap, colors: Colors) -> String {
    let paint = |color| (colors == Colors::Ansi).then_some(color);
    let accent = paint(if diagnostic.severity == Severity::Error { Color::Red } else { Color::Yellow });
    let blocks = blocks(diagnostic, sources);
    let width = blocks.iter().map(|block| block.line.to_string().len()).max().unwrap_or(1);
    let margin = |number: &str, bar: &str| format!(" {number:>width$} {bar}").fg(paint(Color::Fixed(246)));

    let title = format!("{}[{}]", diagnostic.severity.name(), diagnostic.code.name());
    let mut out = format!("{}: {}\n", title.fg(accent), diagnostic.message);
    let mut last_file = None;
    for block in &blocks {
        let first = block.labels[0].1.span;
        if last_file != Some(first.file) || block.excerpt.is_none() {
            let file = &sources[first.file];
            let corner = if last_file.is_none() { "╭─" } else { "├─" };
            let column = file.line_column(first.start).column;
            _ = writeln!(out, "{} {}:{}:{column}", margin("", corner), file.name, block.line);
        }
        last_file = Some(first.file);
        let rows = block.draw(|index| if index == 0 { accent } else { paint(Color::Cyan) }, colors);
        for (index, row) in rows.iter().enumerate() {
            let number = if index == 0 && block.excerpt.is_some() { block.line.to_string() } else { String::new() };
            _ = writeln!(out, "{}{}", margin(&number, "│"), row.trim_end());
        }
    }
    for (index, line) in diagnostic.help.iter().flat_map(|help| help.lines()).enumerate() {
        let word = if index == 0 { "help:" } else { "     " };
        _ = writeln!(out, "{} {} {line}", margin("", "│"), word.fg(paint(Color::Green)));
    }
    out
}

/// Labels that are drawn under one line.
struct Block<'a> {
    line: u32,
    excerpt: Option<Excerpt>,
    /// Each with its position among the diagnostic's labels.
    labels: Vec<(usize, &'a Label)>,
}

fn blocks<'a>(diagnostic: &'a Diagnostic, sources: &SourceMap) -> Vec<Block<'a>> {
    let mut blocks = Vec::<Block>::new();
    for (index, label) in diagnostic.labels.iter().enumerate() {
        let file = &sources[label.span.file];
        let line = file.line_column(label.span.start).line;
        let shows_label = |block: &&mut Block| {
            (block.labels[0].1.span.file, block.line) == (label.span.file, line)
                && block.excerpt.as_ref().is_some_and(|excerpt| excerpt.shows(label.span.start))
        };
        match blocks.iter_mut().find(shows_label) {
            Some(block) => block.labels.push((index, label)),
            None => {
                let excerpt = Excerpt::around(file, label.span.start);
                blocks.push(Block { line, excerpt, labels: vec![(index, label)] });
            }
        }
    }
    blocks
}

impl Block<'_> {
    /// The source line and the arrows under it, without a margin.
    ///
    /// ariadne is given one excerpt at a time and its frame is dropped: it numbers lines from the start of the text
    /// that it gets, so it would need the whole file, in which it can neither cut a line nor name a second place.
    fn draw(&self, color_of: impl Fn(usize) -> Option<Color>, colors: Colors) -> Vec<String> {
        let message =
            |label: &Label| if label.message.is_empty() { "here".into() } else { label.message.replace('\n', " ") };
        let Some(excerpt) = &self.excerpt else {
            return self.labels.iter().map(|(_, label)| format!(" {}", message(label))).collect();
        };
        let labels = self.labels.iter().map(|&(index, label)| {
            let characters = excerpt.characters(label.span);
            // The rightmost label comes first, so that no arrows cross.
            let order = -((characters.start + characters.end) as i32);
            let drawn = ariadne::Label::new(characters).with_message(message(label)).with_order(order);
            color_of(index).into_iter().fold(drawn, ariadne::Label::with_color)
        });
        let mut drawing = Vec::new();
        Report::build(ReportKind::Error, 0..0)
            .with_config(Config::new().with_color(colors == Colors::Ansi))
            .with_labels(labels)
            .finish()
            .write(Source::from(excerpt.text.as_str()), &mut drawing)
            .expect("writing to memory cannot fail");
        let drawing = String::from_utf8_lossy(&drawing);
        drawing.lines().filter_map(|row| row.split_once('│')).skip(1).map(|(_, row)| row.to_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use insta::assert_snapshot;

    use super::*;
    use crate::{Code, FileId, SourceFile, Span};

    /// Labels the first place where each of `words` stands.
    fn check(text: &str, words: &[&str]) -> String {
        let mut sources = SourceMap::new();
        let file = sources.alloc(Arc::new(SourceFile::new("main.dino".into(), text.into())));
        let diagnostic = words.iter().fold(Diagnostic::error(Code::NoField, "message"), |diagnostic, word| {
            let start = text.find(word).unwrap() as u32;
            diagnostic.label(Span { file, start, end: start + word.len() as u32 }, word.trim().replace('\n', " "))
        });
        render(&diagnostic.help("mend it"), &sources, Colors::Plain)
    }

    #[test]
    fn labels_keep_their_order_and_share_a_line() {
        assert_snapshot!(check("fn norm(p) { p.y }\n\nnorm(record);\n", &["record", "p.y", "fn"]), @"
        error[no-field]: message
           ╭─ main.dino:3:6
         3 │ norm(record);
           │      ───┬──
           │         ╰──── record
         1 │ fn norm(p) { p.y }
           │ ─┬           ─┬─
           │  │            ╰─── p.y
           │  │
           │  ╰──────────────── fn
           │ help: mend it
        ");
    }

    #[test]
    fn carets_stand_under_tabs_and_wide_characters() {
        assert_snapshot!(check("\tlet 名前 =\t\"🦕\" + wrong;\r\n", &["wrong"]), @r#"
        error[no-field]: message
           ╭─ main.dino:1:17
         1 │     let 名前 =    "🦕" + wrong;
           │                          ──┬──
           │                            ╰──── wrong
           │ help: mend it
        "#);
    }

    #[test]
    fn a_long_line_is_cut_around_each_label() {
        let filler = "é + ".repeat(10_000);
        let shown = check(&format!("{filler}one + {filler}two"), &["one", "two"]);
        assert!(shown.lines().all(|line| line.chars().count() < 200), "{shown}");
        assert!(
            shown.contains("+ one +") && shown.contains("+ two\n") && shown.contains("main.dino:1:40001"),
            "{shown}"
        );
    }

    #[test]
    fn a_label_may_span_lines_or_stand_at_a_line_end() {
        assert_snapshot!(check("let x\nif a {\n b }", &["\n", "a {\n b"]), @"
        error[no-field]: message
           ╭─ main.dino:1:6
         1 │ let x
           │      ┬
           │      ╰── here
         2 │ if a {
           │    ─┬─
           │     ╰─── a {  b
           │ help: mend it
        ");
    }

    #[test]
    fn control_characters_do_not_reach_the_terminal() {
        assert!(check("\x1b[2J\u{2028}\r x", &["x"]).contains(" 1 │ \u{fffd}[2J   x\n"));
    }

    #[test]
    fn a_file_with_no_text_shows_its_place() {
        let file = SourceFile { text: None, ..SourceFile::new("stats/src/lib.dino".into(), "\né x".into()) };
        let sources = SourceMap::from_iter([Arc::new(file)]);
        let diagnostic = Diagnostic::warning(Code::NoField, "message")
            .label(Span { file: FileId(0), start: 4, end: 5 }, "needed here");
        assert_snapshot!(render(&diagnostic, &sources, Colors::Plain), @"
        warning[no-field]: message
           ╭─ stats/src/lib.dino:2:3
           │ needed here
        ");
        assert!(render(&diagnostic, &sources, Colors::Ansi).contains('\x1b'));
    }
}
