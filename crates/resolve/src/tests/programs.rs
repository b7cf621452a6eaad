//! Whole programs: the standard library, and very large ones.

use super::*;

#[test]
fn the_standard_library_resolves_and_each_item_has_its_own_path() {
    let fixture = Fixture::new("");
    let items = [PkgId::PRIM, PkgId::STD].map(|package| fixture.resolver.all_items(package)).concat();
    fixture.expect(Vec::new());
    let paths: FxHashSet<_> = items.iter().map(|item| fixture.resolver.unique_path(*item)).collect();
    assert_eq!(paths.len(), items.len());
    assert!(fixture.resolver.lang("int").is_some() && !fixture.resolver.builtin_members("push".into()).is_empty());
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
