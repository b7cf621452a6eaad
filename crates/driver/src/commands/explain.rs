//! `dinoc explain`.

use dino_diagnostics::Code;

use super::Context;
use crate::cli::ExplainArgs;
use crate::report::Result;

const EXPLANATIONS: &str = include_str!("explanations.md");

impl Context {
    pub(super) fn explain(&self, args: &ExplainArgs) -> Result<()> {
        let width = Code::ALL.iter().map(|code| code.name().len()).max().unwrap_or_default();
        let row = |code: &Code| {
            format!("{:width$}  {}\n", code.name(), explanation(*code).lines().next().unwrap_or_default())
        };
        self.terminal.print(&match args.code {
            Some(code) => format!("# {}\n{}\n", code.name(), explanation(code)),
            None => Code::ALL.iter().map(row).collect(),
        })
    }
}

/// Markdown: a line that sums it up, more if need be, and a wrong and a right example.
fn explanation(code: Code) -> &'static str {
    let mut sections = EXPLANATIONS.split("\n# ").filter_map(|section| section.split_once('\n'));
    sections.find(|(name, _)| *name == code.name()).map_or("", |(_, text)| text.trim())
}
