//! The help for a missing name.

use super::*;

#[test]
fn a_missing_name_says_what_to_write() {
    let cases = [
        ("let count = 1; cuont", "did you mean `count`?"),
        ("pirnt(1)", "did you mean `print`?"),
        ("std::io::read_lien()", "did you mean `read_line`?"),
        ("std::colections::Heap::new()", "did you mean `collections`?"),
        ("Shape::Circel", "did you mean `Circle`?"),
        ("Circle", "write `Shape::Circle`, or import it: `use Shape::*;`"),
        ("io::read_line()", "import it: `use std::io;`"),
        ("Builder::new()", "import it: `use std::str::Builder;`"),
        ("Heap::new()", "import it: `use std::collections::Heap;`"),
        ("helper()", "import it: `use package::tools::helper;`"),
        ("Point(1)", "`Point` is a struct: write `Point {field: …}`"),
        ("null", "write `nil`"),
        ("True", "write `true`"),
        ("this", "write `self`"),
        ("println(1)", "write `print`"),
        ("console.log(1)", "write `print(x)`"),
        ("len([])", "write `x.len()`"),
        ("sqrt(2.0)", "it is a method: write `x.sqrt(…)`"),
        ("range(3)", "write `0..n` or `a..b`"),
        ("let x: String = \"\";", "write `str`"),
        ("let x: Option<int> = nil;", "write `T?`"),
        ("let x = 1 as usize;", "write `int`"),
        ("Vec::new()", "the type of a list is `[T]`"),
        ("if let Some(x) = 1 { x }", "write the value itself"),
    ];
    for (code, help) in cases {
        let items = "struct Point {} enum Shape { Circle }";
        let fixture =
            Fixture::new(&format!("{items} fn main() {{ {code} }}\n//- tools\nfn helper() {{}} fn broken( {{"));
        fixture.reach(fixture.resolver.main(APP).into_iter().collect());
        let helps: Vec<_> = fixture.resolver.take_diagnostics().into_iter().map(|it| it.help).collect();
        assert!(matches!(&helps[..], [Some(only)] if only.starts_with(help)), "{code}: {helps:?}");
    }
}
