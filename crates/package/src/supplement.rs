//! What follows the table of contents from format 2 on: all that it takes to look up an item's paths again.
//! Its types are the format's, and change only with it.

use dino_arena::Name;
use dino_nir::{Claim, DefIndex, ExprId, Outline, OutlineBlock, OutlineScope, Role};
use serde::{Deserialize, Serialize};

use crate::contents::Use;
use crate::words::{number_of, reference_of};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Supplement {
    blocks: Vec<Block>,
    block_imports: Vec<Use>,
    lists: Vec<Vec<u64>>,
    aliases: Vec<(u32, u64)>,
    assumptions: Vec<Assumption>,
    reliances: Vec<Reliance>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Scope {
    Module(u32),
    Block(u32),
}

#[derive(Serialize, Deserialize)]
struct Block {
    owner: u32,
    outer: Scope,
    defs: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Assumption {
    scope: Scope,
    path: Vec<String>,
    answer: Answer,
}

/// All but the last have the position of a list.
#[derive(Serialize, Deserialize)]
enum Answer {
    Type(u32),
    Callee(u32),
    Operand(u32),
    Pattern(u32),
    Declared { node: u32, self_type: Option<u32> },
}

#[derive(Serialize, Deserialize)]
struct Reliance {
    header: Vec<u32>,
    body: Vec<u32>,
    scopes: Vec<Scope>,
}

impl Supplement {
    pub fn new(outline: &Outline) -> Self {
        let block = |block: &OutlineBlock| Block {
            owner: block.owner.0,
            outer: Scope::new(block.outer),
            defs: block.defs.iter().map(|def| def.0).collect(),
        };
        let reliance = |dino_nir::Reliance { header, body, scopes }| Reliance {
            header,
            body,
            scopes: scopes.into_iter().map(Scope::new).collect(),
        };
        let in_blocks = outline.imports.iter().filter(|import| matches!(import.scope, OutlineScope::Block(_)));
        Self {
            blocks: outline.blocks.iter().map(block).collect(),
            block_imports: in_blocks.map(Use::new).collect(),
            lists: outline.lists.iter().map(|list| list.iter().copied().map(number_of).collect()).collect(),
            aliases: outline.aliases.iter().map(|(alias, target)| (alias.0, number_of(*target))).collect(),
            assumptions: outline.assumptions.iter().map(Assumption::new).collect(),
            reliances: outline.reliances.iter().cloned().map(reliance).collect(),
        }
    }

    /// Its numbers are not checked yet.
    pub fn add_to(self, mut outline: Outline) -> Option<Outline> {
        let block = |Block { owner, outer, defs }| OutlineBlock {
            owner: DefIndex(owner),
            outer: outer.load(),
            defs: defs.into_iter().map(DefIndex).collect(),
        };
        let reliance = |Reliance { header, body, scopes }| dino_nir::Reliance {
            header,
            body,
            scopes: scopes.into_iter().map(Scope::load).collect(),
        };
        let list = |list: Vec<u64>| list.into_iter().map(reference_of).collect();
        let alias = |(alias, target)| Some((DefIndex(alias), reference_of(target)?));
        outline.imports.extend(self.block_imports.into_iter().map(|import| import.load(OutlineScope::Block)));
        Some(Outline {
            blocks: self.blocks.into_iter().map(block).collect(),
            lists: self.lists.into_iter().map(list).collect::<Option<_>>()?,
            aliases: self.aliases.into_iter().map(alias).collect::<Option<_>>()?,
            assumptions: self.assumptions.into_iter().map(Assumption::load).collect(),
            reliances: self.reliances.into_iter().map(reliance).collect(),
            ..outline
        })
    }
}

impl Scope {
    fn new(scope: OutlineScope) -> Self {
        match scope {
            OutlineScope::Module(module) => Self::Module(module.0),
            OutlineScope::Block(block) => Self::Block(block),
        }
    }

    fn load(self) -> OutlineScope {
        match self {
            Self::Module(module) => OutlineScope::Module(DefIndex(module)),
            Self::Block(block) => OutlineScope::Block(block),
        }
    }
}

type Loaded = dino_nir::Assumption<OutlineScope, DefIndex, u32>;

impl Assumption {
    fn new(assumption: &Loaded) -> Self {
        let answer = match assumption.claim {
            Claim::Names(Role::Type, list) => Answer::Type(list),
            Claim::Names(Role::Callee, list) => Answer::Callee(list),
            Claim::Names(Role::Operand, list) => Answer::Operand(list),
            Claim::Names(Role::Pattern, list) => Answer::Pattern(list),
            Claim::Declared { node, self_type } => {
                Answer::Declared { node: node.0, self_type: self_type.map(|it| it.0) }
            }
        };
        Self {
            scope: Scope::new(assumption.scope),
            path: assumption.path.iter().map(Name::to_string).collect(),
            answer,
        }
    }

    fn load(self) -> Loaded {
        let claim = match self.answer {
            Answer::Type(list) => Claim::Names(Role::Type, list),
            Answer::Callee(list) => Claim::Names(Role::Callee, list),
            Answer::Operand(list) => Claim::Names(Role::Operand, list),
            Answer::Pattern(list) => Claim::Names(Role::Pattern, list),
            Answer::Declared { node, self_type } => {
                Claim::Declared { node: ExprId(node), self_type: self_type.map(DefIndex) }
            }
        };
        Loaded { scope: self.scope.load(), path: self.path.into_iter().map(Into::into).collect(), claim }
    }
}
