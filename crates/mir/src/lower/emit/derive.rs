//! The methods that a type has by its structure: `eq`, `hash`, `lt`, `to_str`, `_hash_into` and `_write_to`.

use dino_arena::Name;
use dino_hir::{Definition, InstanceId, Protocol, Ty, TyKind};
use dino_nir::{LangItem, VariantShape};
use rustc_hash::FxHashMap;

use super::{Emitter, Value};
use crate::ir::*;
use crate::layout::Form;
use crate::layout::Use;

/// The same method for the type of each part.
type Methods = FxHashMap<Ty, InstanceId>;

/// The fields of a product, which is the variant `None`, or of one variant of a sum.
#[derive(Clone, Copy)]
struct Parts {
    variant: Option<usize>,
    count: usize,
}

/// How the parts of a value are spelled.
struct Spelling {
    open: String,
    labels: Vec<Name>,
    close: &'static str,
}

impl Emitter<'_, '_> {
    pub fn derive(&mut self, protocol: Protocol, methods: &[(Ty, InstanceId)], params: &[Value]) -> Option<()> {
        let methods: Methods = methods.iter().copied().collect();
        let (this, types) = (&params[0], self.cx.types);
        let result = match protocol {
            Protocol::Eq if self.is_plain_enum(this.ty) => {
                let same = self.same(this, &params[1]);
                self.bool(same)
            }
            Protocol::Eq if self.is_optional_word(this.ty) => self.equal_optional_words(this, &params[1]),
            Protocol::Eq => {
                self.for_parts(this, types.bool, |emit, parts| emit.equal(&methods, parts, this, &params[1]))?
            }
            Protocol::Hash => self.for_parts(this, types.int, |emit, parts| emit.hash(&methods, parts, this))?,
            Protocol::HashInto => {
                self.for_parts(this, types.int, |emit, parts| emit.hash_into(&methods, parts, this, &params[1]))?
            }
            Protocol::Lt => {
                self.for_parts(this, types.bool, |emit, parts| emit.lt(&methods, parts, this, &params[1]))?
            }
            Protocol::ToStr => {
                self.match_members(this.clone(), types.str, |emit, member| emit.call_part(&methods, vec![member]))?
            }
            Protocol::Write => self.write(&methods, this, &params[1])?,
        };
        self.return_value(result);
        Some(())
    }

    fn is_plain_enum(&mut self, ty: Ty) -> bool {
        matches!(&self.layout(ty).form, Form::Sum(sum) if sum.variants.iter().all(|variant| variant.fields.is_empty()))
    }

    /// Whether it is a `bool?`, a `char?` or an integer that may be nil.
    fn is_optional_word(&mut self, ty: Ty) -> bool {
        let [word, nil] = self.kind(ty).members(ty)[..] else { return false };
        let is_word =
            matches!(self.kind(word), TyKind::Bool | TyKind::Char | TyKind::Number(_)) && !self.is_float(word);
        is_word && nil == self.cx.types.nil
    }

    /// With no branch, since whether a flag or a cell is set can seldom be predicted.
    fn equal_optional_words(&mut self, left: &Value, right: &Value) -> Value {
        let [(left_is_nil, left), (right_is_nil, right)] =
            [left, right].map(|value| (self.is_variant(value, 1), self.payload(value, 0, 0).scalar()));
        let have_one_tag = self.code.compare(Comparison::Eq, left_is_nil, right_is_nil);
        let have_one_word = self.code.compare(Comparison::Eq, left, right);
        let agree = self.code.binary(BinaryOp::Or, left_is_nil, have_one_word);
        let equal = self.code.binary(BinaryOp::And, have_one_tag, agree);
        self.bool(equal)
    }

    fn for_parts(
        &mut self,
        value: &Value,
        result: Ty,
        mut case: impl FnMut(&mut Self, Parts) -> Option<Value>,
    ) -> Option<Value> {
        let layout = self.layout(value.ty);
        let Form::Sum(sum) = &layout.form else {
            return case(self, Parts { variant: None, count: layout.fields.len() });
        };
        self.match_variants(value, 0..sum.variants.len(), result, |emit, index| {
            case(emit, Parts { variant: Some(index), count: sum.variants[index].fields.len() })
        })
    }

    fn part(&mut self, value: &Value, parts: Parts, index: usize) -> Value {
        match parts.variant {
            Some(variant) => self.payload(value, variant, index),
            None => self.field(value, index),
        }
    }

    /// A part of type `never` has no method.
    fn call_part(&mut self, methods: &Methods, args: Vec<Value>) -> Option<Value> {
        match methods.get(&args[0].ty) {
            Some(&method) => self.call(method, args),
            None => self.code.unreachable(),
        }
    }

    /// Returns `answer` if `condition` is `when`, and else goes on.
    fn return_if(&mut self, condition: Operand, when: bool, answer: Operand) -> Option<()> {
        let (leave, stay) = (self.code.block(), self.code.block());
        self.code.switch(condition, vec![(when.into(), leave)], stay);
        if self.code.enter(leave).is_some() {
            self.return_value(self.bool(answer));
        }
        self.code.enter(stay)
    }

    fn equal(&mut self, methods: &Methods, parts: Parts, left: &Value, right: &Value) -> Option<Value> {
        let mut equal = parts.variant.map_or(Operand::bool(true), |variant| self.is_variant(right, variant));
        for index in 0..parts.count {
            self.return_if(equal, false, Operand::bool(false))?;
            let pair = vec![self.part(left, parts, index), self.part(right, parts, index)];
            equal = self.call_part(methods, pair)?.scalar();
        }
        Some(self.bool(equal))
    }

    fn lt(&mut self, methods: &Methods, parts: Parts, left: &Value, right: &Value) -> Option<Value> {
        for index in 0..parts.count {
            let (a, b) = (self.part(left, parts, index), self.part(right, parts, index));
            let less = self.call_part(methods, vec![a.clone(), b.clone()])?;
            if index + 1 == parts.count {
                return Some(less);
            }
            if matches!(self.kind(a.ty), TyKind::Number(_) | TyKind::Char) {
                // In a sort or a heap, a tie can be predicted, and which is less cannot.
                let greater = self.call_part(methods, vec![b, a])?;
                let differs = self.code.binary(BinaryOp::Or, less.scalar(), greater.scalar());
                self.return_if(differs, true, less.scalar())?;
                continue;
            }
            self.return_if(less.scalar(), true, Operand::bool(true))?;
            let greater = self.call_part(methods, vec![b, a])?;
            self.return_if(greater.scalar(), true, Operand::bool(false))?;
        }
        Some(self.bool(Operand::bool(false)))
    }

    fn hash(&mut self, methods: &Methods, parts: Parts, value: &Value) -> Option<Value> {
        // A union hashes as its member, to which it is equal.
        let is_enum = matches!(self.kind(value.ty), TyKind::Named(..));
        let mut seed = parts.variant.filter(|_| is_enum).map(|variant| Operand::int(variant as i64));
        for index in 0..parts.count {
            let part = self.part(value, parts, index);
            let hash = self.call_part(methods, vec![part])?;
            let hash = self.widen(&hash);
            seed = Some(match seed {
                Some(seed) => self.call_lang(LangItem::HashCombine, &[], &[&[seed], &[hash]])?.scalar(),
                None => hash,
            });
        }
        Some(self.int(seed.unwrap_or(Operand::int(0))))
    }

    /// The member of a union counts too, or all the lists of `0` and `nil` of one length would collide.
    fn hash_into(&mut self, methods: &Methods, parts: Parts, value: &Value, state: &Value) -> Option<Value> {
        let mut state = state.clone();
        if let Some(variant) = parts.variant {
            state = self.call_lang(LangItem::Absorb, &[], &[&state.parts, &[Operand::int(variant as i64)]])?;
        }
        for index in 0..parts.count {
            let part = self.part(value, parts, index);
            state = self.call_part(methods, vec![part, state])?;
        }
        Some(state)
    }

    fn write(&mut self, methods: &Methods, value: &Value, out: &Value) -> Option<Value> {
        let guarded = self.layout(value.ty).is_shared && self.cx.layouts.can_be_cyclic(value.ty);
        let unit = self.cx.types.unit;
        let entered = if guarded {
            self.note_use(value.ty, Use::Compared);
            let address = self.address_of(value);
            self.call_lang(LangItem::BuilderEnter, &[], &[&out.parts, &[address]])?.scalar()
        } else {
            Operand::bool(true)
        };
        self.choose(unit, entered, |emit, entered| {
            if entered {
                emit.for_parts(value, unit, |emit, parts| emit.write_parts(methods, parts, value, out))?;
                if guarded {
                    emit.call_lang(LangItem::BuilderLeave, &[], &[&out.parts])?;
                }
            }
            Some(emit.unit())
        })
    }

    fn write_parts(&mut self, methods: &Methods, parts: Parts, value: &Value, out: &Value) -> Option<Value> {
        let Spelling { open: mut text, labels, close } = self.spelling(value.ty, parts);
        for index in 0..parts.count {
            text += if index > 0 { ", " } else { "" };
            text.extend(labels.get(index).into_iter().flat_map(|label| [label.as_str(), ": "]));
            self.write_text(out, &std::mem::take(&mut text))?;
            let part = self.part(value, parts, index);
            self.call_part(methods, vec![part, out.clone()])?;
        }
        self.write_text(out, &(text + close))?;
        Some(self.unit())
    }

    fn write_text(&mut self, out: &Value, text: &str) -> Option<()> {
        if !text.is_empty() {
            let text = self.str(text);
            self.call_lang(LangItem::BuilderText, &[], &[&out.parts, &text.parts])?;
        }
        Some(())
    }

    fn spelling(&mut self, ty: Ty, parts: Parts) -> Spelling {
        let plain = |open: &str, close| Spelling { open: open.into(), labels: Vec::new(), close };
        let labelled = |open, fields: &[(Name, Ty)]| Spelling {
            open,
            labels: fields.iter().map(|field| field.0).collect(),
            close: "}",
        };
        match self.kind(ty) {
            TyKind::Nil => plain("nil", ""),
            TyKind::Tuple(items) => plain("(", if items.len() == 1 { ",)" } else { ")" }),
            TyKind::Record(fields) => labelled("{".into(), &fields),
            TyKind::Named(def, _) => match (&*self.cx.program.definition(ty), parts.variant) {
                (Definition::Enum(variants), Some(index)) => {
                    let variant = &variants[index];
                    match variant.shape {
                        VariantShape::Unit => plain(&variant.name, ""),
                        VariantShape::Tuple => plain(&format!("{}(", variant.name), ")"),
                        VariantShape::Named => labelled(format!("{} {{", variant.name), &variant.fields),
                    }
                }
                _ => labelled(format!("{} {{", self.cx.program.names().def(def).name), &self.layout(ty).fields),
            },
            _ => plain("", ""),
        }
    }
}
