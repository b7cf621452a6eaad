//! `dinoc add`, `dinoc remove` and `dinoc update`, which work on the package around the current folder.

use std::path::{Path, PathBuf};

use dino_diagnostics::{Code, Diagnostic};

use super::Context;
use crate::cli::{AddArgs, RemoveArgs, UpdateArgs};
use crate::project::git::{Pins, Source};
use crate::project::manifest::{self, Place};
use crate::project::{Editor, Location, Project};
use crate::report::{Report, Result, io_error};

impl Context {
    pub(super) fn add(&self, args: &AddArgs) -> Result<()> {
        let folder = current_package()?;
        let place = place(args, &folder)?;
        let (mut editor, mut pins) = (Editor::open(&folder)?, Pins::read(&folder, self.access)?);
        let key = match &args.name {
            Some(name) => manifest::key_for(name),
            None => manifest::key_for(&editor.name_at(&place, &mut pins)?),
        };
        editor.set(&key, &place);
        editor.save(&mut pins)?;
        self.terminal.progress("Added", key);
        Ok(())
    }

    pub(super) fn remove(&self, args: &RemoveArgs) -> Result<()> {
        let folder = current_package()?;
        let mut editor = Editor::open(&folder)?;
        args.names.iter().try_for_each(|name| editor.remove(name))?;
        editor.save(&mut Pins::read(&folder, self.access)?)?;
        self.terminal.progress("Removed", args.names.join(", "));
        Ok(())
    }

    pub(super) fn update(&self, args: &UpdateArgs) -> Result<()> {
        let folder = current_package()?;
        let mut pins = Pins::released(&folder, self.access, &args.names)?;
        Project::load_package(&folder, &mut pins)?;
        self.finished(if pins.is_saved() { "with nothing to update" } else { "updating" });
        Ok(())
    }
}

fn current_package() -> Result<PathBuf> {
    let (Location::Package(folder) | Location::LoneFile(folder)) = Location::of(Path::new("."))?;
    Ok(folder)
}

/// What the arguments name from the current folder, as the manifest in `folder` names it.
fn place(args: &AddArgs, folder: &Path) -> Result<Place> {
    let here = Path::new(".").canonicalize().map_err(|error| io_error("open", Path::new("."), &error))?;
    let from_manifest = |path: &Path| {
        let found = path.canonicalize().map_err(|error| io_error("open", path, &error))?;
        let relative = pathdiff::diff_paths(found, folder).filter(|_| path.is_relative());
        Ok::<_, Report>(relative.unwrap_or_else(|| path.to_owned()))
    };
    match (&args.git, &args.path, &args.file) {
        (Some(url), inside, _) => {
            let source = Source::new(url.clone(), args.tag.clone(), args.branch.clone(), args.rev.clone())
                .map_err(|it| Report::command_line(Diagnostic::error(Code::Manifest, it.message).help(it.help)))?;
            Ok(Place::Git { source: source.moved(&here, folder), folder: inside.clone().unwrap_or_default() })
        }
        (None, Some(path), _) => Ok(Place::Folder(from_manifest(path)?)),
        (None, None, Some(file)) => Ok(Place::Compiled(from_manifest(file)?)),
        (None, None, None) => Err(Report::command_line(
            Diagnostic::error(Code::Manifest, "there is no registry in which to look for a package")
                .help("say where it is, with `--path FOLDER`, `--git URL` or `--file FILE.dpk`"),
        )),
    }
}
