//! The platforms that code can be generated for.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    triple: &'static str,
    pub arch: Arch,
    pub system: System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86_64,
    Aarch64,
    Riscv64,
    Wasm32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    Linux,
    MacOs,
    Wasi,
}

impl Target {
    pub const ALL: [Self; 6] = [
        Self { triple: "x86_64-unknown-linux-gnu", arch: Arch::X86_64, system: System::Linux },
        Self { triple: "aarch64-unknown-linux-gnu", arch: Arch::Aarch64, system: System::Linux },
        Self { triple: "riscv64-unknown-linux-gnu", arch: Arch::Riscv64, system: System::Linux },
        Self { triple: "wasm32-wasi", arch: Arch::Wasm32, system: System::Wasi },
        Self { triple: "x86_64-apple-darwin", arch: Arch::X86_64, system: System::MacOs },
        Self { triple: "aarch64-apple-darwin", arch: Arch::Aarch64, system: System::MacOs },
    ];

    pub fn from_triple(triple: &str) -> Option<Self> {
        let triple = if triple == "wasm32-wasip1" { "wasm32-wasi" } else { triple };
        Self::ALL.into_iter().find(|target| target.triple == triple)
    }

    /// The platform that the compiler runs on, if it is one of [`Self::ALL`].
    pub fn host() -> Option<Self> {
        use std::env::consts::{ARCH, OS};
        Self::ALL.into_iter().find(|target| target.arch.name() == ARCH && target.system.name() == OS)
    }

    pub fn is_host(self) -> bool {
        Some(self) == Self::host()
    }

    pub fn triple(self) -> &'static str {
        self.triple
    }

    /// What MIR needs to know of the target.
    pub fn for_mir(self) -> dino_mir::Target {
        dino_mir::Target {
            pointer_bytes: if self.arch == Arch::Wasm32 { 4 } else { 8 },
            traits: vec![self.arch.name().to_owned(), self.system.name().to_owned()],
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.triple)
    }
}

impl Arch {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
            Self::Riscv64 => "riscv64",
            Self::Wasm32 => "wasm",
        }
    }
}

impl System {
    fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::MacOs => "macos",
            Self::Wasi => "wasi",
        }
    }
}
