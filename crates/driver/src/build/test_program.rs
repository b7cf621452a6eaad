//! Compiling the root package and its tests to one program.

use std::path::Path;

use dino_typeck::Checker;

use super::{Builder, Profile};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::output::{self, Mode};
use crate::report::Result;
use crate::testing::{Test, check_suite};

impl Builder<'_> {
    /// Makes `output` the program that runs any one of the tests.
    pub fn build_tests(&mut self, output: &Path) -> Result<Vec<Test>> {
        let root = self.project.root();
        let package = &self.project.packages[root];
        if self.settings.profile == Profile::Debug {
            self.builtins = Some(self.precompile_builtins()?);
        }
        self.build_dependencies()?;
        let key = Digest::of(&("tests", self.key(root), self.manifest_libraries()));
        let cached = || {
            let (inputs, program, tests): (Inputs, Digest, Vec<Test>) = self.cache.get_value(key)?;
            (inputs.are_unchanged() && output::holds(output, program, Mode::Executable)).then_some(tests)
        };
        if let Some(tests) = self.timings.time("cache", cached) {
            return Ok(tests);
        }
        let (inputs, program, tests) = match self.settings.profile {
            Profile::Debug => self.write_debug_tests(output)?,
            Profile::Release => {
                let session = self.session(root);
                let checker = Checker::new(&session.resolver, self.settings.checker_options());
                let (tests, checked) = self.timings.time("check", || check_suite(package, &session, &checker))?;
                let (inputs, program) = self.write_release(&session, &checker, &checked, output)?;
                (inputs, program, tests)
            }
        };
        self.cache.put_value(key, &(inputs, program, &tests));
        Ok(tests)
    }
}
