//! Writes generated programs as the files of a Dino project.

mod builtin;
mod capturing;
mod expr;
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

use crate::model::{
    Annotation, Collection, Data, DataKind, Function, Home, Lines, Program, Protocols, Style, Type, VarId,
    has_named_fields,
};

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

impl<'a> Writer<'a> {
    fn helpers(&self) -> String {
        let conversion = |(index, ty)| format!("pub fn union{index}(x: {ty}) -> {ty} {{ x }}\n");
        let confirmation =
            |(index, ty)| format!("pub fn confirm{index}(x) {{ if !([x] is [{ty}]) {{ [x].has_another_type; }} x }}\n");
        let [unions, confirmed] =
            [&self.unions, &self.confirmed].map(|types| self.types(types).into_iter().enumerate());
        unions.map(conversion).chain(confirmed.map(confirmation)).collect()
    }

    fn data(&self, index: usize, data: &Data) -> String {
        let mut variants = data.variants.iter().map(|fields| {
            let mut types = self.types(fields);
            if let Some((last, default)) = types.last_mut().zip(data.default.as_ref()) {
                *last += &format!(" = {}", self.literal(default));
            }
            types
        });
        let (keyword, body) = match data.kind {
            DataKind::Struct => ("struct", named(variants.next().unwrap_or_default())),
            DataKind::ValueStruct => ("value struct", named(variants.next().unwrap_or_default())),
            DataKind::Enum => {
                let variants: Vec<_> = variants.enumerate().map(|(index, fields)| variant(index, fields)).collect();
                ("enum", format!("{{{}}}", variants.join(", ")))
            }
        };
        let generics = if data.is_generic { "<T>" } else { "" };
        let declaration = format!("pub {keyword} D{index}{generics} {body}\n");
        if data.protocols == Protocols::default() {
            return declaration;
        }
        format!("{declaration}impl{generics} D{index}{generics} {{\n{}}}\n", self.protocols(index, data))
    }

    fn protocols(&self, index: usize, data: &Data) -> String {
        let arm = |(number, fields): (usize, &Vec<Type>)| {
            format!("D{index}::{} => {number}", variant(number, vec!["_".into(); fields.len()]))
        };
        let (key, key_type) = match data.kind {
            DataKind::Enum => {
                let arms: Vec<_> = data.variants.iter().enumerate().map(arm).collect();
                (format!("match self {{ {} }}", arms.join(", ")), "int".into())
            }
            _ => ("self.f0".into(), self.ty(&data.variants[0][0])),
        };
        let written = |text: &str| if self.program.is_erased { String::new() } else { text.into() };
        let method = |name: &str, is_binary: bool, result: &str, body: &str| {
            let other = if is_binary { format!(", other{}", written(": Self")) } else { String::new() };
            format!("    fn {name}(self{other}){} {{ {body} }}\n", written(&format!(" -> {result}")))
        };
        let own = data.protocols;
        let methods = [
            Some(method("key", false, &key_type, &key)),
            own.eq.then(|| method("eq", true, "bool", "self.key() == other.key()")),
            own.hash.map(|int| method("hash", false, &int.name(), &format!("self.key().hash() as {}", int.name()))),
            own.lt.then(|| method("lt", true, "bool", "other.key() < self.key()")),
            own.to_str.then(|| method("to_str", false, "str", "\"<${self.key()}>\"")),
        ];
        methods.into_iter().flatten().collect()
    }

    fn function(&mut self, function: &'a Function) -> String {
        self.function = Some(function);
        let is_inferred = function.annotation == Annotation::Omitted;
        let chooses_overload = |id| function.style == Style::Overloaded && function.parameters[0].0 == id;
        let parameter = |(id, ty): &(VarId, Type)| match self.variable(*id) {
            name if is_inferred && !chooses_overload(*id) || name == "self" => name,
            name => format!("{name}: {}", self.ty(ty)),
        };
        let parameters = function.parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let default = function.default.as_ref().map(|it| format!(" = {}", self.unwrapped(it))).unwrap_or_default();
        let generics = if function.is_generic() && !is_inferred { "<T>" } else { "" };
        let result = if is_inferred { String::new() } else { format!(" -> {}", self.ty(&function.body.ty)) };
        let body = match self.recurses_by_closure(function.name) {
            true => self.recursive_closure(function, &parameters, &function.body),
            false => self.braced(&function.body),
        };
        let text = format!("fn g{}{generics}({parameters}{default}){result} {body}", function.name.0);
        self.function = None;
        match function.style {
            Style::Method => format!("impl {} {{ {text} }}\n", self.ty(&function.parameters[0].1)),
            _ => format!("pub {text}\n"),
        }
    }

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
