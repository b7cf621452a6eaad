//! The code that runs before `main` or a test. It is a node of the graph, though it is no instance.

use dino_arena::Name;
use dino_hir::{Entry, InstanceId, Program};
use dino_mir::Roots;
use dino_typeck::{Instances, PortableInstance};
use rustc_hash::FxHashSet;

use crate::calls::{order, with_own_code};
use crate::encoding::Fingerprint;
use crate::files::Source;
use crate::graph::Node;
use crate::{Calls, Revision, StartOver};

/// What the code that starts a program is made of.
pub struct Start {
    pub id: Fingerprint,
    /// For each entry, the unique paths of the globals that it initialises.
    globals: Vec<Vec<Name>>,
}

impl Start {
    pub fn of(revision: &mut Revision, calls: &Calls, instances: &Instances, roots: Roots) -> Result<Self, StartOver> {
        let (mut called, mut globals) = (Vec::new(), Vec::new());
        for entry in roots.entries() {
            let own = [Some(entry.main), entry.error_to_str].map(|it| Some(instances.interned_symbol(it?)));
            let reaching = match roots {
                Roots::Program(_) => calls.globals.clone(),
                _ => with_own_code(&mut revision.graph, instances, &called_by(entry)),
            };
            globals.push(order(&revision.graph, instances.names(), &reaching).ok_or(StartOver::NOT_FOUND)?);
            called.push(own);
        }
        let tests = if let Roots::Tests(tests) = roots { tests } else { &[] };
        let test_names = Vec::from_iter(tests.iter().map(|(name, _)| name));
        Ok(Self { id: Fingerprint::of(&(called, &globals, test_names)), globals })
    }

    /// Makes its node again, and gives `lower` the roots with their globals.
    pub fn renew<T>(
        &self,
        revision: &mut Revision,
        instances: &Instances,
        roots: Roots,
        lower: impl FnOnce(&mut Revision, Roots) -> T,
    ) -> Result<T, StartOver> {
        let (names, mut node) = (instances.names(), Node::default());
        let mut entries = Vec::from_iter(roots.entries().into_iter().cloned());
        let mut called = FxHashSet::default();
        for (entry, globals) in entries.iter_mut().zip(&self.globals) {
            entry.globals =
                globals.iter().map(|global| names.find(*global)).collect::<Option<_>>().ok_or(StartOver::NOT_FOUND)?;
            called
                .extend(called_by(entry).into_iter().chain(entry.globals.iter().map(|it| instances.initializer(*it))));
        }
        for instance in called {
            let item = instances.item_of(instance).map(|(item, _)| item);
            let types = PortableInstance::of(instances, instance).types;
            for def in types.named_types().filter_map(|ty| names.find(ty)).chain(item) {
                let source = revision.files.source_of(def);
                node.mentions.extend(source.place());
                node.is_passing |= source == Source::Unwatched;
                // It tells the collector where the script's variables are.
                node.file = node.file.or(source.place().filter(|_| names.header(def).is_script()).map(|it| it.file));
            }
        }
        revision.graph.nodes.insert(self.id, node);
        Ok(match roots {
            Roots::Tests(tests) => {
                let tests = Vec::from_iter(tests.iter().map(|(name, _)| name.clone()).zip(entries));
                lower(revision, Roots::Tests(&tests))
            }
            _ => lower(revision, Roots::Program(&entries[0])),
        })
    }
}

fn called_by(entry: &Entry) -> Vec<InstanceId> {
    std::iter::once(entry.main).chain(entry.error_to_str).collect()
}
