//! Instances that outlive the process, so that a later build can ask for one whose callers it does not look at.

use dino_arena::Name;
use dino_hir::{InstanceId, Protocol};
use dino_solver::ParamValues;
use dino_types::{Portable, Term};
use serde::{Deserialize, Serialize};

use crate::Instances;
use crate::table::Key;

/// One that has code of its own.
#[derive(Serialize, Deserialize)]
pub struct PortableInstance {
    of: Subject,
    /// Those of a signature, or the two of a derived method.
    pub types: Portable,
}

#[derive(Serialize, Deserialize)]
enum Subject {
    Item(Name, ParamValues),
    Derived(Protocol),
}

impl PortableInstance {
    pub fn of(instances: &Instances, id: InstanceId) -> Self {
        let builder = &mut *instances.builder();
        let (store, names) = (&mut builder.solver.store, builder.catalog.names);
        let (of, shape) = match &builder.table.key(id).0 {
            Key::Item(def, terms, constants) => {
                (Subject::Item(Name::from(&names.unique_path(*def)), constants.clone()), store.shape(terms))
            }
            Key::Derived(protocol, ty, met) => (Subject::Derived(*protocol), store.shape(&[*ty, *met])),
            _ => unreachable!("this instance is expanded at each call"),
        };
        Self { of, types: Portable::of(&shape, store, names) }
    }

    /// `None` if something that it names is gone. It solves nothing.
    pub fn find(&self, instances: &Instances) -> Option<InstanceId> {
        let builder = &mut *instances.builder();
        let names = builder.catalog.names;
        let terms = self.types.to_shape(&mut builder.solver.store, names)?.roots;
        let key = match &self.of {
            _ if !terms.iter().copied().all(Term::is_ground) => return None,
            Subject::Item(path, constants) => {
                let def = names.find(*path)?;
                let written = builder.solver.written(def);
                let fits = written.has_body && written.shape.roots.len() == terms.len();
                fits.then(|| Key::Item(def, terms, constants.clone()))?
            }
            Subject::Derived(protocol) => Key::Derived(*protocol, *terms.first()?, *terms.get(1)?),
        };
        Some(builder.intern(key))
    }
}
