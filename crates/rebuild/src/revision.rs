//! One build's copy of the record, from the edits that it starts with to the record that it leaves.

use std::rc::Rc;

use dino_arena::Name;
use dino_mir::KeptCode;
use dino_nir::{DefId, PkgId};
use dino_typeck::{Checker, Earlier};

use crate::answers::{self, Supplier};
use crate::changes::{Audiences, Changes};
use crate::files::{FileIndex, Files, Place};
use crate::graph::Graph;
use crate::recollection::Recollection;
use crate::{Record, StartOver, Summary, Workspace};

pub struct Revision<'s> {
    pub(crate) files: Files<'s>,
    pub(crate) graph: Graph,
    pub(crate) code: Option<KeptCode>,
    pub(crate) changes: Changes,
    audiences: Audiences,
    recollection: Rc<Recollection>,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    OnRecord,
    FromNothing,
    /// From nothing, and so must the next build be.
    LeavesNoRecord(StartOver),
}

impl<'s> Revision<'s> {
    pub fn from_nothing(workspace: Workspace<'s>, libraries: Rc<[Rc<Summary>]>) -> Self {
        let revision = Self::after_edits(workspace, libraries, Record::default(), &[]).expect("nothing was edited");
        Self { standing: Standing::FromNothing, ..revision }
    }

    /// `edited` are the modules whose files differ from when the record was made. No other may have come or gone.
    pub fn after_edits(
        workspace: Workspace<'s>,
        libraries: Rc<[Rc<Summary>]>,
        Record { files, mut graph, code }: Record,
        edited: &[(PkgId, Vec<Name>)],
    ) -> Result<Self, StartOver> {
        let recollection = Rc::new(Recollection::new(libraries.clone(), workspace.watched.clone()));
        let (mut files, mut differences) = (Files::new(workspace, files), Vec::new());
        edited.iter().for_each(|(package, path)| files.workspace.sources.expect(*package, path));
        for (package, path) in edited {
            let module = files.find(*package, path).and(files.workspace.resolver.file_module(*package, path));
            let (file, before) = files.outline(module.ok_or(StartOver::OTHER_FILES)?);
            differences.push((file, before.differences(&files.list[file].outline)));
        }
        let audiences = Audiences::of(&files.list);
        let (mut changes, mut feared) = (Changes::none(&audiences), Changes::at_worst(&audiences));
        for (file, names) in differences {
            [&mut changes, &mut feared].into_iter().for_each(|it| it.add(&files.list, &audiences, file, &names));
        }
        for file in feared.take_affected().into_iter().filter(|file| files.list[*file].discovers) {
            changes.add(&files.list, &audiences, file, &[]);
        }
        // Until the affected files have been asked again, only what cannot depend on them may stand in for a body.
        recollection.trust_all_but(&files.list, &feared);
        graph.libraries = libraries;
        Ok(Self { files, graph, code, changes, audiences, recollection, standing: Standing::OnRecord })
    }

    /// For the one checker that is used with it.
    pub fn earlier(&self) -> Rc<dyn Earlier> {
        self.recollection.clone()
    }

    /// Finds how far the edits reach, and forgets what they have made stale. It comes before any other use of `checker`.
    pub fn clear_affected(&mut self, checker: &Checker) {
        let (mut affected, mut suppliers) = (self.changes.take_affected(), Vec::<Supplier>::new());
        while !affected.is_empty() {
            affected.iter().for_each(|file| self.files.workspace.expect(&self.files.list[*file]));
            for file in affected {
                let (changed, others) = answers::ask_again(&mut self.files, file, &self.changes, checker);
                changed.into_iter().for_each(|item| self.change(item));
                suppliers.extend(others);
                self.read_impl_blocks(file, checker);
            }
            loop {
                let has_changed = |it: &mut Supplier| it.supplied.iter().any(|ty| self.changes.has_changed(*ty));
                let changed = Vec::from_iter(suppliers.extract_if(.., has_changed));
                if changed.is_empty() {
                    break;
                }
                changed.into_iter().for_each(|supplier| self.change(supplier.item));
            }
            affected = self.changes.take_affected();
        }
        for file in self.affected() {
            let file = &mut self.files.list[file];
            (file.discovers, file.warned) = (false, Vec::new());
        }
        self.graph.clear(&self.changes);
        self.recollection.trust_all_but(&self.files.list, &self.changes);
        let mut checked = self.graph.set_for_all();
        checked.extend(self.graph.nodes.iter().filter(|(_, node)| node.check.is_some()).map(|(id, _)| *id));
        self.recollection.checked.replace(checked);
    }

    /// The files whose code is checked again.
    pub fn affected_modules(&self) -> Vec<DefId> {
        self.affected().into_iter().filter_map(|file| self.files.workspace.module_of(&self.files.list[file])).collect()
    }

    pub fn is_from_nothing(&self) -> bool {
        self.standing != Standing::OnRecord
    }

    /// Says that the program has something which only a build from nothing gets right. Such a build goes on.
    pub fn require_whole(&mut self, reason: &'static str) -> Result<(), StartOver> {
        let reason = StartOver(reason);
        self.is_from_nothing().then(|| self.standing = Standing::LeavesNoRecord(reason)).ok_or(reason)
    }

    /// After a build with no errors, once its [`crate::Calls`] have been followed.
    pub fn into_record(mut self, checker: &Checker) -> Result<Record, StartOver> {
        if let Standing::LeavesNoRecord(reason) = self.standing {
            return Err(reason);
        }
        self.files.add_all_read();
        answers::keep(&mut self.files, &self.changes, checker);
        for module in checker.instances().catalog.discovering_modules() {
            if let Some(Place { file, .. }) = self.files.source_of(module).place() {
                self.files.list[file].discovers = true;
            }
        }
        self.graph.nodes.retain(|_, node| !node.is_passing && (node.check.is_some() || node.code.is_some()));
        Ok(Record { files: self.files.list, graph: self.graph, code: self.code })
    }

    /// Looking for a method reads what each block with one of that name extends, so the errors there concern code that
    /// has nothing to do with the block.
    fn read_impl_blocks(&self, file: FileIndex, checker: &Checker) {
        let (resolver, module) =
            (self.files.workspace.resolver, self.files.workspace.module_of(&self.files.list[file]));
        module.into_iter().flat_map(|file| resolver.modules_in_file(file)).for_each(|it| checker.read_impl_blocks(it));
    }

    fn affected(&self) -> Vec<FileIndex> {
        (0..self.files.list.len()).filter(|file| self.changes.affects(*file)).collect()
    }

    fn change(&mut self, Place { file, name }: Place) {
        self.changes.add(&self.files.list, &self.audiences, file, &[name]);
    }
}
