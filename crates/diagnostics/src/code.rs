//! The kinds of diagnostic, by the names that users and tools see.

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    AmbiguousName "ambiguous-name",
    AmbiguousOverload "ambiguous-overload",
    BadPackage "bad-package",
    CapturedVariable "captured-variable",
    CyclicDefinition "cyclic-definition",
    DuplicateDefinition "duplicate-definition",
    HiddenVariable "hidden-variable",
    IndexOutOfRange "index-out-of-range",
    InfiniteType "infinite-type",
    InstantiationLimit "instantiation-limit",
    InvalidAssignment "invalid-assignment",
    InvalidEncoding "invalid-encoding",
    Io "io",
    Limit "limit",
    Link "link",
    LiteralOutOfRange "literal-out-of-range",
    Manifest "manifest",
    MaybeNil "maybe-nil",
    NoField "no-field",
    NoMain "no-main",
    NoMethod "no-method",
    NoOverload "no-overload",
    NonExhaustive "non-exhaustive",
    NotCallable "not-callable",
    NotIndexable "not-indexable",
    NotSendable "not-sendable",
    PackageCycle "package-cycle",
    Private "private",
    QuestionDot "question-dot",
    SharedWrite "shared-write",
    Suspicious "suspicious",
    Syntax "syntax",
    TypeMismatch "type-mismatch",
    Uninitialized "uninitialized",
    UnreachableCode "unreachable-code",
    UnresolvedName "unresolved-name",
    Unsupported "unsupported",
    UnusedFunction "unused-function",
    UnusedImport "unused-import",
    UnusedResult "unused-result",
    UnusedType "unused-type",
    UnusedVariable "unused-variable",
    WrongArgumentCount "wrong-argument-count",
}

impl Code {
    /// Whether it is a warning that a build shows too.
    pub fn finds_bugs(self) -> bool {
        matches!(self, Self::HiddenVariable | Self::QuestionDot | Self::Suspicious | Self::UnusedResult)
    }

    /// Whether it is a warning about code that has no effect.
    pub fn is_lint(self) -> bool {
        use Code::*;
        matches!(self, UnreachableCode | UnusedFunction | UnusedImport | UnusedType | UnusedVariable)
    }
}
