//! Intrinsics: the functions of `prim` and `std` that have no body, because the compiler carries them out itself.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Header, HeaderKind, LangItem, Link, Number, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// A method of this scalar type, such as `int__add`.
    Scalar(LangItem, ScalarOp),
    Special(Special),
    Reflection(Reflection),
}

/// Gives each variant a link name and a signature, which is spelled as [`crate::contract`] describes.
macro_rules! intrinsics {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal $signature:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind {
            $($variant,)*
        }

        impl $kind {
            const ALL: &[($kind, &str, &str)] = &[$((Self::$variant, $name, $signature)),*];

            fn signature(self) -> &'static str {
                Self::ALL[self as usize].2
            }
        }
    };
}

intrinsics! {
    /// `Self` is the scalar type.
    ScalarOp {
        Add "add" "fn(Self, Self) -> Self",
        Sub "sub" "fn(Self, Self) -> Self",
        Mul "mul" "fn(Self, Self) -> Self",
        Div "div" "fn(Self, Self) -> Self",
        Rem "rem" "fn(Self, Self) -> Self",
        Neg "neg" "fn(Self) -> Self",
        Eq "eq" "fn(Self, Self) -> bool",
        Lt "lt" "fn(Self, Self) -> bool",
        Lte "lte" "fn(Self, Self) -> bool",
        Gt "gt" "fn(Self, Self) -> bool",
        Gte "gte" "fn(Self, Self) -> bool",
        Not "not" "fn(Self) -> Self",
        BitAnd "bitand" "fn(Self, Self) -> Self",
        BitOr "bitor" "fn(Self, Self) -> Self",
        BitXor "bitxor" "fn(Self, Self) -> Self",
        Shl "shl" "fn<A>(Self, A) -> Self",
        Shr "shr" "fn<A>(Self, A) -> Self",
        WrappingAdd "wrapping_add" "fn(Self, Self) -> Self",
        WrappingSub "wrapping_sub" "fn(Self, Self) -> Self",
        WrappingMul "wrapping_mul" "fn(Self, Self) -> Self",
        OverflowsAdd "overflows_add" "fn(Self, Self) -> bool",
        OverflowsSub "overflows_sub" "fn(Self, Self) -> bool",
        OverflowsMul "overflows_mul" "fn(Self, Self) -> bool",
        CountOnes "count_ones" "fn(Self) -> int",
        LeadingZeros "leading_zeros" "fn(Self) -> int",
        TrailingZeros "trailing_zeros" "fn(Self) -> int",
        MulHigh "mul_high" "fn(Self, Self) -> Self",
        RotateLeft "rotate_left" "fn(Self, int) -> Self",
        Pow "pow" "fn(Self, Self) -> Self",
        Atan2 "atan2" "fn(Self, Self) -> Self",
        Abs "abs" "fn(Self) -> Self",
        Sqrt "sqrt" "fn(Self) -> Self",
        Floor "floor" "fn(Self) -> Self",
        Ceil "ceil" "fn(Self) -> Self",
        Round "round" "fn(Self) -> Self",
        Trunc "trunc" "fn(Self) -> Self",
        Sin "sin" "fn(Self) -> Self",
        Cos "cos" "fn(Self) -> Self",
        Tan "tan" "fn(Self) -> Self",
        Exp "exp" "fn(Self) -> Self",
        Ln "ln" "fn(Self) -> Self",
    }
}

intrinsics! {
    /// The declarations in `prim` and `std` say what each does.
    Special {
        TypeName "type_name" "fn<A>(A) -> str",
        Same "same" "fn<A>(A, A) -> bool",
        CastLike "cast_like" "fn<A, B>(A, B) -> B",
        MissingKey "missing_key" "fn<A>(A) -> never",
        Caller "caller" "fn() -> address",
        IsDebugBuild "is_debug_build" "fn() -> bool",
        IsParallelBuild "is_parallel_build" "fn() -> bool",
        TargetIs "target_is" "fn(str) -> bool",
        EnvironLocation "environ_location" "fn() -> address",
        CanBeCyclic "can_be_cyclic" "fn<A>() -> bool",
        HoldsReals "holds_reals" "fn<A>() -> bool",
        PrecedesByParts "precedes_by_parts" "fn<A>(A, A, bool) -> bool",
        HoldsReferences "holds_references" "fn<A>() -> bool",
        SizeOf "size_of" "fn<A>() -> int",
        Select "select" "fn(bool, int, int) -> int",
        Identity "identity" "fn<A>(A) -> address",
        PrefetchReferents "prefetch_referents" "fn<A>(A)",
        Reinterpret "reinterpret" "fn<A, B>(A) -> B",
        CharFromCode "char__from_code" "fn(int) -> char",
        AddressNull "address__null" "fn() -> address",
        AddressFromInt "address__from_int" "fn(int) -> address",
        AddressSize "address__size" "fn() -> int",
        AddressToInt "address__to_int" "fn(address) -> int",
        AddressOffset "address__offset" "fn(address, int) -> address",
        AddressLoad "address__load" "fn<A>(address) -> A",
        AddressStore "address__store" "fn<A>(address, A)",
        AddressPrefetch "address__prefetch" "fn(address)",
        BufferNew "buffer__new" "fn<A>(int) -> buffer<A>",
        BufferEmpty "buffer__empty" "fn<A>() -> buffer<A>",
        BufferGet "buffer__get" "fn<A>(buffer<A>, int) -> A",
        BufferSet "buffer__set" "fn<A>(buffer<A>, int, A)",
        BufferSetUnchecked "buffer__set_unchecked" "fn<A>(buffer<A>, int, A)",
        BufferCopy "buffer__copy" "fn<A>(buffer<A>, int, buffer<A>, int, int)",
        BufferRelease "buffer__release" "fn<A>(buffer<A>, int, int)",
        BufferSkip "buffer__skip" "fn<A>(buffer<A>, int) -> buffer<A>",
        BufferAddress "buffer__address" "fn<A>(buffer<A>) -> address",
        CallMarked "stack__call_marked" "fn(fn(address, address))",
        CallAtTop "stack__call_at_top" "fn(fn(), address, address)",
        PanicRootsLocation "stack__panic_roots_location" "fn() -> address",
        ParallelCode "parallel_code" "fn<A>(A) -> A",
        RootsStart "stack__roots_start" "fn() -> address",
        RootsEnd "stack__roots_end" "fn() -> address",
        BareEntry "bare_entry" "fn<A>(A) -> address",
        FfiSizeOf "ffi__size_of" "fn<A>() -> int",
        FfiCallback "ffi__callback" "fn<A>(A) -> callback<A>",
        FfiLoad "ffi__load" "fn<A>(pointer<A>) -> A",
        FfiStore "ffi__store" "fn<A>(pointer<A>, A)",
    }
}

intrinsics! {
    /// What `std::reflect` is made of. The declarations say what each does.
    #[derive(Serialize, Deserialize)]
    Reflection {
        Declares "declares" "fn<A, B, C>() -> C",
        Describe "reflect__describe" "fn<A, B>() -> B",
        Pick "reflect__pick" "fn<A, B, C>(B, int) -> C",
        Count "reflect__count" "fn<A>() -> int",
        NameOf "reflect__name_of" "fn<A>() -> str",
        Refuse "reflect__refuse" "fn<A>(str) -> never",
        VariantOf "reflect__variant_of" "fn<A>(A) -> int",
        VariantName "reflect__variant_name" "fn<A>(int) -> str",
        VariantStyle "reflect__variant_style" "fn<A>(int) -> int",
        FieldName "reflect__field_name" "fn<A>(int, int) -> str",
        FieldValue "reflect__field_value" "fn<A, B>(A, int, int) -> B",
        HasDefault "reflect__has_default" "fn<A>(int, int) -> bool",
        DefaultValue "reflect__default_value" "fn<A, B>(int, int) -> B",
        NewSlots "reflect__new_slots" "fn<A>() -> buffer<()>",
        FillSlot "reflect__fill_slot" "fn<A, B>(buffer<()>, int, B)",
        IsFilled "reflect__is_filled" "fn<A>(buffer<()>, int) -> bool",
        Assemble "reflect__assemble" "fn<A, B>(buffer<()>, int) -> A",
    }
}

impl Intrinsic {
    /// What a link name means in `prim` or `std`. Any other name, and any name in another package, is C's.
    pub fn from_link_name(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<String, Intrinsic>> = LazyLock::new(|| {
            let methods = |owner: LangItem| {
                let ops = ScalarOp::ALL.iter().filter(move |(op, ..)| op.is_method_of(owner));
                ops.map(move |&(op, name, _)| (format!("{}__{name}", owner.name()), Intrinsic::Scalar(owner, op)))
            };
            let special = Special::ALL.iter().map(|&(it, name, _)| (name.to_owned(), Intrinsic::Special(it)));
            let reflection = Reflection::ALL.iter().map(|&(it, name, _)| (name.to_owned(), Intrinsic::Reflection(it)));
            LangItem::ALL.iter().copied().flat_map(methods).chain(special).chain(reflection).collect()
        });
        BY_NAME.get(name).copied()
    }

    pub(crate) fn signature(self) -> String {
        match self {
            Self::Scalar(owner, op) => op.signature().replace("Self", owner.name()),
            Self::Special(special) => special.signature().to_owned(),
            Self::Reflection(reflection) => reflection.signature().to_owned(),
        }
    }
}

impl Reflection {
    /// The one that a function with this header is.
    pub fn of(header: &Header) -> Option<Self> {
        match &header.kind {
            HeaderKind::Function(Signature {
                link: Some(Link { intrinsic: Some(Intrinsic::Reflection(it)), .. }),
                ..
            }) => Some(*it),
            _ => None,
        }
    }
}

impl ScalarOp {
    fn is_method_of(self, owner: LangItem) -> bool {
        use ScalarOp::*;
        let is_float = matches!(owner, LangItem::Real | LangItem::F32);
        let is_integer = owner.as_number().and_then(Number::integer).is_some();
        let is_ordered = is_float || is_integer || matches!(owner, LangItem::Char | LangItem::Address);
        match self {
            Add | Sub | Mul | Div | Rem | Neg => is_integer || is_float,
            Eq => is_ordered || owner == LangItem::Bool,
            Lt | Lte | Gt | Gte => is_ordered,
            Not | BitAnd | BitOr | BitXor => is_integer || owner == LangItem::Bool,
            Shl | Shr | WrappingAdd | WrappingSub | WrappingMul | OverflowsAdd | OverflowsSub | OverflowsMul => {
                is_integer
            }
            CountOnes | LeadingZeros | TrailingZeros => is_integer,
            MulHigh | RotateLeft => owner == LangItem::Uint,
            Pow | Atan2 | Abs | Sqrt | Floor | Ceil | Round | Trunc | Sin | Cos | Tan | Exp | Ln => is_float,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scalar_type_has_only_the_methods_that_suit_it() {
        let root = Intrinsic::from_link_name("f32__sqrt");
        assert_eq!(root, Some(Intrinsic::Scalar(LangItem::F32, ScalarOp::Sqrt)));
        assert_eq!(root.map(Intrinsic::signature).as_deref(), Some("fn(f32) -> f32"));
        for name in ["int__sqrt", "real__shl", "str__eq", "complex__add", "sqrt", "__errno_location"] {
            assert_eq!(Intrinsic::from_link_name(name), None, "{name}");
        }
    }
}
