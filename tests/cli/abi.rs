//! Generated signatures, called from Dino into code that gcc has compiled, and from that back into Dino.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use crate::sandbox::{Sandbox, run};

const FUNCTIONS: usize = 60;
const INTEGERS: [(&str, &str); 8] = [
    ("i8", "int8_t"),
    ("u8", "uint8_t"),
    ("i16", "int16_t"),
    ("u16", "uint16_t"),
    ("i32", "int32_t"),
    ("u32", "uint32_t"),
    ("int", "int64_t"),
    ("uint", "uint64_t"),
];

/// A type with one value of it, in both languages.
struct Sample {
    dino_type: String,
    dino_value: String,
    c_type: String,
    /// The path to each scalar, with its value in C.
    leaves: Vec<(String, String)>,
}

struct Sources {
    rng: Rng,
    structs: usize,
    dino: String,
    c: String,
}

#[test]
fn values_cross_to_gcc_and_back_on_each_native_target() {
    for (seed, (compiler, target)) in (0..).zip([
        ("gcc", ""),
        ("aarch64-linux-gnu-gcc", "--target aarch64-unknown-linux-gnu"),
        ("riscv64-linux-gnu-gcc", "--target riscv64-unknown-linux-gnu"),
    ]) {
        let (sandbox, sources) = (Sandbox::new(), Sources::generate(seed));
        sandbox.package("app", "[link]\nlibraries = [\"peer\"]\npaths = [\".\"]", "main", &sources.dino);
        sandbox.write("app/peer.c", sources.c);
        let mut compile = Command::new("sh");
        compile.current_dir(sandbox.path("app"));
        compile.args(["-c", "$0 -O1 -c peer.c && ar rc libpeer.a peer.o", compiler]);
        run(compile).succeeds();
        for profile in ["", "--release"] {
            sandbox.dinoc(&format!("run app {target} {profile}")).prints(&format!("{FUNCTIONS}\n"));
        }
    }
}

impl Sources {
    fn generate(seed: u64) -> Self {
        let dino = "use std::ffi::Ptr;\nlet calls = 0;\n".to_owned();
        let c = "#include <assert.h>\n#include <stdbool.h>\n#include <stdint.h>\n".to_owned();
        let mut sources = Self { rng: Rng::with_seed(seed), structs: 0, dino, c };
        let calls: String = (0..FUNCTIONS).map(|number| sources.function(number)).collect();
        writeln!(sources.dino, "fn main() {{\n{calls}print(calls);\n}}").unwrap();
        sources
    }

    /// C checks its arguments, hands them to the callback, and checks and gives back its result. Gives the call.
    fn function(&mut self, number: usize) -> String {
        // Functions that lean to one kind of register use it up.
        let floats = self.rng.choice([10, 50, 90]).unwrap();
        let params: Vec<Sample> = (0..self.rng.usize(..15)).map(|_| self.sample(floats, 0)).collect();
        let result = self.sample(floats, 0);
        let each = |text: &dyn Fn(usize, &Sample) -> String| -> Vec<String> {
            params.iter().enumerate().map(|(index, param)| text(index, param)).collect()
        };
        let ahead = |parts: Vec<String>| parts.iter().map(|part| format!("{part}, ")).collect::<String>();

        let (c_result, c_params) = (&result.c_type, each(&|index, it| format!("{} p{index}", it.c_type)));
        let callback_params = if params.is_empty() { "void".to_owned() } else { c_params.join(", ") };
        let checks = each(&|index, it| it.c_checks(&format!("p{index}"))).concat();
        let (declared, passed) = (ahead(c_params), each(&|index, _| format!("p{index}")).join(", "));
        writeln!(self.c, "{c_result} f{number}({declared}{c_result} (*back)({callback_params})) {{").unwrap();
        writeln!(self.c, "{checks}\n{c_result} r = back({passed});\n{}\nreturn r;\n}}", result.c_checks("r")).unwrap();

        let Sample { dino_type, dino_value, .. } = &result;
        let declared = ahead(each(&|index, it| format!("p{index}: {}", it.dino_type)));
        let back = format!("fn({}) -> {dino_type}", each(&|_, it| it.dino_type.clone()).join(", "));
        let checks = each(&|index, it| format!("assert_eq(p{index}, {});", it.dino_value)).concat();
        writeln!(self.dino, "extern {{ fn f{number}({declared}back: {back}) -> {dino_type}; }}").unwrap();
        writeln!(self.dino, "fn back{number}({declared}) -> {dino_type} {{ {checks} calls += 1; {dino_value} }}")
            .unwrap();
        format!("assert_eq(f{number}({}back{number}), {dino_value});\n", ahead(each(&|_, it| it.dino_value.clone())))
    }

    /// `floats` is the share of scalars, in percent, that are floats.
    fn sample(&mut self, floats: u32, depth: u32) -> Sample {
        if self.rng.u32(..10) < [5, 1, 0][depth as usize] { self.structure(floats, depth) } else { self.scalar(floats) }
    }

    fn scalar(&mut self, floats: u32) -> Sample {
        let n = self.rng.i64(1..100);
        let (dino_type, c_type, dino_value, c_value) = if self.rng.u32(..100) < floats {
            let (dino, c) = if self.rng.bool() { ("f32", "float") } else { ("real", "double") };
            (dino, c, format!("{n}.5{dino}"), format!("{n}.5"))
        } else if let Some(&(dino, c)) = INTEGERS.get(self.rng.usize(..INTEGERS.len() + 2)) {
            // The top bit is set, so that a wrong extension shows.
            let (dino_value, c_value) = match dino.starts_with('u') {
                true => (format!("({dino}::MAX - {n})"), format!("({c})-{}", n + 1)),
                false => (format!("-{n}{dino}"), format!("-{n}")),
            };
            (dino, c, dino_value, c_value)
        } else if self.rng.bool() {
            ("bool", "bool", (n % 2 == 0).to_string(), (n % 2 == 0).to_string())
        } else {
            ("Ptr<u8>", "uint8_t *", format!("Ptr::<u8>::from_address({n})"), format!("(uint8_t *){n}"))
        };
        let leaves = vec![(String::new(), c_value)];
        Sample { dino_type: dino_type.into(), dino_value, c_type: c_type.into(), leaves }
    }

    fn structure(&mut self, floats: u32, depth: u32) -> Sample {
        let (mut dino_fields, mut dino_values, mut c_fields, mut leaves) = (vec![], vec![], String::new(), vec![]);
        for index in 0..self.rng.choice([1, 1, 2, 2, 2, 3, 4, 5]).unwrap() {
            let field = self.sample(floats, depth + 1);
            let length = if depth == 0 && field.leaves.len() == 1 && self.rng.u8(..8) == 0 { 3 } else { 1 };
            let array = |one: &str| if length > 1 { format!("({})", [one; 3].join(", ")) } else { one.to_owned() };
            dino_fields.push(format!("m{index}: {}", array(&field.dino_type)));
            dino_values.push(format!("m{index}: {}", array(&field.dino_value)));
            let subscript = |n: usize| if length > 1 { format!("[{n}]") } else { String::new() };
            write!(c_fields, "{} m{index}{}; ", field.c_type, subscript(length)).unwrap();
            for (element, (path, value)) in (0..length).flat_map(|n| field.leaves.iter().map(move |leaf| (n, leaf))) {
                leaves.push((format!(".m{index}{}{path}", subscript(element)), value.clone()));
            }
        }
        self.structs += 1;
        let name = format!("S{}", self.structs);
        writeln!(self.dino, "value struct {name} {{ {} }}", dino_fields.join(", ")).unwrap();
        writeln!(self.c, "typedef struct {{ {c_fields}}} {name};").unwrap();
        let dino_value = format!("({name} {{{}}})", dino_values.join(", "));
        Sample { dino_type: name.clone(), dino_value, c_type: name, leaves }
    }
}

impl Sample {
    fn c_checks(&self, variable: &str) -> String {
        self.leaves.iter().map(|(path, value)| format!("assert({variable}{path} == {value}); ")).collect()
    }
}
