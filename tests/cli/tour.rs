//! Follows the pages that show commands and their output, as a reader would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::{Sandbox, run};

struct Reader {
    sandbox: Sandbox,
    folder: PathBuf,
}

#[test]
fn every_step_of_the_tour_does_what_the_page_shows() {
    let reader = follow(include_str!("../../docs/tour.md"));
    assert!(reader.sandbox.path("tally/dino.lock").exists());
    reader.sandbox.dinoc("fmt --check .").succeeds();
}

#[test]
fn the_pages_on_the_compiler_show_its_real_output() {
    assert!(follow(include_str!("../../docs/walkthrough.md")).sandbox.path("area").exists());
    assert!(follow(include_str!("../../docs/inference.md")).sandbox.path("parity.dino").exists());
}

fn follow(page: &str) -> Reader {
    let mut reader = Reader { sandbox: Sandbox::new(), folder: PathBuf::new() };
    for [prose, block] in page.split("\n```").collect::<Vec<_>>().as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        // The file of a block is the last one that the text before it names.
        let file = || reader.sandbox.path("").join(&reader.folder).join(prose.rsplit('`').nth(1).unwrap());
        match language {
            "dino" => {
                fs::create_dir_all(file().parent().unwrap()).unwrap();
                fs::write(file(), format!("{text}\n")).unwrap();
            }
            "diff" => {
                let (old, new) = text.strip_prefix('-').and_then(|lines| lines.split_once("\n+")).unwrap();
                fs::write(file(), fs::read_to_string(file()).unwrap().replace(old, new)).unwrap();
            }
            "console" => format!("\n{text}").split("\n$ ").skip(1).for_each(|step| reader.type_in(step)),
            _ => panic!("what does a reader do with {block}?"),
        }
    }
    reader
}

impl Reader {
    /// The step is a command, and the end of what it prints.
    fn type_in(&mut self, step: &str) {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(folder) = line.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        let programs = Path::new(env!("CARGO_BIN_EXE_dinoc")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("PATH=\"$0:$PATH\"; exec 2>&1; {line}")]).arg(programs);
        shell.current_dir(self.sandbox.path("").join(&self.folder));
        shell.envs(self.sandbox.git_environment());
        shell.envs(self.sandbox.command("").get_envs().filter_map(|(name, value)| Some((name, value?))));
        let ran = run(shell).exits((shown.contains("FAILED") || shown.starts_with("error")).into());
        assert!(ran.stdout.trim_end().ends_with(shown) && !ran.stdout.contains("warning"), "{line}\n{}", ran.stdout);
    }
}
