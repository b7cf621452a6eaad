//! Lang items: the definitions of `prim` and `std` that the compiler relies on, each marked `#[lang(name = "…")]`.

use dino_arena::Name;
use serde::{Deserialize, Serialize};

use crate::Number;
use crate::contract::Contract::{self, *};

macro_rules! lang_items {
    ($($(#[$doc:meta])* $item:ident $name:literal $contract:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum LangItem {
            $($(#[$doc])* $item,)*
        }

        impl LangItem {
            pub const ALL: &[LangItem] = &[$(Self::$item),*];

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$item),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$item => $name,)*
                }
            }

            pub(crate) fn contract(self) -> Contract {
                match self {
                    $(Self::$item => $contract,)*
                }
            }
        }
    };
}

lang_items! {
    // The types that the compiler lays out.
    Bool "bool" Primitive(0),
    Char "char" Primitive(0),
    Int "int" Primitive(0),
    Uint "uint" Primitive(0),
    I8 "i8" Primitive(0),
    I16 "i16" Primitive(0),
    I32 "i32" Primitive(0),
    U8 "u8" Primitive(0),
    U16 "u16" Primitive(0),
    U32 "u32" Primitive(0),
    Real "real" Primitive(0),
    F32 "f32" Primitive(0),
    Address "address" Primitive(0),
    Size "size" Primitive(0),
    Long "long" Primitive(0),
    Buffer "buffer" Primitive(1),
    Pointer "pointer" Primitive(1),
    Callback "callback" Primitive(1),

    // The types that the language's own syntax makes or takes apart.
    Str "str" Exactly("value struct { _bytes: buffer<u8>, _len: int }"),
    Bstr "bstr" Exactly("value struct { _bytes: buffer<u8>, _len: int }"),
    Complex "complex" Exactly("value struct { _re: real, _im: real }"),
    List "list" Exactly("struct<A> { _items: buffer<A>, _len: int, _capacity: int }"),
    /// Only a debugger is told of its fields.
    Map "map" Fields("struct<A, B>", &[
        "_keys: buffer<A>", "_values: buffer<B>", "_used: int", "_len: int", "_gaps: buffer<uint>",
    ]),
    Set "set" Fields("struct<A>", &[]),
    Builder "builder" Fields("struct", &[]),
    Range "range" Exactly("value struct<A> { start: A, end: A, _inclusive: bool }"),
    RangeFrom "range_from" Exactly("value struct<A> { start: A }"),
    RangeTo "range_to" Exactly("value struct<A> { end: A, _inclusive: bool }"),
    Steps "steps" Exactly("value struct<A> { _first: A, _last: A, _step: int, _is_empty: bool }"),
    Iter "iter" Exactly("value struct<A> { pull: fn() -> (A,) | nil }"),
    Result "result" Exactly("enum<A, B> { Ok(A), Err(B) }"),
    Variadic "variadic" Exactly("value struct<A> { _values: A }"),
    /// A format takes its text for that of an integer.
    BigInt "big_int" Fields("value struct", &[]),

    // Where the words of a shape's record lie, and how `format_pad` is told where to pad.
    ShapeCursor "shape_cursor" Constant,
    ShapeLimit "shape_limit" Constant,
    ShapeBytes "shape_bytes" Constant,
    ShapeReferenceCount "shape_reference_count" Constant,
    ShapeReferences "shape_references" Constant,
    AlignLeft "align_left" Constant,
    AlignRight "align_right" Constant,
    AlignCenter "align_center" Constant,
    PadWithZeros "pad_with_zeros" Constant,

    // Starting and ending.
    Start "start" NoAlloc("fn(i32, address, address, address) -> never"),
    Exit "exit" NoAlloc("fn(int) -> never"),
    FinishTasks "finish_tasks" Exactly("fn()"),
    /// How many calls from C to Dino are on the stack.
    CallbackDepth "callback_depth" Exactly("let: int"),
    OnFault "on_fault" NoAlloc("fn(i32, address)"),
    OnEngineStackOverflow "on_engine_stack_overflow" NoAlloc("fn() -> never"),
    ChooseTest "choose_test" NoAlloc("fn(str) -> bool"),
    NoSuchTest "no_such_test" NoAlloc("fn() -> never"),
    ReportMainError "report_main_error" Exactly("fn(str)"),

    // Panics. The last address is the location.
    PanicOverflow "panic_overflow" NoAlloc("fn(address) -> never"),
    PanicDivisionByZero "panic_division_by_zero" NoAlloc("fn(address) -> never"),
    PanicNil "panic_nil" NoAlloc("fn(address) -> never"),
    PanicNoType "panic_no_type" NoAlloc("fn(address) -> never"),
    PanicOutOfRange "panic_out_of_range" NoAlloc("fn(int, int, address) -> never"),
    PanicOutOfRangeUnsigned "panic_out_of_range_unsigned" NoAlloc("fn(uint, int, address) -> never"),
    PanicNegativeCount "panic_negative_count" NoAlloc("fn(int, address) -> never"),
    PanicWithError "panic_with_error" Exactly("fn(str) -> never"),

    // What `defer` has put off. The `int` is how many to run, the newest first.
    Defer "defer" Exactly("fn(fn())"),
    RunDeferred "run_deferred" Exactly("fn(int)"),
    /// `#[no_alloc]` code may call it though it allocates, since it never comes back.
    Unwind "unwind" Exactly("fn() -> never"),

    // The heap. The last address that an allocator takes is the end of the shadow stack.
    Allocate "allocate" NoAlloc("fn(address, address) -> address"),
    AllocateBuffer "allocate_buffer" NoAlloc("fn(address, int, address) -> address"),
    AllocateBytes "allocate_bytes" NoAlloc("fn(int, int, address) -> address"),
    WriteBarrier "write_barrier" NoAlloc("fn(address)"),
    WriteBarrierRange "write_barrier_range" NoAlloc("fn(address, int)"),
    AddGlobalRoot "add_global_root" NoAlloc("fn(address)"),
    ExtendLarge "extend_large" NoAlloc("fn(address, int, int) -> bool"),

    /// Marks the function whose first argument makes its items optional, if their uses allow that.
    Successors "successors" Mark,

    // Parallel work.
    /// Marks each global of which every thread has its own.
    PerThread "per_thread" Mark,
    /// Marks the functions that only a program built for parallel work may reach.
    NeedsParallel "needs_parallel" Mark,
    /// Marks the functions whose closures run in parallel.
    RunsInParallel "runs_in_parallel" Mark,
    /// Marks the method that sends a value of its first type parameter to another thread.
    Sends "sends" Mark,
    /// Marks the types that cannot be sent.
    Unsendable "unsendable" Mark,
    /// As `allocate`, with this thread's run for the shape after the shape.
    AllocateInRun "allocate_in_run" NoAlloc("fn(address, address, address) -> address"),
    IsShared "is_shared" NoAlloc("fn(address) -> bool"),
    IsSharing "is_sharing" NoAlloc("fn() -> bool"),
    PanicSharedWrite "panic_shared_write" NoAlloc("fn(address) -> never"),

    // The prompt.
    MustStop "must_stop" Exactly("let: bool"),
    StackIsFull "stack_is_full" Exactly("let: bool"),
    PromptOpen "prompt_open" NoAlloc("fn(address, address) -> address"),
    PromptFlush "prompt_flush" NoAlloc("fn()"),
    PromptNoteFullStack "prompt_note_full_stack" NoAlloc("fn()"),
    PromptInterrupt "prompt_interrupt" NoAlloc("fn() -> i32"),
    PromptForgetStop "prompt_forget_stop" NoAlloc("fn()"),
    PromptStop "prompt_stop" NoAlloc("fn() -> never"),
    PromptShow "prompt_show" Exactly("fn<A>(str, A, str)"),

    // Maps and sets. An `int` is the position of an entry, or a version.
    MapNew "map_new" Exactly("fn<A, B>() -> map<A, B>"),
    MapFind "map_find" Exactly("fn<A, B>(map<A, B>, A) -> int"),
    MapInsert "map_insert" Exactly("fn<A, B>(map<A, B>, A, B)"),
    /// `MapInsert`, with a guess at the entry.
    MapUpdate "map_update" Exactly("fn<A, B>(map<A, B>, A, B, int)"),
    MapKeyAt "map_key_at" Exactly("fn<A, B>(map<A, B>, int) -> A"),
    MapValueAt "map_value_at" Exactly("fn<A, B>(map<A, B>, int) -> B"),
    MapVersion "map_version" Exactly("fn<A, B>(map<A, B>) -> int"),
    MapNext "map_next" Exactly("fn<A, B>(map<A, B>, int, int) -> int"),
    NoSuchKey "no_such_key" Exactly("fn<A>(A) -> never"),
    NoSuchUnprintedKey "no_such_unprinted_key" Exactly("fn() -> never"),
    SetNew "set_new" Exactly("fn<A>() -> set<A>"),
    SetInsert "set_insert" Exactly("fn<A>(set<A>, A) -> bool"),
    SetItemAt "set_item_at" Exactly("fn<A>(set<A>, int) -> A"),
    SetVersion "set_version" Exactly("fn<A>(set<A>) -> int"),
    SetNext "set_next" Exactly("fn<A>(set<A>, int, int) -> int"),
    /// The `get` of a table whose `index` panics where that gives nil.
    IndexOrNil "index_or_nil" Exactly("fn<A, B>(Self, A) -> B | nil"),

    // Text.
    IntTextLen "int_text_len" Exactly("fn(int) -> int"),
    StoreInt "store_int" Exactly("fn(int, buffer<u8>, int, int)"),
    ShortFront "short_front" Exactly("fn(str) -> str"),
    AfterLongFront "after_long_front" Exactly("fn(str, str) -> str"),
    BuilderText "builder_text" Exactly("fn(builder, str)"),
    BuilderEnter "builder_enter" Exactly("fn(builder, address) -> bool"),
    BuilderLeave "builder_leave" Exactly("fn(builder)"),
    FormatPad "format_pad" Exactly("fn(str, int, int, char) -> str"),
    FormatPlus "format_plus" Exactly("fn(str) -> str"),
    FormatGroups "format_groups" Exactly("fn(str, bool, int) -> str"),
    FormatBits "format_bits" Exactly("fn(uint, bool, int, bool) -> str"),
    FormatWhole "format_whole" Exactly("fn(str, int) -> str"),
    FormatScientific "format_scientific" Exactly("fn(real, int) -> str"),
    FormatShortScientific "format_short_scientific" Exactly("fn(real, bool) -> str"),
    FormatReal "format_real" Exactly("fn(real, int) -> str"),
    ToStrByWriting "to_str_by_writing" Exactly("fn<A>(A) -> str"),
    WriteByToStr "write_by_to_str" Exactly("fn<A>(A, builder)"),
    DecodeWide "decode_wide" Exactly("fn(buffer<u8>, int) -> (char, int)"),
    StrEq "str_eq" Exactly("fn(str, str) -> bool"),
    BstrEq "bstr_eq" Exactly("fn(bstr, bstr) -> bool"),

    // Marks on the methods whose chains a release build runs as one loop.
    /// `enumerate` and `zip` of lists.
    Pairing "pairing" Mark,
    /// `map` of lists and ranges.
    Mapping "mapping" Mark,
    Summing "summing" Mark,
    Characters "characters" Mark,

    // Others.
    HashCombine "hash_combine" Exactly("fn(int, int) -> int"),
    Absorb "absorb" Exactly("fn(int, int) -> int"),
    AbsorbOwnHash "absorb_own_hash" Exactly("fn<A>(A, int) -> int"),
    Precedes "precedes" Exactly("fn<A>(A, A, bool) -> bool"),
    ListPrecedes "list_precedes" Exactly("fn<A>([A], [A], bool) -> bool"),
    IterFromNext "iter_from_next" Exactly("fn<A>(A) -> iter<_>"),
    TypeName "type_name" Exactly("fn<A>(A) -> str"),
    Declares "declares" Exactly("fn<A, B, C>() -> C"),
}

impl LangItem {
    pub fn of_number(number: Number) -> Self {
        match number {
            Number::Int => Self::Int,
            Number::Uint => Self::Uint,
            Number::I8 => Self::I8,
            Number::I16 => Self::I16,
            Number::I32 => Self::I32,
            Number::U8 => Self::U8,
            Number::U16 => Self::U16,
            Number::U32 => Self::U32,
            Number::Real => Self::Real,
            Number::F32 => Self::F32,
            Number::Complex => Self::Complex,
        }
    }

    pub fn as_number(self) -> Option<Number> {
        Number::ALL.into_iter().find(|&number| Self::of_number(number) == self)
    }

    /// Whether it is one of the types of `std::ffi` that are one scalar to C.
    pub fn is_ffi_scalar(self) -> bool {
        matches!(self, Self::Pointer | Self::Callback | Self::Size | Self::Long)
    }

    /// Whether it is in `std`, or marks several items. The compiler knows such a one when it meets it, and never looks
    /// for it.
    pub fn is_only_met(self) -> bool {
        self.is_ffi_scalar()
            || matches!(self, Self::Variadic | Self::BigInt | Self::IndexOrNil)
            || matches!(self.contract(), Mark)
    }

    /// Whether it is a global of which every thread has its own.
    pub fn is_per_thread(self) -> bool {
        matches!(self, Self::PerThread | Self::CallbackDepth)
    }

    /// Whether it is one of the functions of the runtime in which a collection can happen.
    pub fn is_allocator(self) -> bool {
        matches!(self, Self::Allocate | Self::AllocateInRun | Self::AllocateBuffer | Self::AllocateBytes)
    }

    /// Whether it only tells the collector about the address that it is given, and changes no value there.
    pub fn is_bookkeeper(self) -> bool {
        matches!(self, Self::WriteBarrierRange | Self::AddGlobalRoot | Self::ExtendLarge)
    }
}

/// A field of a lang item that generated code reads or writes. The item's contract says that it has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LangField {
    Bytes,
    Items,
    Len,
    Capacity,
    Keys,
    Values,
    Gaps,
    Used,
    Start,
    End,
    Inclusive,
    First,
    Last,
    Step,
    IsEmpty,
    Pull,
}

impl LangField {
    pub fn name(self) -> Name {
        Name::from(match self {
            Self::Bytes => "_bytes",
            Self::Items => "_items",
            Self::Len => "_len",
            Self::Capacity => "_capacity",
            Self::Keys => "_keys",
            Self::Values => "_values",
            Self::Gaps => "_gaps",
            Self::Used => "_used",
            Self::Start => "start",
            Self::End => "end",
            Self::Inclusive => "_inclusive",
            Self::First => "_first",
            Self::Last => "_last",
            Self::Step => "_step",
            Self::IsEmpty => "_is_empty",
            Self::Pull => "pull",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_found_by_its_name_and_each_number_by_its_item() {
        assert!(LangItem::ALL.iter().all(|&item| LangItem::from_name(item.name()) == Some(item)));
        assert_eq!(LangItem::from_name("integer"), None);
        for number in Number::ALL {
            let item = LangItem::of_number(number);
            assert_eq!((item.name(), item.as_number()), (number.name(), Some(number)));
        }
    }
}
