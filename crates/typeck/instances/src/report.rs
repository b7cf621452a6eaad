//! Wording failures for people, with what the instances tell of their causes.

use dino_audit::{with_member_origin, with_origin};
use dino_diagnostics::{Diagnostic, Span};
use dino_hir::Program as _;
use dino_hir::{InstanceId, Protocol};
use dino_solver::{Blame, Failure, Solver};
use dino_types::{Head, Term};
use indexmap::IndexSet;

use crate::{Instances, ground, roots};

/// One for each mistake, with those that the items have reported.
pub fn diagnostics(instances: &Instances, own: Vec<Diagnostic>, mut failures: Vec<Failure>) -> Vec<Diagnostic> {
    let (mut declared, solved) = instances.catalog.take_errors();
    failures.splice(..0, solved);
    let has_errors = !failures.is_empty() || declared.iter().chain(&own).any(Diagnostic::is_error);
    let hidden = instances.catalog.take_hidden_errors(has_errors);
    declared.extend(hidden.0);
    failures.extend(hidden.1);
    Failure::keep_one_for_each_mistake(&mut failures);
    let worded = failures.into_iter().map(|failure| {
        let (start, types, member) = (start_of(instances, &failure), failure.types.clone(), failure.member);
        let joined_at = failure.member_origin(&instances.solver());
        let mut diagnostic = failure.into_diagnostic(instances.names());
        if let Some(member) = member {
            diagnostic = with_member_origin(instances, diagnostic, member.to_ty(), start, joined_at);
        }
        let Some((instance, span)) = start else { return diagnostic };
        types.iter().fold(diagnostic, |diagnostic, ty| with_origin(instances, diagnostic, instance, span, ty.to_ty()))
    });
    declared.into_iter().chain(worded).chain(own).collect::<IndexSet<_>>().into_iter().collect()
}

/// Says why a type has no derived method, where `failure` is that of one of its parts.
pub fn cannot_derive(
    solver: &mut Solver,
    mut failure: Failure,
    protocol: Protocol,
    whole: Term,
    part: Term,
) -> Failure {
    let (whole_name, part_name) = (solver.spell(whole), solver.spell(part));
    let (lacks, instead) = match protocol {
        // The user's own method is wrong, and the message says so.
        _ if !failure.item.package.is_builtin() => return failure,
        Protocol::Eq => {
            ("cannot be compared", "test it with `match` or `is`, or keep it in a struct with its own `eq`")
        }
        Protocol::Lt => ("has no order", "order by a key that has one, or use a struct with its own `lt`"),
        Protocol::Hash | Protocol::HashInto => {
            ("cannot be a key", "use a part of it as the key, or a struct with its own `hash` and `eq`")
        }
        Protocol::ToStr | Protocol::Write => {
            ("has no text", "show its other parts, or use a struct with its own `to_str`")
        }
    };
    let holder = match solver.store.head(whole) {
        Some(Head::Named(def)) => {
            let lists = ground::fields_of(solver, whole).into_iter().enumerate();
            let field = lists
                .flat_map(|(index, list)| list.into_iter().map(move |it| (index, it)))
                .find(|(_, it)| it.1 == part.to_ty());
            field.map(|(index, (name, _))| match solver.data(def).variants.get(index) {
                Some(variant) => format!("`{}::{}`", solver.name_of(def), variant.name),
                None => format!("its field `{name}`"),
            })
        }
        _ => None,
    };
    let message = format!("`{whole_name}` {lacks}, because {} holds `{part_name}`", holder.as_deref().unwrap_or("it"));
    failure.diagnostic = Diagnostic { message, help: Some(instead.to_owned()), ..failure.diagnostic };
    failure.blame = Blame::Type;
    failure
}

/// The instance, and the place in it, from which to look for where a failure's types came from.
fn start_of(instances: &Instances, failure: &Failure) -> Option<(InstanceId, Span)> {
    let (item, span) = failure.outermost_place().filter(|_| !failure.types.is_empty())?;
    let scheme = dino_solver::Items::known_scheme(&*instances.catalog, item)?;
    Some((roots::only_instance(&mut instances.builder(), &scheme)?.ok()?, span))
}
