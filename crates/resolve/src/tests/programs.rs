//! Whole programs: the standard library, and very large ones.

use super::*;

#[test]
fn the_standard_library_resolves_and_each_item_has_its_own_path() {
    let fixture = Fixture::new("");
    let items = [PkgId::PRIM, PkgId::STD].map(|package| fixture.resolver.all_items(package)).concat();
    fixture.expect(Vec::new());
    let paths: FxHashSet<_> = items.iter().map(|item| fixture.resolver.unique_path(*item)).collect();
    assert_eq!(paths.len(), items.len());
    assert_eq!(dino_nir::check_lang_items(&fixture.resolver), []);
    assert!(!fixture.resolver.builtin_members("push".into()).is_empty());
}

#[test]
fn long_chains_do_not_overflow_the_stack() {
    const LENGTH: usize = 10_000;
    let constants: String = (0..LENGTH).map(|at| format!("const C{at} = C{} + 1;", at + 1)).collect();
    let aliases: String = (0..LENGTH).map(|at| format!("type T{at} = T{};", at + 1)).collect();
    let statements = [
        format!("let n = 0; {} if n != {LENGTH} {{ missing }}", "let n = n + 1;".repeat(LENGTH)),
        format!("if {} true {{}} else {{ missing }}", "false ||".repeat(LENGTH)),
        format!("if {} 0 != C0 {{ missing }}", "1 +".repeat(LENGTH)),
        format!("{} {{}}", "if main() == T0::A {} else ".repeat(LENGTH)),
    ];
    let ends = format!("const C{LENGTH} = 0; enum T{LENGTH} {{ A }}");
    let fixture = Fixture::new(&format!("{constants} {aliases} {ends} fn main() {{ {} }}", statements.concat()));
    fixture.expect(fixture.resolver.lint(APP));
    assert!(fixture.resolver.print(APP).contains("dead[missing]"));
}

#[test]
fn mutated_programs_resolve_and_each_error_node_has_a_diagnostic() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let texts: Vec<_> = dino_files(&folder).iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut below = |bound: usize| random.usize(..bound);
    for _ in 0..500 {
        let text = &texts[below(texts.len())];
        let mut pieces: Vec<_> = text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').collect();
        for _ in 0..=below(3) {
            let (from, to) = (below(pieces.len()), below(pieces.len()));
            pieces[to] = [pieces[from], "", "super::", "Self::", "use ", "::*", "const "][below(14).saturating_sub(7)];
        }
        let text = pieces.concat();
        let prim = "pub extern int {} pub extern str {} pub extern real {} pub extern bool {} pub fn print(x) {}";
        let resolver = Resolver::new(Rc::new(MemorySources::new([(PkgId::PRIM, "", prim), (PkgId(2), "", &text)])));
        let [.., app] =
            ["prim", "std", "app"].map(|name| resolver.add_source(name.into(), Vec::new(), Layout::Package));
        resolver.lint(app);
        resolver.export(app);
        let printed = resolver.print(app);
        let has_error_node = printed.split([' ', '\n', ')', ';']).any(|word| word == "error");
        assert!(!has_error_node || !resolver.take_diagnostics().is_empty(), "{text}");
    }
}
