//! What the MIR of small programs looks like. What they do when run is pinned by `tests/programs/lowering`.

mod chains;
mod embedding;
mod escapes;
mod flow;
mod layouts;
mod loops;
mod partition;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId, SourceFile};
use dino_mir::{Callee, Function, Inlining, Inst, Linking, Request, Roots, Rvalue, Scalar, Target, Terminator, Unit};
use dino_nir::PkgId;
use dino_resolve::{Layout, MemorySources, Parsed, Resolver, Sources};
use dino_typeck::Checker;

const APP: PkgId = PkgId(2);

#[derive(Clone, Copy)]
struct Options {
    optimize: bool,
    partition: bool,
    pointer_bytes: u32,
}

const PLAIN: Options = Options { optimize: false, partition: false, pointer_bytes: 8 };
const OPTIMIZED: Options = Options { optimize: true, ..PLAIN };

/// Parses `prim` and `std` once for all the tests. Their files come first, so they have the same ids in each.
struct SharedBuiltins(MemorySources);

impl Sources for SharedBuiltins {
    fn parse(&self, package: PkgId, path: &[Name]) -> Option<Parsed> {
        type Cache = BTreeMap<(PkgId, Vec<Name>), Option<Parsed>>;
        static CACHE: Mutex<Cache> = Mutex::new(Cache::new());
        let parse = || self.0.parse(package, path);
        if package == APP {
            parse()
        } else {
            CACHE.lock().unwrap().entry((package, path.into())).or_insert_with(parse).clone()
        }
    }

    fn has_module(&self, package: PkgId, path: &[Name]) -> bool {
        self.0.has_module(package, path)
    }

    fn modules(&self, package: PkgId) -> Vec<Vec<Name>> {
        self.0.modules(package)
    }

    fn file(&self, id: FileId) -> Arc<SourceFile> {
        self.0.file(id)
    }

    fn add_file(&self, file: Arc<SourceFile>) -> FileId {
        self.0.add_file(file)
    }
}

/// Lowers every function of `source` that is `pub`, or the program if it has a `main`.
fn lower(source: &str, options: Options) -> Result<Unit, Vec<Diagnostic>> {
    Ok(lower_to_units(source, options)?.remove(0))
}

fn lower_to_units(source: &str, options: Options) -> Result<Vec<Unit>, Vec<Diagnostic>> {
    let mut files = Vec::new();
    for (package, name) in [(PkgId::PRIM, "prim"), (PkgId::STD, "std")] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../std").join(name).join("src");
        for file in walkdir::WalkDir::new(&root)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let module = file.path().strip_prefix(&root).unwrap().with_extension("").display().to_string();
            let module = if module == "lib" { String::new() } else { module };
            files.push((package, module, std::fs::read_to_string(file.path()).unwrap()));
        }
    }
    files.push((APP, String::new(), source.to_owned()));
    let resolver = Resolver::new(Rc::new(SharedBuiltins(MemorySources::new(files))));
    for name in ["prim", "std", "app"] {
        resolver.add_source(Name::from(name), Vec::new(), Layout::Package);
    }
    let checker = Checker::new(&resolver, dino_typeck::Options::default());
    let entry = source.contains("fn main()").then(|| checker.check_program(resolver.main(APP)?)).flatten();
    let roots = checker.check_items(&resolver.library_roots(APP));
    let diagnostics = [checker.take_diagnostics(), resolver.take_diagnostics()].concat();
    assert!(!diagnostics.iter().any(Diagnostic::is_error), "{diagnostics:?}");
    let target = &Target { pointer_bytes: options.pointer_bytes, traits: vec!["linux".into(), "x86_64".into()] };
    let request = Request {
        roots: entry.as_ref().map_or(Roots::Library(&roots), Roots::Program),
        target,
        linking: Linking::WholeProgram,
        parallelism: dino_mir::Parallelism::Absent,
        optimize: options.optimize,
        partition: options.partition,
        has_editions: true,
        verify: true,
        debug: None,
    };
    Ok(dino_mir::lower(checker.instances(), &request)?.units)
}

/// The function `f` of `source`.
fn check(source: &str, options: Options) -> Function {
    let is_f = |function: &Function| {
        function.symbol.as_str().split(['<', '(']).next() == Some("app::f")
            && !function.symbol.as_str().contains(".closure")
    };
    lower(source, options).unwrap().functions.into_iter().find(is_f).unwrap()
}

fn leaves(declarations: &str, ty: &str) -> Vec<Scalar> {
    check(&format!("{declarations} pub fn f(x: {ty}) -> {ty} {{ x }}"), PLAIN).signature.results
}

fn count(function: &Function, text: &str) -> usize {
    function.to_string().matches(text).count()
}

fn allocations(function: &Function) -> usize {
    count(function, "call @dino.new") + count(function, "::allocate")
}

fn root_stores(function: &Function) -> usize {
    count(function, "<shadow stack>")
}

#[test]
fn nil_needs_no_tag_beside_a_niche() {
    use Scalar::*;
    assert_eq!(leaves("", "[int]?"), [Ref]);
    assert_eq!(leaves("", "str?"), [Ref, I64]);
    assert_eq!(leaves("", "char?"), [I32]);
    assert_eq!(leaves("pub enum E { A, B(real), C }", "E?"), [I8, F64]);
    assert_eq!(leaves("", "int?"), [I8, I64]);
}

#[test]
fn an_interface_is_two_references_and_holds_a_struct_as_it_is() {
    let declarations = "pub interface I { fn n(self) -> int; } pub struct S { n: int } impl S { fn n(self) { 1 } }";
    assert_eq!(leaves(declarations, "I?"), [Scalar::Ref; 2]);
    assert_eq!(allocations(&check(&format!("{declarations} pub fn f(s: S) -> I {{ s }}"), PLAIN)), 0);
}

#[test]
fn a_union_keeps_references_apart_from_scalars() {
    use Scalar::*;
    assert_eq!(leaves("", "int | real | str"), [I8, Ref, I64]);
}

#[test]
fn only_an_enum_that_holds_itself_inline_is_boxed() {
    use Scalar::*;
    assert_eq!(leaves("pub enum L { End, Link(int, L) }", "L"), [Ref]);
    assert_eq!(leaves("pub enum A { X((int, B?)) } pub enum B { Y(A), Z }", "(A, B)"), [Ref, Ref]);
    assert_eq!(leaves("pub enum J { N(real), Items([J]) }", "J"), [I8, Ref, F64]);
}

#[test]
fn shapes_follow_the_pointer_width() {
    let source = "pub struct S { a: [int], n: u8, b: S? } pub fn f(a: [int]) -> S { S {a, n: 1, b: nil} }";
    assert_eq!(count(&check(source, PLAIN), "@dino.shape.24.8.16,"), 1);
    assert_eq!(count(&check(source, Options { pointer_bytes: 4, ..PLAIN }), "@dino.shape.16.4.8,"), 1);
}

#[test]
fn a_closure_copies_what_does_not_change_after_it() {
    let closure =
        |body| allocations(&check(&format!("pub fn f(xs: [int], n: int) -> fn() -> int {{ {body} }}"), PLAIN));
    assert_eq!(closure("|| 1"), 0);
    assert_eq!(closure("|| xs.len()"), 0);
    assert_eq!(closure("n += 1; || n + xs.len()"), 1);
    assert_eq!(closure("let g = || n + xs.len(); n += 1; g"), 2);
}

#[test]
fn an_object_that_stays_in_its_function_is_not_allocated() {
    let source = "pub fn f(xs: [int], k: int) -> int {
        let totals = {sum: 0};
        let calls = 0;
        xs.count(|x| { calls += 1; totals.sum += x * k; true });
        totals.sum + calls
    }";
    assert_eq!(allocations(&check(source, PLAIN)), 3);
    let optimized = check(source, OPTIMIZED);
    assert_eq!((allocations(&optimized), root_stores(&optimized)), (0, 0));
}

#[test]
fn only_references_that_outlive_a_collection_are_roots() {
    let stores = |body| {
        let source = format!("fn make() -> [int] {{ [1] }} pub fn f(xs: [int]) -> int {{ {body} }}");
        root_stores(&check(&source, PLAIN))
    };
    assert_eq!(stores("let n = xs.len(); make(); n"), 0);
    assert_eq!(stores("make(); make(); xs.len()"), 1);
}

#[test]
fn allocating_on_the_way_to_a_panic_costs_callers_nothing() {
    let source = r#"fn positive(n: int) { if n < 0 { panic("bad ${n}"); } }
        pub fn f(xs: [int]) -> int { positive(1); xs.len() }"#;
    let function = check(source, PLAIN);
    assert_eq!((root_stores(&function), function.signature.params.len()), (0, 1));
}

#[test]
fn a_barrier_follows_only_the_store_of_a_reference_to_an_older_object() {
    let barriers = |body| {
        let source = format!("pub struct S {{ n: int, next: S? }} pub fn f(s: S) -> S {{ {body} }}");
        count(&check(&source, PLAIN), "write_barrier")
    };
    assert_eq!(barriers("s.next = s; s"), 1);
    assert_eq!(barriers("s.n = 1; s.next = nil; s"), 0);
    assert_eq!(barriers("let new = S {n: 0, next: nil}; new.next = s; new"), 0);
}

#[test]
fn many_arms_are_one_switch() {
    let arms: String = (0..5000).map(|n| format!("{n} => {},", n * 3)).collect();
    let function = check(&format!("pub fn f(n: int) -> int {{ match n {{ {arms} _ => -1 }} }}"), PLAIN);
    let body = function.body.unwrap();
    assert!(matches!(&body.blocks[0].terminator, Terminator::Switch { cases, .. } if cases.len() == 5000));
}

#[test]
fn alternatives_in_many_places_do_not_multiply() {
    let (subject, pattern) = (["n"; 30].join(", "), ["1 | 2 | 3"; 30].join(", "));
    let source = format!("pub fn f(n: int) -> bool {{ match ({subject}) {{ ({pattern}) => true, _ => false }} }}");
    assert!(check(&source, PLAIN).body.unwrap().blocks.len() <= 32);
}

#[test]
fn only_a_last_call_of_itself_becomes_a_loop() {
    let calls = |body| {
        let function = check(&format!("pub fn f(n: int) -> int {{ {body} }}"), OPTIMIZED);
        let is_self =
            |inst: &&Inst| matches!(inst, Inst::Call { callee, .. } if *callee == Callee::Direct(function.symbol));
        function.body.as_ref().unwrap().insts().filter(is_self).count()
    };
    assert_eq!(calls("if n == 0 { 0 } else { f(n - 1) }"), 0);
    assert_eq!(calls("f(n - 1) + 1"), 1);
}

#[test]
fn a_small_recursive_function_is_copied_into_itself() {
    let source = "pub fn f(n: int) -> int { if n < 2 { n } else { f(n - 1) + f(n - 2) } }";
    let calls = |options| {
        let function = check(source, options);
        function.body.as_ref().unwrap().insts().filter(|inst| inst.direct_callee() == Some(function.symbol)).count()
    };
    assert_eq!((calls(PLAIN), calls(OPTIMIZED)), (2, 8));
}

#[test]
fn a_large_recursive_function_has_its_base_cases_at_each_of_its_calls() {
    let arms = (2..14).map(|n| format!("{n} => f(n - 1) ^ f(n / {n}),")).collect::<String>();
    let source = format!("pub fn f(n: int) -> int {{ match n {{ 0 => 7001, {arms} _ => f(n >> 1) | 1 }} }}");
    let count = |options| {
        let function = check(&source, options);
        let calls = function.body.as_ref().unwrap().insts().filter(|it| it.direct_callee() == Some(function.symbol));
        (calls.count(), function.to_string().matches("7001").count())
    };
    assert_eq!((count(PLAIN), count(OPTIMIZED)), ((25, 1), (25, 26)));
}

#[test]
fn the_later_rounds_of_an_inner_loop_load_no_row_unless_rows_change() {
    let loads_in_loop = |statement: &str| {
        let source = format!("pub fn f(t: [[int]], u: [int], i: int, n: int) {{ for j in 0..n {{ {statement} }} }}");
        let body = check(&source, OPTIMIZED).body.unwrap();
        let (last, head) = (body.blocks.iter().enumerate())
            .find_map(|(at, it)| Some((at, it.terminator.successors().into_iter().find(|to| to.0 as usize <= at)?)))
            .unwrap();
        let insts = body.blocks[head.0 as usize..=last].iter().flat_map(|block| &block.statements);
        insts.filter(|it| matches!(it.inst, Inst::Assign(_, Rvalue::Load(_)))).count()
    };
    assert_eq!(loads_in_loop("t[i][j] = t[i + 1][j];"), 1);
    assert!(loads_in_loop("t[i][j] = t[i + 1][j]; t[j] = u;") > 4);
}

#[test]
fn a_loop_over_constants_allocates_nothing() {
    let source = "pub fn f(t: int) -> int { for (x, y) in [(0, 1), (-1, 0)] { t += x * y; } t }";
    assert_eq!(allocations(&check(source, OPTIMIZED)), 0);
}

#[test]
fn a_local_list_that_grows_is_not_an_object() {
    let source = "pub fn f(n: int) -> int { let xs = []; for i in 0..n { xs.push(i); } xs.len() }";
    assert_eq!(count(&check(source, OPTIMIZED), "@dino.shape"), 0);
}

#[test]
fn an_empty_loop_stays_a_loop() {
    let body = check("pub fn f() -> int { loop {} }", OPTIMIZED).body.unwrap();
    assert!(body.blocks.iter().all(|block| matches!(block.terminator, Terminator::Jump(_))));
}

#[test]
fn constants_are_folded() {
    let function = check("const A = 6; const B = A * 7 - 2; pub fn f() -> int { B / 4 }", PLAIN);
    assert_eq!(count(&function, "return (10)"), 1);
}

#[test]
fn code_marked_as_not_allocating_must_not() {
    let source = "fn make() -> [int] { [1] } #[no_alloc] pub fn f() -> int { make().len() }";
    let errors = lower(source, PLAIN).unwrap_err();
    assert!(errors[0].message.contains("no_alloc") && errors[0].labels[0].message.contains("make"), "{errors:?}");
}

#[test]
fn the_order_of_items_changes_no_signature_or_shape() {
    let items = ["pub fn f(a: A) -> B { B::Y(a) }", "pub enum A { X(B), W }", "pub enum B { Y(A), Z }"];
    let reversed: Vec<_> = items.iter().rev().copied().collect();
    assert_eq!(check(&items.join("\n"), PLAIN).to_string(), check(&reversed.join("\n"), PLAIN).to_string());
}

#[test]
fn or_patterns_under_a_guard_give_code_linear_in_their_number() {
    let blocks = |count: usize| {
        let each = |text: &str| (0..count).map(|index| text.replace('N', &index.to_string())).collect::<String>();
        let (ty, pattern, sum) = (each("(int, int),"), each("(vN, _) | (_, vN),"), each("vN + "));
        let source = format!("pub fn f(x: ({ty})) -> int {{ match x {{ ({pattern}) if {sum} 1 > 0 => 1, _ => 0 }} }}");
        check(&source, PLAIN).body.unwrap().blocks.len()
    };
    assert!(blocks(12) <= 3 * blocks(4));
}

#[test]
fn nested_inline_functions_are_not_all_forced_on_the_back_end() {
    let link = |n: usize| format!("#[inline] fn g{}(x: int) -> int {{ g{n}(x) ^ g{n}(x + 1) }}", n + 1);
    let chain: String = (0..24).map(link).collect();
    let source = format!("#[inline] fn g0(x: int) -> int {{ x * x }} {chain} pub fn f(x: int) -> int {{ g24(x) }}");
    fn copied(unit: &Unit, function: &Function) -> usize {
        let forced = |callee| unit.functions.iter().find(|it| it.symbol == callee && it.inlining == Inlining::Always);
        let size = |inst: &Inst| inst.direct_callee().and_then(forced).map_or(1, |callee| copied(unit, callee));
        function.body.iter().flat_map(|body| body.insts()).map(size).sum()
    }
    let unit = lower(&source, OPTIMIZED).unwrap();
    assert!(unit.functions.iter().all(|function| copied(&unit, function) < 5_000));
}

#[test]
fn a_draft_that_stays_in_its_function_is_not_allocated() {
    let source = "pub struct S { a: int, b: int = 2 }
    pub fn f(n: int) -> S? {
        let fields = std::reflect::shape::<S>().fields();
        let draft = fields.draft();
        draft.set(fields.at(0), n);
        draft.finish().ok()
    }";
    let by_hand = "pub struct S { a: int, b: int = 2 } pub fn f(n: int) -> S? { S {a: n} }";
    assert_eq!(allocations(&check(source, OPTIMIZED)), allocations(&check(by_hand, OPTIMIZED)));
}
