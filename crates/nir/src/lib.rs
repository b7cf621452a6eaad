//! NIR: the syntax tree with names replaced by definitions. Data only.

mod code;
mod def;
mod item;
mod library;
mod names;
mod operator;
mod packages;
mod print;
mod scope;
mod visit;

pub use code::*;
pub use def::*;
pub use item::*;
pub use library::*;
pub use names::Names;
pub use operator::*;
pub use packages::{Package, Packages};
pub use print::print_item;
pub use scope::*;
pub use visit::Node;
