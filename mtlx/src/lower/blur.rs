//! The `blur` node. Its `size` is the whole width of the kernel, in UV, and a Gaussian spans that with six deviations.
//!
//! The input is computed past the edges of the square, as far as the kernel reaches, so the result is right whether or not
//! the input tiles. A wide kernel runs on a grid of *cells*, each the mean of a block of texels. A size that varies blends
//! between a few blurs of fixed sizes.

use std::f32::consts::FRAC_1_SQRT_2;

use matbake_ir::Size;
use matbake_ir::build::{Float, PassBuilder};

use super::Failure;
use super::call::Call;
use super::frame::Frame;
use super::number::Number;
use super::pass::{Mode, Shared, Stored};

/// The most cells that a kernel spans, if its size is constant and if it varies.
const CELLS_OF_CONSTANT: f32 = 64.0;
const CELLS_OF_VARYING: f32 = 16.0;

/// Sizes are limited to these.
const WIDEST_CONSTANT: f32 = 16.0;
const WIDEST_VARYING: f32 = 1.0;

pub fn blur<'b>(call: Call<'_, 'b>) -> Vec<Number<'b>> {
    let size = call.number("size").stored();
    let texel = 1.0 / call.lowering.frame.density.into_iter().fold(0.0, f32::max);
    let (least, greatest) = size.bounds();
    let is_gaussian = call.word("filtertype") == "gaussian";
    // A blur stays within the bounds of its input, and repeats as that does.
    if greatest <= texel || !matches!(call.mode(), Mode::Bake(_)) {
        return call.lanes("in");
    }
    let blurred = match size.constant().map(|size| size.min(WIDEST_CONSTANT)) {
        Some(width) => Blur { call, is_gaussian, most_cells: CELLS_OF_CONSTANT }.at(width, width),
        None => {
            let blur = Blur { call, is_gaussian, most_cells: CELLS_OF_VARYING };
            blur.varying(size, (least.max(texel), greatest.min(WIDEST_VARYING)), texel)
        }
    };
    blurred.map(|lanes| lanes.into_iter().map(Number::from).collect()).unwrap_or_else(|failure| {
        call.lowering.fail(failure);
        Vec::new()
    })
}

struct Blur<'c, 'b> {
    call: Call<'c, 'b>,
    is_gaussian: bool,
    most_cells: f32,
}

/// A value in planes of this size.
struct Grid {
    lanes: Vec<Stored>,
    sides: [u32; 2],
}

impl<'b> Blur<'_, 'b> {
    fn varying(&self, size: Float<'b>, (least, widest): (f32, f32), texel: f32) -> Result<Vec<Float<'b>>, Failure> {
        let narrower = |&width: &f32| (width > least).then(|| (width * FRAC_1_SQRT_2).max(least));
        let mut widths = Vec::from_iter(std::iter::successors(Some(widest), narrower));
        widths.reverse();
        let at = |width: f32| match self.most_cells * texel {
            _ if width <= texel => Ok(self.call.lanes("in").into_iter().map(Number::stored).collect()),
            // The narrow ones are not put on a grid, so they share an input with narrow margins.
            fine => self.at(width, if width <= fine { fine } else { widest }),
        };
        let mut below = at(widths[0])?;
        let mut result = below.clone();
        for pair in widths.windows(2) {
            let (is_below, share) = (size.le(pair[0]), ((size - pair[0]) / (pair[1] - pair[0])).clamp(0.0, 1.0));
            let above = at(pair[1])?;
            for ((result, below), &above) in result.iter_mut().zip(below).zip(&above) {
                *result = is_below.select(*result, below.mix(above, share));
            }
            below = above;
        }
        Ok(result)
    }

    /// The texels along a cell's side, for a kernel of so many texels.
    fn cell(&self, texels: f32) -> u32 {
        ((texels / self.most_cells).ceil() as u32).next_power_of_two()
    }

    /// The frame of an input that serves kernels up to `widest`. Along each axis, it also gives how many of the pass's
    /// texels one of its own spans, and how many of its own lie before the pass's first.
    fn input_frame(&self, widest: f32) -> (Frame, [(f32, f32); 2]) {
        let outer = self.call.lowering.frame;
        let axes = [0, 1].map(|axis| {
            // An input that would be much larger than the pass is computed more coarsely.
            let longest = (outer.density[axis] * 2.5).clamp(512.0, Size::MAX_SIDE as f32) as u32;
            let mut span = 1.0;
            loop {
                let texels = widest * outer.density[axis] / span;
                let block = 2 * self.cell(texels);
                let before = ((texels / 2.0).ceil() as u32 + block + 2).next_multiple_of(block);
                let side = ((outer.sides()[axis] as f32 / span).ceil() as u32 + 2 * before).next_multiple_of(block);
                if side <= longest {
                    break (side, span, before as f32);
                }
                span *= 2.0;
            }
        });
        let frame = Frame {
            size: Size::new(axes[0].0, axes[1].0),
            density: [0, 1].map(|axis| outer.density[axis] / axes[axis].1),
            margin: [0, 1].map(|axis| outer.margin[axis] / axes[axis].1 + axes[axis].2),
        };
        (frame, axes.map(|(_, span, before)| (span, before)))
    }

    /// The blur of one width, at the call's texel.
    fn at(&self, width: f32, widest: f32) -> Result<Vec<Float<'b>>, Failure> {
        let (lowering, (frame, placing)) = (self.call.lowering, self.input_frame(widest));
        let (shared, pass) = (lowering.shared, lowering.pass);
        let mut grid = Grid { lanes: shared.raster(self.call.link("in"), frame)?.to_vec(), sides: frame.sides() };
        let (wanted, mut cells) = (frame.density.map(|density| self.cell(width * density)), [1, 1]);
        while cells != wanted {
            let factors = [0, 1].map(|axis| if cells[axis] < wanted[axis] { 2 } else { 1 });
            (grid, cells) = (grid.reduced(shared, factors)?, [0, 1].map(|axis| cells[axis] * factors[axis]));
        }
        for (axis, &cell) in cells.iter().enumerate() {
            // Going to a coarser grid and back adds a third of a cell squared to the variance, so the kernel has that much less.
            let added = if cell == 1 {
                0.0
            } else if self.is_gaussian {
                36.0 / 3.0
            } else {
                12.0 / 3.0
            };
            let spanned = f64::from(width * frame.density[axis] / cell as f32);
            let kernel = weights((spanned * spanned - added).sqrt(), self.is_gaussian);
            grid = grid.convolved(shared, axis, &kernel)?;
        }

        let texel = lowering.texel(self.call.partner);
        let [(columns, across), (rows, up)] = [0, 1].map(|axis| {
            let ((span, before), cell) = (placing[axis], cells[axis] as f32);
            let place = ((texel[axis].to_float() + 0.5) / span + before) / cell - 0.5;
            let share = if span * cell == 1.0 { pass.float(0.0) } else { place - place.floor() };
            let flipped = |at: Float<'b>| if axis == 0 { at } else { (grid.sides[1] - 1) as f32 - at };
            ([0.0, 1.0].map(|step| flipped(place.floor() + step).to_int()), share)
        });
        let bilinear = |plane| {
            let [lower, upper] =
                rows.map(|row| pass.load(plane, [columns[0], row]).mix(pass.load(plane, [columns[1], row]), across));
            lower.mix(upper, up)
        };
        Ok(grid.lanes.iter().map(|lane| lane.read(pass, bilinear)).collect())
    }
}

impl Grid {
    /// The means of blocks of one or two texels a side.
    fn reduced(&self, shared: &Shared<'_>, [wide, high]: [u32; 2]) -> Result<Self, Failure> {
        let sides = [self.sides[0] / wide, self.sides[1] / high];
        let pass = PassBuilder::new(Size::new(sides[0], sides[1]));
        let mean = |plane| {
            let texel = |at: u32| pass.load(plane, [pass.x() * wide + at % wide, pass.y() * high + at / wide]);
            (1..wide * high).fold(texel(0), |sum, at| sum + texel(at)) / (wide * high) as f32
        };
        let lanes = Vec::from_iter(self.lanes.iter().map(|lane| lane.read(&pass, mean)));
        Ok(Self { lanes: shared.store(&pass, &lanes)?, sides })
    }

    /// Taps wrap, which spoils only the margins.
    fn convolved(self, shared: &Shared<'_>, axis: usize, weights: &[f32]) -> Result<Self, Failure> {
        if weights.len() == 1 {
            return Ok(self);
        }
        let (pass, side) = (PassBuilder::new(Size::new(self.sides[0], self.sides[1])), self.sides[axis]);
        let sum = |plane| {
            let tap = |by: u32| pass.tap(plane, [0, 1].map(|own| if own == axis { by % side } else { 0 }));
            let pair = |by: u32| if by == 0 { tap(0) } else { tap(by) + tap(side - by % side) };
            // Taps of equal weight, as most of a box's are, share a product.
            let (mut sum, mut distances) = (pass.float(0.0), 0..);
            for run in weights.chunk_by(|a, b| a == b) {
                sum = sum + distances.by_ref().take(run.len()).fold(pass.float(0.0), |sum, by| sum + pair(by)) * run[0];
            }
            sum
        };
        let lanes = Vec::from_iter(self.lanes.iter().map(|lane| lane.read(&pass, sum)));
        Ok(Self { lanes: shared.store(&pass, &lanes)?, ..self })
    }
}

/// The share of a kernel of this many cells that falls on the middle one, and on each further out on one side.
fn weights(width: f64, is_gaussian: bool) -> Vec<f32> {
    let within = |distance: f64| {
        let share = (2.0 * distance / width).clamp(-1.0, 1.0);
        let bell = |share: f64| libm::erf(3.0 * share * std::f64::consts::FRAC_1_SQRT_2);
        if is_gaussian { bell(share) / bell(1.0) } else { share }
    };
    let furthest = (width / 2.0 - 0.5).ceil().max(0.0) as u32;
    (0..=furthest).map(f64::from).map(|at| ((within(at + 0.5) - within(at - 0.5)) / 2.0) as f32).collect()
}
