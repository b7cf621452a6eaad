//! Instances: each function at the types at which the program uses it.
//!
//! [`Instances`] solves one when it is asked for, and keeps it. A [`Search`] follows the calls from some roots, and
//! reports what is wrong on the way.

mod builder;
mod conversions;
mod dispatch;
mod entry;
mod ground;
mod implicit;
mod interfaces;
mod portable;
mod program;
mod reflection;
mod report;
mod roots;
mod script;
mod search;
mod symbol;
mod table;
#[cfg(test)]
mod tests;
mod warnings;

pub use entry::{check_main, check_test};
pub use portable::PortableInstance;
pub use program::Instances;
pub use roots::{Roots, check_items, check_value};
pub use script::{misused_script_variables, uses_script_variables};
pub use search::{Extent, MAX_INSTANCES_PER_CALL, Search};
pub use warnings::{called_item, distinct_warnings, instance_warnings, uncalled_warnings, warnings};
