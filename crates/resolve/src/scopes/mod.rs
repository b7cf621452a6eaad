//! What a name or a path means in a scope.
//!
//! [`Imports`] answers for one scope, and [`Lookups`] for the scopes around a place and for paths. Neither reports
//! anything: whoever needed the name reports its [`Miss`].

mod answers;
mod found;
mod imports;
mod lookups;
mod reachable;
mod wildcards;

pub(crate) use found::{Defs, Found, Lookup, Miss, Searched, View, Wanted, Within};
pub(crate) use imports::Imports;
pub(crate) use lookups::{Lookups, StoredAliases};
pub(crate) use wildcards::Seen;
