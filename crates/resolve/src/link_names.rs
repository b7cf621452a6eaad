//! What the link name of a function with no body means: an intrinsic in `prim` and `std`, and elsewhere always C's.

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::symbols::is_reserved_symbol;
use dino_nir::{Def, DefId, Header, HeaderKind, Intrinsic, Signature};

/// The same for source and for a compiled package, which stores only the name.
pub(crate) fn resolve(id: DefId, def: Def, header: &mut Header) -> Result<(), Diagnostic> {
    let HeaderKind::Function(Signature { link: Some(link), .. }) = &mut header.kind else { return Ok(()) };
    if id.package.is_builtin() {
        link.intrinsic = Intrinsic::from_link_name(&link.name);
    } else if is_reserved_symbol(&link.name) {
        return Err(Diagnostic::error(
            Code::Link,
            format!("`{}` is not the name of a C function", link.name.escape_debug()),
        )
        .label(def.span, "the compiler keeps that symbol for itself")
        .help("give the function's name in its C library with `#[link(name = \"…\")]`"));
    }
    Ok(())
}
