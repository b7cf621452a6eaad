//! NIR: the syntax tree with names replaced by definitions. Data only, and the check that `prim` and `std` declare
//! what the compiler expects.

mod assumption;
mod captures;
mod code;
mod contract;
mod def;
mod intrinsic;
mod item;
mod lang;
mod library;
mod literal;
mod names;
mod operator;
mod packages;
mod print;
mod scope;
pub mod symbols;
mod visit;

pub use assumption::*;
pub use captures::*;
pub use code::*;
pub use contract::{check_contract, check_lang_items};
pub use def::*;
pub use dino_vocabulary::{Ident, Number, Padding, UnaryOp};
pub use intrinsic::{Intrinsic, Reflection, ScalarOp, Special};
pub use item::*;
pub use lang::{LangField, LangItem};
pub use library::*;
pub use literal::*;
pub use names::Names;
pub use operator::*;
pub use packages::{Package, Packages};
pub use print::print_item;
pub use scope::*;
pub use visit::Node;
