//! Writes generated programs as the files of a Dino project.

mod builtin;
mod capturing;
mod control;
mod expr;
mod items;
mod joined;
mod joins;
mod lines;
mod loops;
mod nil_tests;
mod parallel;
mod passages;
mod patterns;
mod tasks;
mod unions;

use std::collections::BTreeMap;

use crate::model::{Annotation, Collection, Function, Home, Lines, Program, Style, Type, VarId, has_named_fields};

/// The texts of a project's files, by their paths.
pub type Files = BTreeMap<String, String>;

/// The folder of the package to build.
pub const ROOT_PACKAGE: &str = "app";

/// What is printed before a program runs, with its seed.
pub const HEADING: &str = "program ";

const SUPPORT: &str = "\
pub use package::copies::rebuilt;
pub fn id(x) { x }
pub let garbage = 0;
pub fn churn() {
    let litter = [[0]];
    for size in 0..garbage { litter[0] = [size; 200 >> size % 8]; }
}
";

/// What every program imports from the package `base`.
const IMPORTS: &str = "{churn, id, rebuilt, tasks, threads, trials}";

pub struct Project {
    pub files: Files,
    /// Of each program, in their order.
    pub lines: Vec<Lines>,
}

/// Each program has modules of its own, so that many share the fixed costs of one build. The arguments of the result
/// are how many lists `churn` makes, and the seeds of the programs to run.
pub fn project(programs: &[Program]) -> Project {
    let script = programs.iter().find(|program| capturing::may_be_a_script(program));
    let is_script = |program: &Program| script.is_some_and(|script| script.seed == program.seed);
    let call = |program: &Program| match is_script(program) {
        true => format!("            \"{}\" => run(),\n", program.seed),
        false => format!("            \"{0}\" => p{0}::run(),\n", program.seed),
    };
    let calls: String = programs.iter().map(call).collect();
    let statements = format!(
        "    let arguments = std::env::args();
    base::garbage = arguments[0].parse_int()!;
    for seed in arguments[1..] {{
        print(\"{HEADING}${{seed}}\");
        match seed {{\n{calls}            _ => panic(\"no such program\"),
        }}
    }}
"
    );
    let (mut files, mut lines) = (Files::new(), vec![Lines::new(); programs.len()]);
    for (program, lines) in programs.iter().zip(&mut lines) {
        let marked = modules(program, is_script(program));
        files.extend(marked.into_iter().map(|(path, text)| (path, lines::unmarked(&text, lines))));
    }
    let main = match script.and_then(|script| files.remove(&format!("app/src/p{}.dino", script.seed))) {
        Some(items) => items + &statements,
        None => format!("fn main() {{\n{statements}}}\n"),
    };
    let common = [
        ("base/dino.toml", manifest("base", &[])),
        ("base/src/lib.dino", SUPPORT.into()),
        ("base/src/copies.dino", passages::REFLECTION.into()),
        ("base/src/tasks.dino", tasks::FUNCTIONS.into()),
        (
            "base/src/threads.dino",
            if programs.iter().any(Program::has_sections) { parallel::FUNCTIONS } else { "" }.into(),
        ),
        ("base/src/trials.dino", loops::FUNCTIONS.into()),
        ("middle/dino.toml", manifest("middle", &["base"])),
        ("middle/src/lib.dino", String::new()),
        ("app/dino.toml", manifest("app", &["base", "middle"])),
        ("app/src/main.dino", main),
    ];
    files.extend(common.map(|(path, text)| (path.into(), text)));
    Project { files, lines }
}

pub fn single_package(main: String) -> Files {
    Files::from([("app/dino.toml".into(), manifest("app", &[])), ("app/src/main.dino".into(), main)])
}

fn modules(program: &Program, is_script: bool) -> Files {
    let program = &joins::left_to_inference(program);
    let (unions, confirmed) = Default::default();
    let mut writer = Writer { program, unions, confirmed, function: None, literals: Literals::Plain, indent: 0 };
    let mut homes: [String; 4] = Default::default();
    let mut assignments = String::new();
    for (id, value) in &program.globals {
        let (declaration, assignment) = writer.global(*id, value, is_script);
        homes[0] += &declaration;
        assignments += &assignment;
    }
    for id in program.reached_functions() {
        let function = &program.functions[id.0];
        homes[function.home as usize] += &writer.function(function);
    }
    homes[Home::Root as usize] += &format!("fn run() {{ {assignments}{} }}\n", writer.braced(&program.main));
    homes[0].insert_str(0, &writer.helpers());
    homes[0] += passages::declarations(program);
    homes[0] += joined::declarations(program);
    let (name, family) = (format!("p{}", program.seed), format!("types{}", program.family));
    let types = program.data.iter().enumerate().map(|(index, data)| writer.data(index, data)).collect();
    if !program.is_split {
        let text = format!("use base::{IMPORTS};\nuse package::{family}::*;\n{}", homes.concat());
        return Files::from([(format!("app/src/{family}.dino"), types), (format!("app/src/{name}.dino"), text)]);
    }
    let places = [("base", "base", ""), ("middle", "middle", ""), ("app", "package", "_parts"), ("app", "package", "")];
    let mut imports = String::new();
    let module = |((folder, package, suffix), items): ((&str, &str, &str), String)| {
        let base = if folder == "base" { "package" } else { "base" };
        let text = format!("use {base}::{IMPORTS};\nuse {base}::{family}::*;\n{imports}{items}");
        imports += &format!("use {package}::{name}{suffix}::*;\n");
        (format!("{folder}/src/{name}{suffix}.dino"), text)
    };
    places.into_iter().zip(homes).map(module).chain([(format!("base/src/{family}.dino"), types)]).collect()
}

/// Whether a diagnostic or a line of output is about this program.
pub fn is_named_in(text: &str, program: &Program) -> bool {
    let seed = program.seed;
    [format!("/p{seed}.dino"), format!("/p{seed}_parts.dino"), format!("{HEADING}{seed}\n")]
        .iter()
        .any(|it| text.contains(it))
        || capturing::may_be_a_script(program) && text.contains("/main.dino")
}

fn manifest(name: &str, dependencies: &[&str]) -> String {
    let lines: String = dependencies.iter().map(|name| format!("{name} = {{ path = \"../{name}\" }}\n")).collect();
    format!("[package]\nname = \"{name}\"\n\n[dependencies]\n{lines}")
}

struct Writer<'a> {
    program: &'a Program,
    /// Each has a function that converts to it, since the text has no other way to give an expression that exact type.
    unions: Vec<Type>,
    /// Each has a function that takes only that type, and gives inference no hint of it.
    confirmed: Vec<Type>,
    function: Option<&'a Function>,
    literals: Literals,
    indent: usize,
}

/// How an `int` or a `real` is written. A plain one would take another type beside other numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Literals {
    Plain,
    Suffixed,
}

impl Writer<'_> {
    fn variable(&self, id: VarId) -> String {
        let is_self = self.function.is_some_and(|it| it.style == Style::Method && it.parameters[0].0 == id);
        if is_self { "self".into() } else { format!("v{}", id.0) }
    }

    fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Unit => "()".into(),
            Type::Nil => "nil".into(),
            Type::Bool => "bool".into(),
            Type::Char => "char".into(),
            Type::Int(int) => int.name(),
            Type::Real => "real".into(),
            Type::F32 => "f32".into(),
            Type::Str => "str".into(),
            Type::Tuple(parts) => tuple(self.types(parts)),
            Type::List(element) => format!("[{}]", self.ty(element)),
            Type::Map(key, value) => format!("map<{}, {}>", self.ty(key), self.ty(value)),
            Type::Set(element) => format!("set<{}>", self.ty(element)),
            Type::Unfilled(Collection::List) => "[never]".into(),
            Type::Unfilled(Collection::Map) => "map<never, never>".into(),
            Type::Unfilled(Collection::Set) => "set<never>".into(),
            Type::Record(fields) => named(self.types(fields)),
            Type::Named(id, arguments) if arguments.is_empty() => format!("D{}", id.0),
            Type::Named(id, arguments) => format!("D{}<{}>", id.0, self.types(arguments).join(", ")),
            Type::Union(members) => format!("({})", self.types(members).join(" | ")),
            Type::Function(inputs, result) => format!("(fn({}) -> {})", self.types(inputs).join(", "), self.ty(result)),
            Type::Parameter => match self.function {
                Some(function) if function.annotation == Annotation::Omitted => {
                    format!("typeof(v{})", function.parameters[0].0.0)
                }
                _ => "T".into(),
            },
        }
    }

    fn types(&self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }
}

fn tuple(parts: Vec<String>) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

fn named(fields: Vec<String>) -> String {
    let fields: Vec<_> = fields.iter().enumerate().map(|(index, field)| format!("f{index}: {field}")).collect();
    format!("{{{}}}", fields.join(", "))
}

fn variant(index: usize, fields: Vec<String>) -> String {
    match fields.len() {
        0 => format!("V{index}"),
        _ if has_named_fields(index) => format!("V{index} {}", named(fields)),
        _ => format!("V{index}({})", fields.join(", ")),
    }
}
