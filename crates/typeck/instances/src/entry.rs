//! The functions at which a program can start.

use dino_audit::{Draft, GlobalOrder, with_returned_nil};
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::Program as _;
use dino_hir::{Entry, InstanceId, Protocol, TyKind};
use dino_nir::{DefId, LangItem};
use dino_solver::{CallStep, Failure};
use dino_types::Term;

use crate::{Search, implicit, misused_script_variables, roots};

/// Checks all that `main` reaches.
pub fn check_main(search: &mut Search, main: DefId) -> Option<Entry> {
    let span = search.instances.names().def(main).span;
    if search.instances.solver().written(main).arity > 0 {
        let diagnostic = Diagnostic::error(Code::NoMain, "`main` takes no parameters").label(span, "this has some");
        search.report([diagnostic.help("the command line is `std::env::args()`")]);
        return None;
    }
    check_entry(search, main, &[Term::UNIT, Term::INT], |result| {
        Diagnostic::error(Code::TypeMismatch, format!("`main` gives `{result}`"))
            .label(span, "it must give `()`, an `int` exit status or a `Result`")
            .help("end its last expression with `;`; with `?` in it, end it with `Ok(())`")
    })
}

/// Checks all that a test reaches. It takes no parameters, and is run in place of `main`.
pub fn check_test(search: &mut Search, test: DefId) -> Option<Entry> {
    let span = search.instances.names().def(test).span;
    check_entry(search, test, &[Term::UNIT], |result| {
        Diagnostic::error(Code::TypeMismatch, format!("this test gives `{result}`, which nothing would look at"))
            .label(span, "it must give `()` or a `Result`")
            .help("check the value with `assert` or `assert_eq`; with `?` in the test, end it with `Ok(())`")
    })
}

/// The function must give a `Result` or one of `plain`, or not return.
fn check_entry(
    search: &mut Search,
    def: DefId,
    plain: &[Term],
    refuse: impl FnOnce(String) -> Diagnostic,
) -> Option<Entry> {
    let (instances, main) = (search.instances.clone(), roots::check_value(search, def)?);
    let (result, mut error_to_str) = (instances.signature(main).result, None);
    match instances.kind(result) {
        TyKind::Named(named, args) if instances.names().def(named).lang == Some(LangItem::Result) => {
            let call = CallStep {
                span: instances.names().def(def).span,
                caller: def,
                callee: Protocol::ToStr.method().into(),
            };
            let found = implicit::protocol_method(&mut instances.builder(), Protocol::ToStr, Term::from_ty(args[1]));
            let through_main = |failures: Vec<Failure>| {
                failures.iter().map(|it| it.through(&mut instances.solver(), call, None, &[])).collect()
            };
            error_to_str = search.reach_found(found.map_err(through_main));
        }
        TyKind::Never => {}
        _ if plain.contains(&Term::from_ty(result)) || Draft::has_error(&*instances, result) => {}
        _ => search.report([with_returned_nil(&*instances, refuse(instances.type_name(result)), main)]),
    }
    let roots: Vec<InstanceId> = std::iter::once(main).chain(error_to_str).collect();
    let GlobalOrder { globals, cycles } = instances.order_globals(&roots);
    search.report(cycles);
    search.report(misused_script_variables(&instances, &roots));
    Some(Entry { main, error_to_str, globals })
}
