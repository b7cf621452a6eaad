//! Checked packages to static HTML.
//!
//! The `catalog` decides what is shown and at which address. `pages` then writes each module and type, with what
//! `declaration` says of its items, and `search` lists them all for the script in the browser.
//! `examples` turns the code blocks of comments into source, for `dinoc test`.

mod catalog;
mod declaration;
mod examples;
mod html;
mod links;
mod markdown;
mod pages;
mod search;
#[cfg(test)]
mod tests;

use dino_nir::PkgId;
use dino_resolve::{Resolver, Sources};
use dino_typeck::{Checker, Queries};

use crate::catalog::Catalog;
pub use crate::examples::{Example, Examples, Purpose};

/// A source package to document.
#[derive(Clone, Copy, Debug)]
pub struct Package {
    pub id: PkgId,
    pub audience: Audience,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// They see what is `pub`, and no field or method that starts with `_`.
    Dependents,
    /// They see everything but tests.
    Authors,
}

#[derive(Debug)]
pub struct File {
    /// Relative to the site's folder, with `/` between its parts. Each package has the folder of its name.
    pub path: String,
    pub text: String,
}

/// The site for `packages`, each of which comes after those that it depends on. `std` brings the types of `prim`.
///
/// The functions of the last are shown at the types at which the code that has been checked uses them.
pub fn document(resolver: &Resolver, checker: &Checker, sources: &dyn Sources, packages: &[Package]) -> Vec<File> {
    let (queries, own) = (checker.queries(), packages.last().map(|package| package.id));
    let site = Site { resolver, checker, queries, own, sources, catalog: Catalog::new(resolver, packages) };
    let asset = |path: &str, text: &str| File { path: path.into(), text: text.into() };
    let mut files = site.pages();
    files.extend([
        asset("search-index.js", &site.search_index()),
        asset("search.js", include_str!("../assets/search.js")),
        asset("style.css", include_str!("../assets/style.css")),
    ]);
    files
}

struct Site<'a, 'n> {
    resolver: &'a Resolver,
    checker: &'a Checker<'n>,
    queries: Queries<'n>,
    own: Option<PkgId>,
    sources: &'a dyn Sources,
    catalog: Catalog,
}
