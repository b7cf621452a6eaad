//! Compiling the root package and its tests to one program.

use std::path::Path;

use super::{Builder, Profile};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::output::{self, Mode};
use crate::report::Result;
use crate::testing::Test;

impl Builder<'_> {
    /// Makes `output` the program that runs any one of the tests.
    pub fn build_tests(&mut self, output: &Path) -> Result<Vec<Test>> {
        let root = self.project.root();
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
            Profile::Release => self.write_release_tests(output)?,
        };
        self.cache.put_value(key, &(inputs, program, &tests));
        Ok(tests)
    }
}
