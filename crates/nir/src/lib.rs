//! NIR: the syntax tree with names replaced by definitions. Data only.

mod code;
mod def;
mod item;
mod names;
mod operator;

pub use code::*;
pub use def::*;
pub use item::*;
pub use names::Names;
pub use operator::*;
