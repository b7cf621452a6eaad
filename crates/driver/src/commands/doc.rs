//! `dinoc doc`.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use dino_doc::Audience;
use dino_nir::PkgId;
use dino_typeck::Checker;

use super::Context;
use crate::builtins::Builtins;
use crate::cli::DocArgs;
use crate::output::{self, Mode};
use crate::project::{Kind, Origin, Package, Project, target_folder};
use crate::report::{Result, io_error, shown};
use crate::session::{Archives, Session};
use crate::testing::note_uses_by_tests;

const STD: dino_doc::Package = dino_doc::Package { id: PkgId::STD, audience: Audience::Dependents };

impl Context {
    pub(super) fn doc(&self, args: &DocArgs) -> Result<()> {
        let here = Path::new("");
        if args.std {
            let project = Project { packages: Default::default(), builtins: Rc::new(Builtins::load()?) };
            self.terminal.progress("Documenting", "std");
            return self.write_site(&Session::of_builtins(&project), None, &[STD], here);
        }
        let project = self.load_project(&args.path)?;
        let package = &project.packages[project.root()];
        self.terminal.progress("Documenting", package);
        let session = self.timings.time("load", || Session::new(&project, project.root(), &Archives::default()));
        let shows_all = args.private || package.kind() == Kind::Program;
        let audience = if shows_all { Audience::Authors } else { Audience::Dependents };
        // A compiled package has no comments to show.
        let dependencies = (STD.id.0..session.package.0).map(PkgId).filter(|id| session.resolver.is_source(*id));
        let own = dino_doc::Package { id: session.package.max(STD.id), audience };
        let packages: Vec<_> = dependencies.map(|id| dino_doc::Package { id, ..STD }).chain([own]).collect();
        self.write_site(
            &session,
            Some(package).filter(|_| !session.package.is_builtin()),
            &packages,
            if let Origin::Folder { folder, .. } = &package.origin { folder } else { here },
        )
    }

    /// `own` is the package of the session, unless that is built in.
    fn write_site(
        &self,
        session: &Session,
        own: Option<&Package>,
        packages: &[dino_doc::Package],
        home: &Path,
    ) -> Result<()> {
        let checker = Checker::new(&session.resolver, Default::default());
        if let Some(own) = own {
            self.timings.time("check", || checker.check_items(&session.all_items()));
            session.stop_at_errors(&checker)?;
            self.timings.time("check", || note_uses_by_tests(own, session, &checker));
        }
        let document = || dino_doc::document(&session.resolver, &checker, &*session.modules, packages);
        let files = self.timings.time("document", document);
        session.stop_at_errors(&checker)?;

        let site = target_folder(home).join("doc");
        let mut folders: Vec<_> = files.iter().filter_map(|file| Some(file.path.split_once('/')?.0)).collect();
        folders.dedup();
        // The pages of items that are gone must go too.
        for folder in folders.into_iter().map(|name| site.join(name)) {
            if let Some(error) = std::fs::remove_dir_all(&folder).err().filter(|it| it.kind() != ErrorKind::NotFound) {
                return Err(io_error("remove", &folder, &error).into());
            }
        }
        files.iter().try_for_each(|file| output::write(&site.join(&file.path), file.text.as_bytes(), Mode::Data))?;
        self.finished(shown(&site.join("index.html")));
        Ok(())
    }
}
