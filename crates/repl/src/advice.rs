//! The errors and help that come from how a prompt differs from a file, which the stages cannot know.

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, Names};

use crate::scope::{Mention, Scope};

impl Scope<'_> {
    /// `items` are those of the step that has the error.
    pub fn advise(&self, error: Diagnostic, items: &[DefId]) -> Diagnostic {
        let mut variables = self.mentions(items);
        variables.retain(|mention| self.is_variable(mention.global));
        let is_at_error = |mention: &Mention| {
            error.labels.iter().any(|it| (it.span.file, it.span.start) == (mention.span.file, mention.span.start))
        };
        match error.code {
            Code::UnresolvedName if error.help.is_none() && self.could_wait_for_others(items) => {
                error.help("define it first; items that name each other go in one entry, between `:{` and `:}`")
            }
            Code::MaybeNil if let Some(mention) = variables.iter().find(|mention| is_at_error(mention)) => {
                let name = self.resolver.def(mention.global).name;
                error.help(format!(
                    "write `if let {name} = {name} {{ … }}`, `{name} ?? …` or `{name}!`; \
                     a variable at the prompt is a global, which `!= nil` does not narrow"
                ))
            }
            _ => self.blame_unfilled_type(error, &variables),
        }
    }

    pub fn still_open(&self, mention: &Mention) -> Diagnostic {
        let (def, ty) = (self.resolver.def(mention.global), self.spell_type_of(mention.global));
        Diagnostic::error(Code::TypeMismatch, format!("the type of `{}` is not known yet", def.name))
            .label(mention.span, "a definition needs all of it")
            .label(def.span, format!("this is only known to be `{ty}`"))
            .help(define_again(&def.name, &ty))
    }

    fn could_wait_for_others(&self, items: &[DefId]) -> bool {
        items.first().is_some_and(|item| self.resolver.def(*item).kind != DefKind::Global)
    }

    fn blame_unfilled_type(&self, error: Diagnostic, variables: &[Mention]) -> Diagnostic {
        let mut texts = std::iter::once(&error.message).chain(error.labels.iter().map(|label| &label.message));
        let mut typed = variables.iter().map(|it| (self.resolver.def(it.global), self.spell_type_of(it.global)));
        match texts.any(|text| nevers_in(text) > 0).then(|| typed.find(|(_, ty)| nevers_in(ty) > 0)).flatten() {
            Some((def, ty)) => error
                .label(def.span, format!("nothing filled in its type, which is now `{ty}`"))
                .help(define_again(&def.name, &ty)),
            None => error,
        }
    }
}

/// How many parts of a spelled type nothing has filled in.
pub fn nevers_in(text: &str) -> usize {
    text.split(ends_word).filter(|word| *word == "never").count()
}

fn define_again(name: &str, ty: &str) -> String {
    let filled = ty.split_inclusive(ends_word).map(|piece| match piece.trim_end_matches(ends_word) {
        hole @ ("_" | "never") => piece.replacen(hole, "int", 1),
        _ => piece.to_owned(),
    });
    format!("define it again with its type, as in `let {name}: {} = …`", filled.collect::<String>())
}

fn ends_word(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_words_are_holes() {
        assert_eq!(super::nevers_in("(never, nevermore, [never])"), 2);
        assert!(super::define_again("m", "map<_, my_never<never>>").contains("`let m: map<int, my_never<int>> = …`"));
    }
}
