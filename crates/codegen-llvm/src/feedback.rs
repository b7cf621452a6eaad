//! Counts how often each function is entered and each branch is taken, and in a second build tells LLVM the counts.
//!
//! A function has a counter for its entry, and then one for each way out of each block that has several, in order.

use dino_mir::{Block, Body, Scalar, Symbol, Unit};
use inkwell::basic_block::BasicBlock;
use inkwell::module::{FlagBehavior, Linkage};
use inkwell::values::{
    ArrayValue, BasicMetadataValueEnum, FunctionValue, GlobalValue, InstructionValue, MetadataValue,
};
use rustc_hash::FxHashMap;

use crate::generator::Generator;
use crate::hooks::{self, Moment};
use crate::{Error, Result};

/// The two steps of building by a profile. Both must be given the same unit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Feedback {
    #[default]
    None,
    /// The program writes its counts to the file at this path when it exits, as 64-bit integers with the low byte first.
    Collect(Vec<u8>),
    Use(Vec<u64>),
}

/// In millionths of all the counts. LLVM takes those that make up 99% as hot, and the last millionth as cold.
const CUTOFFS: [u64; 6] = [500_000, 900_000, 950_000, 990_000, 999_000, 999_999];

pub struct Counters<'ctx> {
    /// The index of each function's first.
    firsts: FxHashMap<Symbol, usize>,
    source: Source<'ctx>,
}

enum Source<'ctx> {
    Program(GlobalValue<'ctx>),
    Known(Vec<u64>),
}

impl Feedback {
    /// From the file that a program made of `unit` has written. Absent if that is not whole.
    pub fn read(unit: &Unit, bytes: &[u8]) -> Option<Self> {
        let total: usize = unit.functions.iter().flat_map(|function| &function.body).map(count_in).sum();
        (bytes.len() == total * 8)
            .then(|| Self::Use(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()))
    }
}

impl<'ctx> Counters<'ctx> {
    pub fn new(generator: &Generator<'ctx>, unit: &Unit, feedback: Feedback) -> Result<Option<Self>> {
        let (mut firsts, mut total) = (FxHashMap::default(), 0);
        for (symbol, body) in unit.functions.iter().filter_map(|it| Some((it.symbol, it.body.as_ref()?))) {
            firsts.insert(symbol, total);
            total += count_in(body);
        }
        let source = match feedback {
            Feedback::None => return Ok(None),
            Feedback::Collect(path) => Source::Program(written_at_exit(generator, total, &path)?),
            Feedback::Use(counts) if counts.len() == total => {
                let summary = summary(generator, &counts, firsts.values().map(|&first| counts[first]));
                generator.module.add_metadata_flag("ProfileSummary", FlagBehavior::Error, summary);
                Source::Known(counts)
            }
            Feedback::Use(_) => return Err(Error("the counts are those of another unit".to_owned())),
        };
        Ok(Some(Self { firsts, source }))
    }

    /// For the start of a function's code. Gives the index of the counter after this one.
    pub fn enter(&self, unit: &Generator<'ctx>, symbol: Symbol, function: FunctionValue<'ctx>) -> Result<usize> {
        let first = self.firsts[&symbol];
        match &self.source {
            Source::Program(counters) => increment(unit, *counters, first)?,
            Source::Known(counts) => {
                let count = labelled(unit, "function_entry_count", counts[first]);
                function.as_global_value().set_metadata(count, unit.context.get_kind_id("prof"));
            }
        }
        Ok(first + 1)
    }

    /// What a branch is to lead to in place of `target`, so that the counter at `index` counts it.
    pub fn on_way_to(
        &self,
        unit: &Generator<'ctx>,
        target: BasicBlock<'ctx>,
        index: usize,
    ) -> Result<BasicBlock<'ctx>> {
        let (Source::Program(counters), Some(current)) = (&self.source, unit.builder.get_insert_block()) else {
            return Ok(target);
        };
        let way = unit.context.insert_basic_block_after(current, "");
        unit.builder.position_at_end(way);
        increment(unit, *counters, index)?;
        unit.builder.build_unconditional_branch(target)?;
        unit.builder.position_at_end(current);
        Ok(way)
    }

    /// `indices` are those of the branch's counters, in the order in which LLVM lists its targets.
    pub fn weigh(&self, unit: &Generator<'ctx>, branch: InstructionValue<'ctx>, indices: &[usize]) -> Result<()> {
        let Source::Known(counts) = &self.source else { return Ok(()) };
        let Some(most) = indices.iter().map(|&index| counts[index]).max().filter(|&most| most > 0) else {
            return Ok(());
        };
        let scale = most / u64::from(u32::MAX) + 1;
        unit.facts.weigh(branch, indices.iter().map(|&index| counts[index] / scale))
    }
}

/// How many counters a block has.
pub fn ways_out(block: &Block) -> usize {
    Some(block.terminator.successors().len()).filter(|&ways| ways > 1).unwrap_or(0)
}

fn count_in(body: &Body) -> usize {
    1 + body.blocks.iter().map(ways_out).sum::<usize>()
}

/// Threads may lose each other's counts, which only makes a profile less exact.
fn increment<'ctx>(unit: &Generator<'ctx>, counters: GlobalValue<'ctx>, index: usize) -> Result<()> {
    let ty = unit.context.i64_type();
    let counter = unit.offset(counters.as_pointer_value(), ty.const_int(index as u64, false), 8, true)?;
    let count = unit.builder.build_load(ty, counter, "")?.into_int_value();
    unit.builder.build_store(counter, unit.builder.build_int_add(count, ty.const_int(1, false), "")?)?;
    Ok(())
}

/// Defines the counters, and the function that writes them to `path` when the program exits.
fn written_at_exit<'ctx>(unit: &Generator<'ctx>, total: usize, path: &[u8]) -> Result<GlobalValue<'ctx>> {
    let Generator { context, builder, module, .. } = unit;
    let define = |name, contents: ArrayValue<'ctx>| {
        let global = module.add_global(contents.get_type(), None, name);
        global.set_linkage(Linkage::Internal);
        global.set_initializer(&contents);
        global
    };
    let counters = define("dino.counters", context.i64_type().array_type(total as u32).const_zero());
    let [path, mode] = [path, b"wb"].map(|text| define("", context.const_string(text, true)).as_pointer_value().into());
    let size = Scalar::integer(unit.layout.pointer_bytes);
    let call = |name, params: &[Scalar], result, args: &[BasicMetadataValueEnum<'ctx>]| {
        let ty = unit.function_type(params, &[result]);
        let function = module.get_function(name).unwrap_or_else(|| module.add_function(name, ty, None));
        let returned = builder.build_indirect_call(ty, function.as_global_value().as_pointer_value(), args, "")?;
        returned.try_as_basic_value().basic().ok_or_else(|| Error(format!("`{name}` gave no result")))
    };
    let function = hooks::begin(unit, Moment::Exit, "dino.write_counters");
    let [opened, done] = [(); 2].map(|()| context.append_basic_block(function, ""));
    let file = call("fopen", &[Scalar::Ptr; 2], Scalar::Ptr, &[path, mode])?.into_pointer_value();
    builder.build_conditional_branch(builder.build_is_null(file, "")?, done, opened)?;
    builder.position_at_end(opened);
    let [bytes, count] = [8, total as u64].map(|number| unit.bits_type(size).const_int(number, false).into());
    let args = [counters.as_pointer_value().into(), bytes, count, file.into()];
    call("fwrite", &[Scalar::Ptr, size, size, Scalar::Ptr], size, &args)?;
    call("fclose", &[Scalar::Ptr], Scalar::I32, &[file.into()])?;
    builder.build_unconditional_branch(done)?;
    builder.position_at_end(done);
    builder.build_return(None)?;
    Ok(counters)
}

/// What LLVM tells hot code from cold by. It wants the fields in this order.
fn summary<'ctx>(
    unit: &Generator<'ctx>,
    counts: &[u64],
    entries: impl ExactSizeIterator<Item = u64>,
) -> MetadataValue<'ctx> {
    let context = unit.context;
    let mut sorted = counts.to_vec();
    sorted.sort_unstable_by(|a, b| b.cmp(a));
    let sums: Vec<u128> =
        sorted.iter().scan(0, |sum, &count| Some(*sum + u128::from(count)).inspect(|&it| *sum = it)).collect();
    let (total, most) = (sums.last().copied().unwrap_or(0), sorted.first().copied().unwrap_or(0));
    let cutoffs = CUTOFFS.map(|cutoff| {
        let last = sums.partition_point(|&sum| sum * 1_000_000 < total * u128::from(cutoff));
        let [cutoff, needed] =
            [cutoff, last as u64 + 1].map(|number| context.i32_type().const_int(number, false).into());
        let least = context.i64_type().const_int(sorted.get(last).copied().unwrap_or(0), false);
        context.metadata_node(&[cutoff, least.into(), needed]).into()
    });
    let named =
        |name, value: MetadataValue<'ctx>| context.metadata_node(&[context.metadata_string(name).into(), value.into()]);
    let functions = entries.len() as u64;
    let fields = [
        named("ProfileFormat", context.metadata_string("InstrProf")),
        labelled(unit, "TotalCount", u64::try_from(total).unwrap_or(u64::MAX)),
        labelled(unit, "MaxCount", most),
        labelled(unit, "MaxInternalCount", most),
        labelled(unit, "MaxFunctionCount", entries.max().unwrap_or(0)),
        labelled(unit, "NumCounts", counts.len() as u64),
        labelled(unit, "NumFunctions", functions),
        named("DetailedSummary", context.metadata_node(&cutoffs)),
    ];
    context.metadata_node(&fields.map(Into::into))
}

fn labelled<'ctx>(unit: &Generator<'ctx>, label: &str, number: u64) -> MetadataValue<'ctx> {
    let context = unit.context;
    context.metadata_node(&[context.metadata_string(label).into(), context.i64_type().const_int(number, false).into()])
}
