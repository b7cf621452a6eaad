//! `dinoc completions`.

use clap::CommandFactory;

use super::Context;
use crate::cli::{Cli, CompletionsArgs};
use crate::report::Result;

impl Context {
    pub(super) fn completions(&self, args: &CompletionsArgs) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(args.shell, &mut Cli::command(), "dinoc", &mut script);
        self.terminal.print(&String::from_utf8_lossy(&script))
    }
}
