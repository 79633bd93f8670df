//! Reads an image as OpenGL does: its stored values, filtered within and between mip levels.

use std::array::from_fn;

use matbake_graph::plan::{MipLevel, MipLevels, Picture, StoredTexels};
use matbake_images::Samples;
use matbake_ir::Parallelism;
use matbake_ir::build::{Float, Int, Mask};

use super::call::{Call, Sloped};
use super::frame::Partner;
use super::number::Number;
use super::pass::{Mode, Planes};
use super::vector::Vector;
use crate::xml::Id;

/// Less than this share of a texel, or of a mip level, is taken for the rounding of a coordinate.
const ROUNDING: f64 = 1e-3;

/// What an image shows past its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Periodic,
    Clamp,
    Mirror,
    /// The node's default.
    Constant,
}

impl Address {
    pub fn named(word: &str) -> Self {
        match word {
            "clamp" => Self::Clamp,
            "mirror" => Self::Mirror,
            "constant" | "black" => Self::Constant,
            _ => Self::Periodic,
        }
    }
}

pub struct Sampler<'c, 'b> {
    pub call: Call<'c, 'b>,
    pub picture: &'b Picture,
    /// The port that names it.
    pub at: Id,
    pub address: [Address; 2],
    pub is_closest: bool,
    /// What [`Address::Constant`] reads, if either axis has that.
    pub border: Option<Vector<'b>>,
}

/// One mip level, in the plane that holds it.
struct Level<'t, 'b> {
    texels: &'t StoredTexels,
    sides: [Float<'b>; 2],
    corner: [Int<'b>; 2],
}

/// A column or row of a level, and whether the coordinate is really on it and not past the edge.
type Tap<'b> = (Int<'b>, Mask<'b>);

impl<'b> Sampler<'_, 'b> {
    /// The red, green, blue and alpha at a coordinate whose v points up.
    pub fn read(&self, at: Sloped<'b>) -> Vector<'b> {
        let Mode::Bake(planes) = self.call.mode() else { return self.stand_in(at.value) };
        let (codes, scale) = self.filtered(planes, at);
        let is_share = !self.picture.holds_floats() && self.border.is_none();
        Vector::from_fn(4, |lane| {
            (if is_share { (codes[lane] * scale).clamp(0.0, 1.0) } else { codes[lane] * scale }).into()
        })
    }

    /// What has the image's bounds in a survey, and repeats as it does in a probe.
    fn stand_in(&self, uv: Vector<'b>) -> Vector<'b> {
        let (pass, is_probe) = (self.call.pass(), matches!(self.call.mode(), Mode::Probe(_)));
        let [u, v] = [0, 1].map(|axis| match self.address[axis] {
            Address::Periodic => uv[axis].float,
            Address::Mirror => mirrored(uv[axis].float) * 0.4,
            Address::Clamp | Address::Constant => uv[axis].float.clamp(0.0, 1.0) * 0.4,
        });
        let floats = matches!(self.call.mode(), Mode::Measure).then(|| self.float_bounds()).flatten();
        Vector::from_fn(4, |lane| {
            let texel = match lane {
                3 if !self.picture.header().channels.has_alpha() => pass.float(1.0),
                _ if is_probe => (u + lane as f32 / 7.0).sin_turns() * 0.25 + v.sin_turns() * 0.25 + 0.5,
                _ => {
                    // Each read is an unknown of its own, so that the difference of two is not taken for 0.
                    let unknown = pass.argument(pass.ops() as u32);
                    let bounds =
                        if self.picture.holds_floats() { floats.map(|floats| floats[lane]) } else { Some((0.0, 1.0)) };
                    bounds.map_or(unknown, |(least, greatest)| unknown.clamp(least, greatest))
                }
            };
            let border = self.border.filter(|_| !is_probe).map(|border| border[lane].float);
            border.map_or(texel, |border| pass.argument(pass.ops() as u32).lt(0.0).select(border, texel)).into()
        })
    }

    /// The least and greatest finite red, green, blue and alpha of an image of floats. The bake reports one that cannot be decoded.
    fn float_bounds(&self) -> Option<[(f32, f32); 4]> {
        let pixels = self.picture.holds_floats().then(|| self.picture.pixels(Parallelism::Inline).ok())??;
        let (Samples::F32(samples), channels) = (pixels.samples(), pixels.channels()) else { return None };
        let of_channel = |first: usize| {
            let finite = samples.iter().skip(first).step_by(channels.count()).filter(|sample| sample.is_finite());
            finite.map(|&sample| (sample, sample)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
        };
        let last = channels.count() - 1;
        Some((if channels.is_grey() { [0, 0, 0, last] } else { [0, 1, 2, last] }).map(of_channel))
    }

    /// The filtered codes, and what turns a code into a value.
    fn filtered(&self, planes: &dyn Planes, at: Sloped<'b>) -> ([Float<'b>; 4], f32) {
        let (pass, size) = (self.call.pass(), self.picture.stored_size());
        let (last, sides) = ((MipLevels::count(size) - 1) as f32, [size.width as f32, size.height as f32]);
        let [across, down] = at.slopes.map(|slope| (slope * sides).dot(slope * sides).float);
        let square = across.max(down);
        let level = if square.bounds().1 <= 1.0 { pass.float(0.0) } else { (square.log2() * 0.5).clamp(0.0, last) };
        let level = if self.is_closest { -(0.5 - level).floor() } else { level };
        let (texels, fine, coarse, share) = match level.constant() {
            Some(level) => {
                let level = if f64::from(level - level.round()).abs() < ROUNDING { level.round() } else { level };
                let one = |number: f32| planes.texels(self.picture, self.at, MipLevels::One(number as _));
                let (texels, share) = (one(level.floor()), level - level.floor());
                let fine = self.whole_level(&texels, at.value);
                let coarse = if share > 0.0 { self.whole_level(&one(level.ceil()), at.value) } else { fine };
                (texels, fine, coarse, pass.float(share))
            }
            None => {
                let texels = planes.texels(self.picture, self.at, MipLevels::Atlas);
                let (number, share) = (level.floor().to_int(), level - level.floor());
                let fine = self.in_level(&self.of_atlas(&texels, number), at.value, [self.is_closest; 2]);
                let coarse = self.in_level(&self.of_atlas(&texels, number + 1), at.value, [self.is_closest; 2]);
                (texels, fine, coarse, share)
            }
        };
        // Where an image is not shrunk, the select lets a backend skip the second level.
        let is_fine = share.le(0.0);
        (from_fn(|lane| is_fine.select(fine[lane], fine[lane].mix(coarse[lane], share))), texels.scale())
    }

    fn of_atlas<'t>(&self, texels: &'t StoredTexels, number: Int<'b>) -> Level<'t, 'b> {
        let (pass, levels) = (self.call.pass(), texels.levels());
        let side = |level: &MipLevel, axis: usize| [level.size.width, level.size.height][axis] as f32;
        let sides =
            [0, 1].map(|axis| pass.lookup(&Vec::from_iter(levels.iter().map(|level| side(level, axis))), number));
        let corner =
            [0, 1].map(|axis| pass.lookup_int(&Vec::from_iter(levels.iter().map(|level| level.corner[axis])), number));
        Level { texels, sides, corner }
    }

    /// A read of a plane that is one level. Along an axis where every texel falls on the centre of one of the image's,
    /// nothing is blended.
    fn whole_level(&self, texels: &StoredTexels, uv: Vector<'b>) -> [Float<'b>; 4] {
        let (lowering, size) = (self.call.lowering, texels.size());
        let (sides, [width, height]) = ([size.width, size.height], lowering.frame.sides().map(f64::from));
        let steps = [0, 1].map(|axis| {
            let place = lowering.affine(uv[axis])?.scaled(sides[axis].into());
            let terms = [place.slope[0], place.slope[1], place.offset - 0.5];
            let error: f64 =
                terms.iter().zip([width, height, 1.0]).map(|(term, most)| (term - term.round()).abs() * most).sum();
            (error < ROUNDING).then(|| terms.map(f64::round))
        });
        let is_own_texel =
            steps == [Some([1.0, 0.0, 0.0]), Some([0.0, 1.0, 0.0])] && self.call.partner == Partner::default();
        if is_own_texel && size == lowering.frame.size {
            return texels.tap(lowering.pass, [0, 0]);
        }
        let level = Level {
            texels,
            sides: sides.map(|side| lowering.pass.float(side as f32)),
            corner: [lowering.pass.int(0); 2],
        };
        self.in_level(&level, uv, steps.map(|steps| self.is_closest || steps.is_some()))
    }

    fn in_level(&self, level: &Level<'_, 'b>, uv: Vector<'b>, is_nearest: [bool; 2]) -> [Float<'b>; 4] {
        let [(columns, across), (rows, up)] = [0, 1].map(|axis| self.taps(level, axis, uv[axis], is_nearest[axis]));
        let texel = |(column, in_column): Tap<'b>, (row, in_row): Tap<'b>| {
            let codes = level.texels.load(self.call.pass(), [column, row]);
            let Some(border) = self.border else { return codes };
            from_fn(|lane| (in_column & in_row).select(codes[lane], border[lane].float * level.texels.greatest()))
        };
        let blend = |[a, b]: [[Float<'b>; 4]; 2], share| from_fn(|lane| a[lane].mix(b[lane], share));
        blend(rows.map(|row| blend(columns.map(|column| texel(column, row)), across)), up)
    }

    /// The two columns or rows of the plane between which a coordinate lies, and its share of the way.
    fn taps(&self, level: &Level<'_, 'b>, axis: usize, at: Number<'b>, is_nearest: bool) -> ([Tap<'b>; 2], Float<'b>) {
        let (pass, side, at) = (self.call.pass(), level.sides[axis], at.float);
        let (address, last) = (self.address[axis], side - 1.0);
        let place = side
            * match address {
                Address::Periodic => at.fract(),
                Address::Mirror => mirrored(at),
                Address::Clamp | Address::Constant => at.clamp(-1.0, 2.0),
            };
        let before = if is_nearest { place } else { place - 0.5 }.floor();
        let (after, share) =
            if is_nearest { (before, pass.float(0.0)) } else { (before + 1.0, (place - 0.5) - before) };
        let tap = |index: Float<'b>| {
            let is_inside =
                if address == Address::Constant { !index.lt(0.0) & index.le(last) } else { pass.mask(true) };
            let index = match address {
                Address::Periodic if !is_nearest => index.lt(0.0).select(last, index.le(last).select(index, 0.0)),
                _ => index.clamp(0.0, last),
            };
            ((if axis == 0 { index } else { last - index }).to_int() + level.corner[axis], is_inside)
        };
        ([tap(before), tap(after)], share)
    }
}

/// Flipped at each whole number into 0..=1.
fn mirrored(at: Float<'_>) -> Float<'_> {
    1.0 - ((at * 0.5).fract() * 2.0 - 1.0).abs()
}
