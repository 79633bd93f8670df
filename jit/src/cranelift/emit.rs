//! The shape of a loop's function: its walk across the tile, and where it finds and leaves values.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, I32X4, I64};
use cranelift_codegen::ir::{self as clif, BlockArg, Endianness, Function, InstBuilder, MemFlagsData, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use matbake_ir::{Op, Type, Value};
use rustc_hash::FxHashMap;

use super::memory::Index;
use super::rounds::OpenLoop;
use crate::code::Call;
use crate::host;
use crate::plan::{Home, Loop, LoopPlan, Piece};

pub(super) const VECTOR_LANES: usize = 4;

pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub plan: &'a LoopPlan,
    /// How many vectors are computed side by side. Each is a part.
    pub parts: usize,
    computed: FxHashMap<(Value, usize), clif::Value>,
    /// Constants and row values, which the parts of one op share.
    pub splats: Vec<(Value, clif::Value)>,
    /// Table indices that are ready to use, by value, part and table length.
    pub indices: FxHashMap<(Value, usize, usize), Index>,
    /// The address of the current record of each table that has been read.
    pub records: FxHashMap<u32, clif::Value>,
    pub open_loops: Vec<OpenLoop>,
    /// The innermost active mask.
    pub active: Option<Value>,
    pub call: clif::Value,
    strips: clif::Value,
    columns: clif::Value,
    row: clif::Value,
    pub sources: clif::Value,
    /// The first texel of the first part.
    pub texel: [clif::Value; 2],
    /// Where the first part of the latest tap read. The other parts follow it.
    pub tapped: clif::Value,
}

pub(super) fn function(isa: &dyn TargetIsa, plan: &LoopPlan, body: &Loop) -> Function {
    let mut function = Function::with_name_signature(UserFuncName::default(), host::signature(isa));
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let [entry, across, onwards, exit] = [(); 4].map(|()| builder.create_block());

    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let call = builder.block_params(entry)[0];
    let mut field = |offset: usize| builder.ins().load(I64, MemFlagsData::trusted(), call, offset as i32);
    let [strips, columns] = [offset_of!(Call, strips), offset_of!(Call, columns)].map(&mut field);
    let [row, sources] = [offset_of!(Call, row), offset_of!(Call, sources)].map(&mut field);
    let [left, right, y] = [offset_of!(Call, left), offset_of!(Call, right), offset_of!(Call, y)].map(field);
    builder.ins().jump(across, &[strips, columns, left].map(BlockArg::from));

    let [strips, columns, x] = [(); 3].map(|()| builder.append_block_param(across, I64));
    builder.switch_to_block(across);
    let parts = plan.parts(body, VECTOR_LANES);
    let (computed, splats, indices, records, open_loops) = Default::default();
    let mut emitter = Emitter {
        builder,
        plan,
        parts,
        computed,
        splats,
        indices,
        records,
        open_loops,
        active: None,
        call,
        strips,
        columns,
        row,
        sources,
        texel: [x, y],
        tapped: sources,
    };
    emitter.enter(&body.masks, onwards);
    for piece in plan.pieces(body) {
        emitter.splats.clear();
        match piece {
            Piece::Value(value) => emitter.value(value),
            Piece::Open(span, depth) => emitter.open(span, depth),
            Piece::Close(span, _) => emitter.close(span),
            Piece::Start { carry, strip, is_active_mask } => emitter.start(carry, strip, is_active_mask),
            Piece::Advance(span) => emitter.advance(span),
        }
    }
    emitter.builder.ins().jump(onwards, &[]);
    emitter.builder.switch_to_block(onwards);

    let (mut builder, step) = (emitter.builder, (parts * VECTOR_LANES) as i64);
    let next = [(strips, 4 * step), (columns, 4 * step), (x, step)].map(|(at, by)| builder.ins().iadd_imm_u(at, by));
    let more = builder.ins().icmp(IntCC::UnsignedLessThan, next[2], right);
    builder.ins().brif(more, across, &next.map(BlockArg::from), exit, &[]);

    builder.switch_to_block(exit);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    function
}

pub(super) fn vector_type(ty: Type) -> clif::Type {
    if ty == Type::F32 { F32X4 } else { I32X4 }
}

impl Emitter<'_> {
    fn value(&mut self, value: Value) {
        let step = self.plan.kernel().step(value);
        let mut first = None;
        for part in 0..self.parts {
            let result = match (step.op(), first) {
                (_, Some(first)) if step.uniform => first,
                (Op::Alu(alu), _) => self.alu(alu, step, part),
                (Op::Lookup(table), _) => self.lookup(table, step.args()[0], part),
                (Op::Load(plane), _) => self.load(plane, step, part),
                (Op::Tap(plane), _) => self.tap(plane, step, part),
                (op, _) => unreachable!("`{}` has a home, or belongs to a loop", op.name()),
            };
            first.get_or_insert(result);
            self.define(value, part, result);
        }
    }

    pub fn define(&mut self, value: Value, part: usize, result: clif::Value) {
        self.computed.insert((value, part), result);
        if let Home::Strip(slot) = self.plan.homes[value.index()] {
            self.store(slot, part, result);
        }
    }

    pub fn store(&mut self, strip: usize, part: usize, vector: clif::Value) {
        let offset = self.strip_offset(strip, part);
        self.builder.ins().store(MemFlagsData::trusted(), vector, self.strips, offset);
    }

    fn strip_offset(&self, slot: usize, part: usize) -> i32 {
        (4 * (slot * self.plan.stride() + part * VECTOR_LANES)) as i32
    }

    /// What has a home is loaded afresh for each op, which costs less than the register would.
    pub fn operand(&mut self, value: Value, part: usize) -> clif::Value {
        let splat = || self.splats.iter().find(|splat| splat.0 == value).map(|splat| &splat.1);
        if let Some(&known) = self.computed.get(&(value, part)).or_else(splat) {
            return known;
        }
        let ty = vector_type(self.plan.kernel().step(value).ty);
        let (base, slot) = match self.plan.homes[value.index()] {
            Home::Strip(slot) => (self.strips, slot),
            Home::Column(slot) => (self.columns, slot),
            home @ (Home::Row(_) | Home::Counter(_) | Home::Record(_)) => {
                let scalar = self.scalar(ty.lane_type(), home);
                let splat = self.builder.ins().splat(ty, scalar);
                return self.splats.push_mut((value, splat)).1;
            }
            Home::Constant(bits) => {
                let splat = self.constant(ty, [bits; VECTOR_LANES]);
                return self.splats.push_mut((value, splat)).1;
            }
            Home::Nowhere => unreachable!("{value} is read outside its loop, so it has a home"),
        };
        let offset = self.strip_offset(slot, part);
        self.builder.ins().load(ty, MemFlagsData::trusted(), base, offset)
    }

    /// A word that serves all lanes.
    fn scalar(&mut self, ty: clif::Type, home: Home) -> clif::Value {
        match home {
            Home::Row(slot) => self.builder.ins().load(ty, MemFlagsData::trusted(), self.row, 4 * slot as i32),
            Home::Counter(depth) => self.round(depth),
            Home::Record(slot) => self.field(ty, slot),
            _ => unreachable!("{home:?} holds no single word"),
        }
    }

    pub fn constant(&mut self, ty: clif::Type, lanes: [u32; VECTOR_LANES]) -> clif::Value {
        let handle = self.builder.func.dfg.constants.insert(lanes.map(u32::to_le_bytes).as_flattened().into());
        self.builder.ins().vconst(ty, handle)
    }

    pub fn int(&mut self, bits: u32) -> clif::Value {
        self.constant(I32X4, [bits; VECTOR_LANES])
    }

    /// The same bits as another vector type.
    pub fn cast(&mut self, ty: clif::Type, vector: clif::Value) -> clif::Value {
        if self.builder.func.dfg.value_type(vector) == ty {
            return vector;
        }
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }
}
