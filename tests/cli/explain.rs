//! `dinoc explain`, and every example that it prints.

use dino_diagnostics::Code;
use rayon::prelude::*;

use crate::sandbox::{Ran, Sandbox};

/// Writes the example's files, and runs its commands. Gives the result of the last.
fn try_example(example: &str) -> Ran {
    let sandbox = Sandbox::new();
    let mut commands = None;
    for [caption, block] in example.split("```").collect::<Vec<_>>().as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        let path = caption.split('`').nth(1).unwrap_or("main.dino");
        if language == "sh" {
            commands = Some(text);
        } else if caption.contains("Latin-1") {
            sandbox.write(path, text.chars().map(|it| u8::try_from(it).unwrap()).collect::<Vec<_>>());
        } else {
            sandbox.write(path, text);
        }
    }
    let check = if sandbox.path("dino.toml").exists() { "dinoc check" } else { "dinoc check main.dino" };
    let results = commands.unwrap_or(check).lines().map(|line| sandbox.dinoc(line.strip_prefix("dinoc ").unwrap()));
    results.reduce(|earlier, later| (earlier.succeeds(), later).1).unwrap()
}

/// The codes of the errors and the warnings, without repeats.
fn codes(ran: &Ran) -> Vec<&str> {
    let headings = ran.stderr.lines().filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
    let mut codes: Vec<_> = headings.filter_map(|rest| rest.split(']').next()).collect();
    codes.dedup();
    codes
}

#[test]
fn the_wrong_example_gives_its_code_and_the_right_one_gives_none() {
    let failure = |code: &Code| {
        let text = Sandbox::new().dinoc(&format!("explain {}", code.name())).succeeds().stdout;
        let (_, examples) = text.split_once("## Wrong").unwrap_or_else(|| panic!("explanations.md lacks {text}"));
        let (wrong, right) = examples.split_once("## Right").unwrap();
        let (wrong, right) = (try_example(wrong), try_example(right));
        let holds = codes(&wrong) == [code.name()] && codes(&right).is_empty() && right.status == Some(0);
        (!holds).then(|| format!("# {}\nwrong:\n{}right:\n{}\n", code.name(), wrong.stderr, right.stderr))
    };
    let failures: String = Code::ALL.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn codes_are_listed_and_a_misspelt_one_is_corrected() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.dinoc("explain").succeeds().stdout.lines().count(), Code::ALL.len());
    sandbox.dinoc("explain maybe-null").exits(2).says("a similar value exists: 'maybe-nil'");
}
