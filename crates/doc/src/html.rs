//! Escaping, and the frame that every page shares.

use std::fmt;

use pulldown_cmark_escape::{FmtWriter, escape_href, escape_html};

/// Shows as text, in an element or an attribute.
pub struct Text<'t>(pub &'t str);

/// Shows as an address, in an attribute.
pub struct Href<'t>(pub &'t str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        escape_html(FmtWriter(formatter), self.0)
    }
}

impl fmt::Display for Href<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        escape_href(FmtWriter(formatter), self.0)
    }
}

/// The way from a page up to the site's folder.
pub fn root_from(page: &str) -> String {
    "../".repeat(page.matches('/').count())
}

/// `navigation` and `main` are HTML.
pub fn frame(page: &str, title: &str, navigation: &str, main: &str) -> String {
    let (root, title) = (root_from(page), Text(title));
    format!(
        r#"<!DOCTYPE html>
<html lang="en" data-root="{root}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="{root}style.css">
<script defer src="{root}search-index.js"></script>
<script defer src="{root}search.js"></script>
</head>
<body>
<header>
<a href="{root}index.html">Packages</a>
<input id="search" type="search" placeholder="Search (press /)" aria-label="Search" autocomplete="off">
</header>
<nav>
{navigation}</nav>
<section id="results" aria-live="polite" hidden></section>
<main>
{main}</main>
</body>
</html>
"#
    )
}
