//! `dinoc clean`.

use std::io::ErrorKind;

use super::Context;
use crate::cli::CleanArgs;
use crate::project::{Location, target_folder};
use crate::report::{Result, io_error, shown};

impl Context {
    pub(super) fn clean(&self, args: &CleanArgs) -> Result<()> {
        // A lone file has no folder of its own.
        let Location::Package(folder) = Location::of(&args.path)? else { return Ok(()) };
        let target = target_folder(&folder);
        match std::fs::remove_dir_all(&target) {
            Ok(()) => self.terminal.progress("Removed", shown(&target)),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(io_error("remove", &target, &error).into()),
        }
        Ok(())
    }
}
