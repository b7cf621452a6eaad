//! Items.

use chumsky::prelude::{IterParser, Parser, choice, empty, recursive};
use dino_diagnostics::Span;

use super::Rules;
use super::combinators::*;
use super::defaults::default;
use super::expr::element;
use super::function::{Owner, function};
use super::import::import;
use super::list::{absent_list, angle_list, bracketed, list, required_braces, without_gaps};
use super::prefix::{Prefix, module_docs, prefix};
use super::statement::semicolon;
use super::types::{annotation, field_type};
use crate::ast::*;
use crate::builder::Builder;
use crate::syntax_error;
use crate::token::{Kind, Place};

/// Where an item stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Module,
    Block,
    /// In `impl` or `extern`.
    Members,
    Interface,
}

/// The items up to the end of the file or of the enclosing braces.
pub fn module<'t>(item: Boxed<'t, ItemId>) -> Boxed<'t, Module> {
    module_docs().then(item.repeated().collect()).map(|(docs, items)| Module { docs, items, script: None }).boxed()
}

/// Reads an item, or text that should be one. Fails only at the end of the enclosing braces.
pub fn item<'t>(rules: &Rules<'t>, home: Home) -> Boxed<'t, ItemId> {
    recursive(|item| {
        let kind = by_token(vec![
            (&[Kind::Fn], function(rules, Owner::Module)),
            (&[Kind::Struct], structure(rules)),
            (&[Kind::Name], structure(rules).or(alias(rules)).or(interface(rules)).boxed()),
            (&[Kind::Enum], enumeration(rules)),
            (&[Kind::Impl], implementation(rules)),
            (&[Kind::Const], binding(rules, Kind::Const, ItemKind::Const)),
            (&[Kind::Let], binding(rules, Kind::Let, ItemKind::Global)),
            (&[Kind::Use], import()),
            (&[Kind::Mod], inline_module(item.boxed())),
            (&[Kind::Extern], external(rules)),
        ]);
        with_prefix(kind, home)
    })
    .boxed()
}

/// Whether an item that may stand in a block starts here.
pub fn starts_item(place: Place) -> bool {
    use Kind::*;
    match place.kind() {
        Fn => !place.next().is(OpenParen),
        Struct | Enum | Impl | Const | Use | Mod | Extern | Pub | Hash => true,
        Name if place.next().is(Name) => place.is_word("type") || place.is_word("interface"),
        Name => place.next().is(Struct) && place.is_word("value"),
        _ => false,
    }
}

/// An item of one of the `kinds`. Any other text is skipped, as is the rest of an item that has no name.
fn with_prefix<'t>(kinds: Boxed<'t, ItemKind>, home: Home) -> Boxed<'t, ItemId> {
    let prefix = prefix();
    step(move |input| {
        let first = here(input);
        let Prefix { docs, attributes, public } = input.parse(&prefix).ok()?;
        let keyword = here(input);
        let kind = input.parse(&kinds).unwrap_or_else(|_| {
            let (what, help) = match home {
                Home::Module => ("an item", "statements belong in a function, such as `fn main() { … }`"),
                Home::Block => ("an item", "attributes and `pub` stand before `fn`, `struct` and other items"),
                Home::Members => ("`fn` or `const`", "only functions and constants are declared here"),
                Home::Interface => ("`fn`", "an interface lists only methods; for fields, declare a `struct`"),
            };
            input.state().unexpected(what, keyword, Some(help));
            ItemKind::Error
        });
        if matches!(kind, ItemKind::Error) {
            recover(input, |place| {
                let is_fresh =
                    place.starts_line() || matches!(place.previous().kind(), Kind::Semicolon | Kind::CloseBrace);
                place.index > keyword.index
                    && is_fresh
                    && (home == Home::Block || starts_item(place) || place.is(Kind::Let))
            });
        }
        let span = span_between(first, here(input));
        Some(input.state().nodes.items.alloc(Item { docs, attributes, public, kind, span }))
    })
    .boxed()
}

/// `rest` after a name; with no name, the item is an error.
pub fn named<'t, O: 't>(
    rest: impl Rule<'t, O>,
    kind: impl Fn(Ident, O, &mut Builder<'t>) -> ItemKind + Clone + 't,
) -> Boxed<'t, ItemKind> {
    declared_name()
        .then(rest.boxed())
        .build(move |(name, rest), _, builder| kind(name, rest, builder))
        .or(missing("a name").to(ItemKind::Error))
        .boxed()
}

pub fn generics<'t>() -> Boxed<'t, Option<Delimited<Ident>>> {
    let bounds = step(|input| {
        let colon = here(input);
        eat(input, Kind::Colon).then_some(())?;
        let mut depth = 0_usize;
        let mut after = colon.next();
        while !after.kind().ends_group() && !after.is(Kind::OpenBrace) && !after.is(Kind::Semicolon) {
            match after.kind() {
                Kind::Lt => depth += 1,
                kind if depth == 0 && (kind == Kind::Comma || kind.closes_angle()) => break,
                kind if kind.closes_angle() => depth -= 1,
                _ => {}
            }
            after = after.over();
        }
        advance_to(input, after);
        let span = span_between(colon, after);
        input.state().report_at(colon, || {
            syntax_error(span, "a type parameter has no bounds", "remove this")
                .help("what the body needs of a type is inferred, and checked at each use")
                .fix(span, "")
        });
        Some(())
    });
    angle_list(name().then_ignore(bounds.or_not())).or_not().boxed()
}

fn fields<'t>(rules: &Rules<'t>) -> Boxed<'t, Delimited<Field>> {
    let field = declared_name().then(field_type(rules.ty.clone())).then(default(rules));
    let field = prefix().then(field.map(Some).or(missing("a field").to(None)));
    let field = field.build(|(Prefix { docs, attributes, public }, field), span, _| {
        field.map(|((name, ty), default)| Field { docs, attributes, public, name, ty, default, span })
    });
    list(Kind::OpenBrace, "a field", field).map(without_gaps).boxed()
}

fn structure<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let unnamed_fields = step(|input| {
        let first = here(input);
        let (message, help) = match first.kind() {
            Kind::OpenParen => ("Dino has no tuple structs", "name the fields: `struct P { x: int, y: int }`"),
            Kind::Semicolon => ("expected `{`, found `;`", "a struct with no fields is written `struct P {}`"),
            _ => return None,
        };
        let span = first.span().to(first.partner().span());
        input.state().report_at(first, || syntax_error(span, message, "expected fields in braces").help(help));
        advance_to(input, first.over());
        eat(input, Kind::Semicolon);
        Some(span)
    });
    let fields = required_braces(fields(rules), absent_list).map(Ok);
    let rest =
        named(generics().then(unnamed_fields.map(Err).or(fields)), |name, (generics, fields), builder| match fields {
            Ok(fields) => ItemKind::Struct(Struct { value: None, name, generics, fields }),
            Err(span) => ItemKind::Struct(Struct { value: None, name, generics, fields: absent_list(span, builder) }),
        });
    word("value")
        .or_not()
        .then_ignore(token(Kind::Struct))
        .then(rest)
        .map(|(value, kind)| match kind {
            ItemKind::Struct(declared) => ItemKind::Struct(Struct { value, ..declared }),
            error => error,
        })
        .boxed()
}

fn enumeration<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let payload = choice((
        list(Kind::OpenParen, "a type", rules.ty.clone()).map(Payload::Tuple),
        fields(rules).map(Payload::Fields),
        empty().to(Payload::Unit),
    ));
    let variant = prefix().then(declared_name().then(payload).map(Some).or(missing("a variant").to(None))).build(
        |(Prefix { docs, attributes, public }, variant), span, builder| {
            if let Some(public) = public {
                let error = syntax_error(public, "a variant cannot be `pub`", "remove this").fix(public, "");
                builder.report(error.help("variants are visible wherever their enum is"));
            }
            variant.map(|(name, payload)| Variant { docs, attributes, name, payload, span })
        },
    );
    let variants = required_braces(list(Kind::OpenBrace, "a variant", variant).map(without_gaps).boxed(), absent_list);
    let rest = named(generics().then(variants), |name, (generics, variants), _| {
        ItemKind::Enum(Enum { name, generics, variants })
    });
    token(Kind::Enum).ignore_then(rest).boxed()
}

fn members<'t>(rules: &Rules<'t>, owner: Owner) -> Boxed<'t, Delimited<ItemId>> {
    let member = match owner {
        Owner::Interface => with_prefix(function(rules, owner), Home::Interface),
        _ => {
            with_prefix(function(rules, owner).or(binding(rules, Kind::Const, ItemKind::Const)).boxed(), Home::Members)
        }
    };
    let members =
        bracketed(Kind::OpenBrace, member.repeated().collect::<Vec<_>>()).build(|(items, span, _), _, builder| {
            let broken = items.iter().any(|&item| matches!(builder.nodes[item].kind, ItemKind::Error));
            Delimited { items, span, broken }
        });
    required_braces(members.boxed(), absent_list)
}

fn interface<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let rest = named(generics().then(members(rules, Owner::Interface)), |name, (generics, members), _| {
        ItemKind::Interface(Interface { name, generics, members })
    });
    word("interface").ignore_then(rest).boxed()
}

fn implementation<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let ty =
        rules.ty.clone().then(token(Kind::For).then(rules.ty.clone()).or_not()).build(|(first, second), _, builder| {
            let Some((keyword, ty)) = second else { return first };
            let span = Span { end: builder.nodes[ty].span.start.max(keyword.end), ..builder.nodes[first].span };
            let error =
                syntax_error(span, "a type does not declare which interfaces it has", "remove this").fix(span, "");
            builder.report(
                error.help("write `impl Type { … }`: a type that has the methods fits wherever they are needed"),
            );
            ty
        });
    token(Kind::Impl)
        .ignore_then(generics())
        .then(ty)
        .then(members(rules, Owner::Impl))
        .map(|((generics, ty), members)| ItemKind::Impl(Impl { generics, ty, members }))
        .boxed()
}

fn external<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let primitive = name().map(Some).then(generics()).then(members(rules, Owner::Primitive));
    let library = members(rules, Owner::Library).map(|members| ((None, None), members));
    token(Kind::Extern)
        .ignore_then(primitive.or(library))
        .map(|((name, generics), members)| ItemKind::Extern(Extern { name, generics, members }))
        .boxed()
}

fn alias<'t>(rules: &Rules<'t>) -> Boxed<'t, ItemKind> {
    let ty = token(Kind::Eq).ignore_then(rules.ty.clone()).or(error_node::<TypeKind>("`=`"));
    let rest = named(generics().then(ty).then_ignore(semicolon()), |name, (generics, ty), _| {
        ItemKind::Alias(Alias { name, generics, ty })
    });
    word("type").ignore_then(rest).boxed()
}

fn binding<'t>(rules: &Rules<'t>, keyword: Kind, kind: fn(Binding) -> ItemKind) -> Boxed<'t, ItemKind> {
    let value = token(Kind::Eq).ignore_then(element(rules)).or(error_node::<ExprKind>("`=` and a value"));
    let rest = annotation(rules.ty.clone()).then(value).then_ignore(semicolon());
    token(keyword).ignore_then(named(rest, move |name, (ty, value), _| kind(Binding { name, ty, value }))).boxed()
}

fn inline_module<'t>(item: Boxed<'t, ItemId>) -> Boxed<'t, ItemKind> {
    let declaration = token(Kind::Semicolon).build(|_, span, builder| {
        let error = syntax_error(span, "expected `{`, found `;`", "a module in a file needs no declaration");
        builder.report(error.help("remove this line: `name.dino` is the module `package::name` already"));
        None
    });
    let contents = bracketed(Kind::OpenBrace, module(item)).map(|(module, braces, _)| Some((module, braces))).boxed();
    let rest = named(declaration.or(required_braces(contents, |_, _| None)), |name, contents, _| match contents {
        Some((module, braces)) => ItemKind::Module { name, module, braces },
        None => ItemKind::Error,
    });
    token(Kind::Mod).ignore_then(rest).boxed()
}
