//! Reads of a *texture*: the picture of a buffer or an image, held in planes.
//!
//! A bilinear read at any coordinate is four gathers. But most reads are of a blur or a normal map, at the texel's own
//! centre plus an offset that is the same for every texel. Those become taps, which are plain vector loads, and an offset of
//! whole texels needs only one.

use matbake_glsl::math::fract;
use matbake_ir::build::{Float, Int, PassBuilder, Scalar};
use matbake_ir::{Alu, Op, PlaneId, Size, Value};

/// How many instructions are looked through to find an offset.
const MOST_LOOKED_AT: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// The bits of a float that every texel has.
    Constant(u32),
    Plane(PlaneId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Texture {
    pub size: Size,
    pub lanes: [Lane; 4],
    /// The mean of red, green and blue, if a lane holds it. A normal map or a warp reads only that.
    pub mean: Option<Lane>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    Nearest,
    Bilinear,
}

/// Along one axis, the two texels that a read blends and the share of the second. They are columns or rows, or for a tap
/// distances from the texel.
#[derive(Clone, Copy)]
struct Span<'b> {
    ends: [Int<'b>; 2],
    weight: Float<'b>,
}

impl<'b> Span<'b> {
    /// `at` counts texels from the centre of the first, and wraps. Unless the side is a power of two, it is from −1 to the side.
    fn new(at: Float<'b>, side: u32, filter: Filter) -> Self {
        let at = if filter == Filter::Nearest { (at + 0.5).floor() } else { at };
        let (first, weight) = (at.floor().to_int(), at - at.floor());
        let wrapped = |index: Int<'b>| match side.is_power_of_two() {
            true => index & (side - 1),
            false => index.equals(side).select_int(0, index.min(side - 1)),
        };
        Self { ends: [wrapped(first), wrapped(first + 1)], weight }
    }

    fn is_whole(self) -> bool {
        self.weight.constant() == Some(0.0)
    }

    fn blend(self, read: impl Fn(Int<'b>) -> Float<'b>) -> Float<'b> {
        if self.is_whole() { read(self.ends[0]) } else { read(self.ends[0]).mix(read(self.ends[1]), self.weight) }
    }
}

/// A coordinate, and how far it is from the texel's centre on each axis on which that is the same for all texels.
#[derive(Clone, Copy)]
pub(super) struct Point<'b> {
    uv: [Float<'b>; 2],
    offsets: [Option<Float<'b>>; 2],
}

impl<'b> Point<'b> {
    pub fn new(uv: [Float<'b>; 2]) -> Self {
        let pass = uv[0].builder();
        let offset = |axis: usize| offset(pass, uv[axis].value(), pass.uv()[axis].value(), &mut { MOST_LOOKED_AT });
        Self { uv, offsets: [offset(0), offset(1)] }
    }

    /// Along an axis, the span of a tap in a plane of the pass's size.
    fn shift(self, axis: usize, filter: Filter) -> Option<Span<'b>> {
        let side = sides(self.uv[axis].builder().size())[axis];
        let offset = self.offsets[axis].filter(|offset| side.is_power_of_two() || offset.constant() == Some(0.0))?;
        Some(Span::new(offset * side as f32, side, filter))
    }

    /// Whether it is the centre of a texel of the pass, which a tap can reach.
    pub fn is_centre(self) -> bool {
        (0..2).all(|axis| self.shift(axis, Filter::Bilinear).is_some_and(Span::is_whole))
    }

    pub fn is_own_centre(self) -> bool {
        self.offsets.iter().all(|offset| offset.and_then(Float::constant) == Some(0.0))
    }
}

impl Texture {
    pub fn sample<'b>(&self, point: Point<'b>, filter: Filter) -> [Float<'b>; 4] {
        let pass = point.uv[0].builder();
        let has_same_side = |axis: usize| sides(self.size)[axis] == sides(pass.size())[axis];
        let shifts = [0, 1].map(|axis| point.shift(axis, filter).filter(|_| has_same_side(axis)));
        if let [Some(across), Some(down)] = shifts {
            return self.map(pass, |plane| down.blend(|y| across.blend(|x| pass.tap(plane, [x, y]))));
        }
        let [across, down] = [0, 1].map(|axis| {
            let (side, own) = (sides(self.size)[axis], [pass.x(), pass.y()][axis]);
            match shifts[axis].filter(|_| side.is_power_of_two()) {
                Some(shift) => Span { ends: shift.ends.map(|by| (own + by) & (side - 1)), ..shift },
                None => Span::new(fract(point.uv[axis]) * side as f32 - 0.5, side, filter),
            }
        });
        self.map(pass, |plane| down.blend(|y| across.blend(|x| pass.load(plane, [x, y]))))
    }

    /// One texel. Outside the texture it is 0.
    pub fn texel<'b>(&self, [x, y]: [Int<'b>; 2]) -> [Float<'b>; 4] {
        let (pass, is_inside) = (x.builder(), x.lt(self.size.width) & y.lt(self.size.height));
        self.map(pass, |plane| pass.load(plane, [x, y])).map(|lane| is_inside.select(lane, 0.0))
    }

    fn map<'b>(&self, pass: &'b PassBuilder, read: impl Fn(PlaneId) -> Float<'b>) -> [Float<'b>; 4] {
        self.lanes.map(|lane| match lane {
            Lane::Constant(bits) => pass.float(f32::from_bits(bits)),
            Lane::Plane(plane) => read(plane),
        })
    }
}

fn sides(size: Size) -> [u32; 2] {
    [size.width, size.height]
}

/// What was added to `centre` to give `value`, up to whole repeats, if that is the same for all texels.
fn offset<'b>(pass: &'b PassBuilder, value: Value, centre: Value, budget: &mut usize) -> Option<Float<'b>> {
    if value == centre {
        return Some(pass.float(0.0));
    }
    *budget = budget.checked_sub(1)?;
    let uniform = |value: Value, budget: &mut usize| match pass.scalar(value) {
        Scalar::Float(float) if is_uniform(pass, value, budget) => Some(float),
        _ => None,
    };
    let inst = pass.definition(value);
    let (Op::Alu(alu @ (Alu::Add | Alu::Sub)), &[a, b]) = (inst.op(), inst.args()) else { return None };
    if alu == Alu::Sub {
        let subtracted = pass.definition(b);
        let is_fract = subtracted.op() == Op::Alu(Alu::Floor) && subtracted.args() == [a];
        let subtracted = if is_fract { pass.float(0.0) } else { uniform(b, budget)? };
        return Some(offset(pass, a, centre, budget)? - subtracted);
    }
    let (moved, added) = uniform(b, budget).map(|added| (a, added)).or_else(|| Some((b, uniform(a, budget)?)))?;
    Some(offset(pass, moved, centre, budget)? + added)
}

/// Whether a value depends only on constants, tables and the counters of loops.
fn is_uniform(pass: &PassBuilder, value: Value, budget: &mut usize) -> bool {
    let inst = pass.definition(value);
    match inst.op() {
        Op::Const(..) | Op::Loop(_) => true,
        Op::Alu(_) | Op::Lookup(_) if *budget > 0 => {
            *budget -= 1;
            inst.args().iter().all(|&arg| is_uniform(pass, arg, budget))
        }
        _ => false,
    }
}

pub(super) fn mean<'b>([r, g, b, _]: [Float<'b>; 4]) -> Float<'b> {
    (r + g + b) / 3.0
}

/// The half float next to `x` on the side of 0.
pub(super) fn truncated_to_half(x: Float<'_>) -> Float<'_> {
    const GREATEST: f32 = 65504.0;
    /// How many of the steps between the smallest half floats make 1.
    const STEPS: f32 = 16_777_216.0;
    let magnitude = x.abs().min(GREATEST);
    // A small value is cut more coarsely by the steps than by its significand, and any other by its significand.
    let stepped = (magnitude * STEPS).floor() * (1.0 / STEPS);
    let cut = (stepped.to_bits() & 0x7fff_e000).as_float_bits();
    x.lt(0.0).select(-cut, cut)
}
