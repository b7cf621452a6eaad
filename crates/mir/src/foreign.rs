//! C's view of a function. MIR passes the scalars of each value, and the back end arranges them as the target's ABI
//! says.

use serde::{Deserialize, Serialize};

use crate::ir::{Scalar, Symbol};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CFunction {
    pub name: Symbol,
    pub signature: CSignature,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CSignature {
    pub params: Vec<CType>,
    pub result: Option<CType>,
    /// How many of `params` come before the `...`, if there is one. The others are scalars, and have been promoted.
    pub fixed: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CType {
    Scalar {
        scalar: Scalar,
        signed: bool,
    },
    /// With its arrays and inner structs flattened. Each field is an offset and a scalar, and there is at least one.
    Struct {
        bytes: u32,
        fields: Vec<(u32, Scalar)>,
    },
}

impl CType {
    pub fn has_float(&self) -> bool {
        match self {
            Self::Scalar { scalar, .. } => scalar.is_float(),
            Self::Struct { fields, .. } => fields.iter().any(|field| field.1.is_float()),
        }
    }

    /// How many scalars MIR passes for it.
    pub fn scalar_count(&self) -> usize {
        match self {
            Self::Scalar { .. } => 1,
            Self::Struct { fields, .. } => fields.len(),
        }
    }
}
