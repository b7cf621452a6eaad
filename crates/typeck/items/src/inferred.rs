//! What inference leaves of a body.

use std::rc::Rc;

use dino_hir::TypedBody;
use dino_nir::{DefId, Names};
use dino_solver::messages::Clue;
use dino_solver::{Requirements, Scheme, SignatureTerms, Site};
use dino_types::{Placement, Shape, Store, Term, has_ids};
use dino_walk::Tables;
use serde::{Deserialize, Serialize};

/// All that is known of a body before any use. Its terms are those of the shape of its scheme's group.
pub struct Inferred {
    pub scheme: Rc<Scheme>,
    pub tables: Tables,
    /// The callees that are the same for every use.
    pub sites: Vec<Site>,
    /// The items that were inferred together with it, and it too.
    pub group: Rc<[DefId]>,
    pub(crate) interface: Interface,
}

/// What a call needs to make a [`dino_solver::Callable`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Interface {
    /// The signature alone.
    pub shape: Shape,
    pub sole_uses: Rc<[bool]>,
    pub may_widen: bool,
}

/// The [`Inferred`] items of one group, with what they share written once.
#[derive(Clone, Serialize, Deserialize)]
pub struct Generalized {
    pub members: Vec<Finished>,
    pub requirements: Requirements,
    pub index_params: Vec<u32>,
    pub clues: Vec<Clue>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finished {
    pub def: DefId,
    pub signature: SignatureTerms,
    pub interface: Interface,
    pub tables: Tables,
    pub sites: Vec<Site>,
}

has_ids!(Generalized { members, requirements, clues; index_params });
has_ids!(Finished { def, signature, interface, tables, sites });
has_ids!(Interface { shape; sole_uses, may_widen });

impl Inferred {
    /// Copies all the nodes that its terms refer to.
    pub fn place(&self, store: &mut Store) -> Placement {
        store.place(&self.scheme.group.shape, self.scheme.group.shape.node_count())
    }

    /// The body as it is for every use: what depends on the use has the error type, or is dead.
    pub fn general_body(&self, names: &dyn Names) -> TypedBody {
        self.tables.typed(names.body(self.scheme.def), |term| if term.is_ground() { term } else { Term::ERROR })
    }
}

impl Generalized {
    pub fn into_members(self) -> impl Iterator<Item = Inferred> {
        let group: Rc<[DefId]> = self.members.iter().map(|member| member.def).collect();
        let requirements = Rc::new(self.requirements);
        self.members.into_iter().map(move |Finished { def, signature, interface, tables, sites }| {
            let scheme =
                Scheme { def, signature, index_params: self.index_params.clone(), group: requirements.clone() };
            Inferred { scheme: Rc::new(scheme), tables, sites, group: group.clone(), interface }
        })
    }
}
