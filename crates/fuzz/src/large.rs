//! Large programs of ordinary kinds, and programs past the stated limits.

use crate::differential::{Bench, Build, Failure};
use crate::evaluate::Expected;
use crate::source::single_package;

/// A kind of program that can be made in any size.
pub struct Shape {
    pub name: &'static str,
    /// A size that must compile in seconds.
    pub full_size: usize,
    /// The text of a program that prints its size.
    source: fn(usize) -> String,
}

/// A program that must be refused at once.
pub struct Excess {
    pub name: &'static str,
    code: &'static str,
    source: String,
}

impl Shape {
    pub fn test(&self, size: usize, bench: &Bench, build: &Build) -> Result<(), Failure> {
        bench.write(&single_package((self.source)(size)));
        let expected = Expected { output: format!("{size}\n"), panic: None };
        build.run(&bench.build(build)?, &[], &[("DINO_GC_STRESS", "0")], &expected)
    }
}

impl Excess {
    pub fn test(&self, bench: &Bench) -> Result<(), Failure> {
        bench.write(&single_package(self.source.clone()));
        let build = Build::default();
        match bench.build(&build) {
            Ok(_) => Err(Failure { build, kind: "not refused".into(), detail: self.name.into() }),
            Err(refusal) if refusal.kind == format!("error[{}]", self.code) => Ok(()),
            Err(other) => Err(other),
        }
    }
}

pub const SHAPES: [Shape; 19] = [
    Shape {
        name: "sum",
        full_size: 10_000,
        source: |n| with_one(&format!("print({});", joined(n, " + ", |_| "one".into()))),
    },
    Shape {
        name: "sum of literals",
        full_size: 10_000,
        source: |n| with_one(&format!("print({});", joined(n, " + ", |_| "1".into()))),
    },
    Shape {
        name: "sum in a generic function",
        full_size: 10_000,
        source: |n| format!("fn sum(x) {{ {} }}\n", joined(n, " + ", |_| "x".into())) + &with_one("print(sum(one));"),
    },
    Shape {
        name: "joined strings",
        full_size: 10_000,
        source: |n| with_one(&format!("let a = \"${{one}}\"; print(({}).len());", joined(n, " + ", |_| "a".into()))),
    },
    Shape {
        name: "alternatives",
        full_size: 10_000,
        source: |n| with_one(&format!("if {} {{ print({n}); }}", joined(n, " || ", |i| format!("one * {n} == {i}")))),
    },
    Shape {
        name: "else if",
        full_size: 5_000,
        source: |n| {
            with_one(&format!(
                "let x = one * {n}; {}",
                joined(n, " else ", |i| format!("if x == {i} {{ print({i}); }}\n"))
            ))
        },
    },
    Shape {
        name: "method chain",
        full_size: 5_000,
        source: |n| {
            let counter = "struct Count { n: int }\nimpl Count { fn next(self) { Count {n: self.n + 1} } }\n";
            counter.to_owned() + &with_one(&format!("print((Count {{n: one - 1}}){}.n);", ".next()\n".repeat(n)))
        },
    },
    Shape {
        name: "match on numbers",
        full_size: 5_000,
        source: |n| {
            with_one(&format!("print(match one * {n} {{ {} _ => 0 }});", joined(n, "", |i| format!("{i} => {i},\n"))))
        },
    },
    Shape {
        name: "match on strings",
        full_size: 5_000,
        source: |n| {
            with_one(&format!(
                "print(match \"${{one * {n}}}\" {{ {} _ => 0 }});",
                joined(n, "", |i| format!("\"{i}\" => {i},\n"))
            ))
        },
    },
    Shape {
        name: "match on variants",
        full_size: 5_000,
        source: |n| {
            let (variants, arms) =
                (joined(n, ", ", |i| format!("V{i}")), joined(n, "", |i| format!("E::V{i} => {i},\n")));
            format!("enum E {{ {variants} }}\n") + &with_one(&format!("print(match [E::V{n}][one - 1] {{ {arms} }});"))
        },
    },
    Shape {
        name: "list of numbers",
        full_size: 100_000,
        source: |n| with_one(&format!("print([{}][{n} - one]);", joined(n, ",\n", |i| i.to_string()))),
    },
    Shape {
        name: "list of strings",
        full_size: 100_000,
        source: |n| with_one(&format!("print([{}][{n} - one]);", joined(n, ",\n", |i| format!("\"{i}\"")))),
    },
    Shape {
        name: "list of lists",
        full_size: 20_000,
        source: |n| {
            let rows = joined(n, ",\n", |i| format!("[{i}{}]", ", 0".repeat(i % 9)));
            with_one(&format!("print([{rows}][{n} - one][0]);"))
        },
    },
    Shape {
        name: "map of strings",
        full_size: 100_000,
        source: |n| {
            with_one(&format!("print(@{{{}}}[\"${{one * {n}}}\"]);", joined(n, ",\n", |i| format!("\"{i}\": {i}"))))
        },
    },
    Shape {
        name: "marks of an optional type",
        full_size: 1_000_000,
        source: |n| with_one(&format!("let x: int{} = {n}; print(x);", "?".repeat(n))),
    },
    Shape {
        name: "table of records",
        full_size: 50_000,
        source: |n| {
            with_one(&format!("print([{}][{n} - one].n);", joined(n, ",\n", |i| format!("{{n: {i}, name: \"{i}\"}}"))))
        },
    },
    Shape {
        name: "nested calls",
        full_size: 250,
        source: |n| {
            "fn next(x) { x + 1 }\n".to_owned()
                + &with_one(&format!("print({}one - 1{});", "next(".repeat(n), ")".repeat(n)))
        },
    },
    Shape {
        name: "statements",
        full_size: 5_000,
        source: |n| {
            with_one(&format!(
                "let v0 = [0]; {} print(v{n}[0]);",
                joined(n, "", |i| format!("let v{i} = [v{}[0] + one];\n", i - 1))
            ))
        },
    },
    Shape {
        name: "chain of functions",
        full_size: 5_000,
        source: |n| {
            let functions = joined(n, "", |i| format!("fn f{i}(x) {{ f{}(x) + 1 }}\n", i - 1));
            format!("fn f0(x) {{ x - 1 }}\n{functions}") + &with_one(&format!("print(f{n}(one));"))
        },
    },
];

pub fn past_the_limits() -> [Excess; 7] {
    let doubled = joined(40, "", |i| format!("let v{i} = (v{0}, v{0});\n", i - 1));
    let distinct = joined(10_001, ", ", |i| format!("{{f{i}: 1}}"));
    [
        ("open parentheses", "limit", with_one(&"(".repeat(1_000_000))),
        ("nested blocks", "limit", with_one(&("{".repeat(100_000) + &"}".repeat(100_000)))),
        ("prefix operators", "limit", with_one(&format!("print({}one);", "!".repeat(100_000)))),
        ("nested interpolations", "limit", with_one(&("\"${".repeat(100_000) + "one" + &"}\"".repeat(100_000) + ";"))),
        ("a value that doubles", "limit", with_one(&format!("let v0 = one;\n{doubled}print(v40);"))),
        ("a type of many parts", "limit", with_one(&format!("print(({distinct}));"))),
        (
            "endless instances",
            "instantiation-limit",
            "fn f<T>(x: T) -> () { f([x]); f((x,)); }\n".to_owned() + &with_one("f(one);"),
        ),
    ]
    .map(|(name, code, source)| Excess { name, code, source })
}

/// A `main` in which `one` is 1, which the optimiser cannot know.
fn with_one(body: &str) -> String {
    format!("fn main() {{\nlet one = std::env::args().len() + 1;\n{body}\n}}\n")
}

/// Of the parts from 1 to `count`.
fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (1..=count).map(part).collect::<Vec<_>>().join(separator)
}
