//! MIR as text, for people.

use std::fmt::{self, Display, Formatter};

use crate::ir::*;

impl Display for Unit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "unit {}", self.name)?;
        self.functions.iter().try_for_each(|function| write!(out, "\n{function}"))?;
        writeln!(out)?;
        for Static { symbol, linkage, mutable, contents, .. } in &self.statics {
            let kind = if *mutable { "static" } else { "const" };
            writeln!(out, "{} {kind} @{symbol} = {}", word(linkage), list(contents))?;
        }
        Ok(())
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Signature { convention, params, results } = &self.signature;
        let params = params.iter().enumerate().map(|(index, scalar)| format!("%{index}: {}", word(scalar)));
        let results = if self.never_returns { "never".into() } else { format!("({})", list(results.iter().map(word))) };
        let convention = if *convention == Convention::Dino { "" } else { " C" };
        write!(out, "{}{convention} fn @{}({}) -> {results}", word(&self.linkage), self.symbol, list(params))?;
        let Some(body) = &self.body else { return writeln!(out) };
        writeln!(out, " {{")?;
        for Variable { label, parts, .. } in &body.variables {
            writeln!(out, "    // {}: {} in {}", label.name, label.ty, list(parts.as_deref().unwrap_or_default()))?;
        }
        for (index, block) in body.blocks.iter().enumerate() {
            writeln!(out, "b{index}:")?;
            for Statement { inst, .. } in &block.statements {
                let results = inst.results();
                let results =
                    list(results.iter().map(|&local| format!("{local}: {}", word(&body.scalar(local.into())))));
                writeln!(out, "    {results}{}{inst}", if results.is_empty() { "" } else { " = " })?;
            }
            writeln!(out, "    {}", block.terminator)?;
        }
        writeln!(out, "}}")
    }
}

/// Without its results.
impl Display for Inst {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assign(_, rvalue) => rvalue.fmt(out),
            Self::Overflowing { op, signed, left, right, .. } => {
                write!(out, "overflowing {} {} {left}, {right}", if *signed { "signed" } else { "unsigned" }, word(op))
            }
            Self::Store(memory, value) => write!(out, "store {memory}, {value}"),
            Self::Copy { to, from, bytes } => write!(out, "copy {to}, {from}, {bytes}"),
            Self::Call { callee: Callee::Direct(callee), args, .. } => write!(out, "call @{callee}({})", list(args)),
            Self::Call { callee: Callee::Indirect(callee), args, .. } => write!(out, "call {callee}({})", list(args)),
            Self::Guard { failed, handler, args } => write!(out, "if {failed} fail @{handler}({})", list(args)),
            Self::Prefetch(address) => write!(out, "prefetch {address}"),
            Self::Heap(HeapOp::New { shape, fields, .. }) => {
                write!(out, "new @{shape} {{{}}}", list(fields.iter().map(|it| format!("{}: {}", it.offset, it.value))))
            }
            Self::Heap(HeapOp::Barrier { base, offset, value, .. }) => {
                write!(out, "barrier [{base} + {offset}], {value}")
            }
        }
    }
}

impl Display for Rvalue {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Use(operand) => operand.fmt(out),
            Self::Unary(op, operand) => write!(out, "{} {operand}", word(op)),
            Self::Binary(op, left, right) => write!(out, "{} {left}, {right}", word(op)),
            Self::Compare(op, left, right) => write!(out, "{} {left}, {right}", word(op)),
            Self::Convert(conversion, operand) => write!(out, "convert {} {operand}", word(conversion)),
            Self::Select { condition, then, otherwise } => write!(out, "select {condition}, {then}, {otherwise}"),
            Self::IsShared(address) => write!(out, "is_shared {address}"),
            Self::Load(memory) => write!(out, "load {memory}"),
            Self::Offset { base, index, stride, .. } => write!(out, "offset {base} + {index} * {stride}"),
        }
    }
}

impl Display for Terminator {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jump(target) => write!(out, "jump {target}"),
            Self::Branch { condition, then, otherwise, .. } => write!(out, "branch {condition}, {then}, {otherwise}"),
            Self::Switch { value, cases, otherwise } => {
                let cases = list(cases.iter().map(|(bits, target)| format!("{bits}: {target}")));
                write!(out, "switch {value} [{cases}], {otherwise}")
            }
            Self::Return(values) => write!(out, "return ({})", list(values)),
            Self::Unreachable => write!(out, "unreachable"),
        }
    }
}

impl Display for Memory {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "[{} + {}]", self.base, self.offset)?;
        if let Alias::Class(class) = self.alias { write!(out, " <{class}>") } else { Ok(()) }
    }
}

impl Display for Datum {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            Self::Zeros(count) => write!(out, "zeros({count})"),
            Self::Scalar(constant) => constant.fmt(out),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(local) => local.fmt(out),
            Self::Constant(constant) => constant.fmt(out),
        }
    }
}

impl Display for Constant {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Address(symbol) => write!(out, "@{symbol}"),
            Self::Bits(Scalar::Bool, bits) => write!(out, "{}", bits != 0),
            Self::Bits(Scalar::I64, bits) => write!(out, "{}", bits as i64),
            Self::Bits(Scalar::F64, bits) => write!(out, "{:?}", f64::from_bits(bits)),
            Self::Bits(Scalar::F32, bits) => write!(out, "{:?}f32", f32::from_bits(bits as u32)),
            Self::Bits(scalar, bits) => write!(out, "{bits}{}", word(&scalar)),
        }
    }
}

impl Display for LocalId {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "%{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "b{}", self.0)
    }
}

fn word(variant: &impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
