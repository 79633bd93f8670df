//! Images as their files store them, for a front end whose format has its own rules for sampling.
//!
//! Nothing is converted, weighted, filtered or turned upright. A routine reads single texels, of the image or of its mip
//! levels, and does the rest.

use matbake_images::Depth;
use matbake_ir::build::{Float, Int, Operand, PassBuilder};
use matbake_ir::{PlaneId, Size};

use super::picture::Picture;
use super::{PlanBuilder, PlanePlan, Source};

/// Which of an image's mip levels a plane holds.
///
/// Level 0 is the image. Each further one has half the sides, rounded down, and is a bilinear read of the one before, on the
/// stored values and at the file's depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MipLevels {
    /// The level of this number, or the last if there are fewer.
    One(u32),
    /// All of them, side by side. If level 0 is too large to share a plane, level 1 stands for it.
    Atlas,
}

/// Where a mip level lies in a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MipLevel {
    /// Its number.
    pub number: u32,
    /// Its size.
    pub size: Size,
    /// The column and row at which it starts.
    pub corner: [u32; 2],
}

impl MipLevels {
    /// How many levels an image has, down to one texel.
    pub fn count(image: Size) -> u32 {
        image.width.max(image.height).max(1).ilog2() + 1
    }

    /// The size of one of them.
    pub fn size(image: Size, level: u32) -> Size {
        let side = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
        Size::new(side(image.width), side(image.height))
    }

    /// The size of the plane, and the place of each level in it. An atlas has an entry for each number from 0.
    pub fn layout(self, image: Size) -> (Size, Vec<MipLevel>) {
        let level = |number: u32, corner| MipLevel { number, size: Self::size(image, number), corner };
        let levels = match self {
            Self::One(number) => vec![level(number.min(Self::count(image) - 1), [0; 2])],
            Self::Atlas => {
                // The later levels stand in a line along the longer side of the first.
                let (along, shorter) = (usize::from(image.height > image.width), image.width.min(image.height));
                let first = level(u32::from(shorter + shorter / 2 > Size::MAX_SIDE), [0; 2]);
                let (mut levels, mut corner) = (vec![first; first.number as usize + 1], [0; 2]);
                corner[1 - along] = sides(first.size)[1 - along];
                for number in first.number + 1..Self::count(image) {
                    levels.push(level(number, corner));
                    corner[along] += sides(Self::size(image, number))[along];
                }
                levels
            }
        };
        let end =
            |axis: usize| levels.iter().map(|level| level.corner[axis] + sides(level.size)[axis]).fold(1, u32::max);
        (Size::new(end(0), end(1)), levels)
    }
}

fn sides(size: Size) -> [u32; 2] {
    [size.width, size.height]
}

/// What the one lane of a [`StoredPlane`] holds of each texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoredPart {
    /// The stored channel of this number: an integer's code, or a float.
    Channel(usize),
    /// The codes of an 8-bit colour, as red + 256 · green + 65536 · blue, so that one gather reads all three.
    PackedRgb,
}

/// A part of an image's stored texels. [`PlanBuilder::stored_texels`] makes these.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoredPlane {
    /// The image.
    pub picture: Picture,
    /// The place in the graph at which its errors are reported.
    pub path: String,
    /// The levels that the plane holds.
    pub levels: MipLevels,
    /// What it holds of them.
    pub part: StoredPart,
}

impl StoredPlane {
    /// Whether the image has that part, and the levels fill a plane of this size.
    pub(super) fn fits(&self, size: Size) -> bool {
        let header = self.picture.header();
        let has_part = match self.part {
            StoredPart::Channel(number) => number < header.channels.count(),
            StoredPart::PackedRgb => header.depth == Depth::U8 && !header.channels.is_grey(),
        };
        has_part && self.levels.layout(self.picture.stored_size()).0 == size
    }
}

/// The planes of an image's stored texels, and the way to read them in a routine.
///
/// A read gives red, green, blue and alpha as *codes*: from 0 to 255 or 65535, or the floats of a file that has floats. A grey
/// is all three colours, and an image with no alpha is opaque. Filter the codes, and then [`scale`](Self::scale) them once.
#[derive(Clone, Debug)]
pub struct StoredTexels {
    size: Size,
    levels: Vec<MipLevel>,
    greatest: f32,
    colour: Colour,
    alpha: Option<PlaneId>,
}

#[derive(Clone, Copy, Debug)]
enum Colour {
    Packed(PlaneId),
    Apart([PlaneId; 3]),
}

impl StoredTexels {
    /// The size of the planes.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Where the levels lie in them, as [`MipLevels::layout`] says.
    pub fn levels(&self) -> &[MipLevel] {
        &self.levels
    }

    /// The code that stands for 1.
    pub fn greatest(&self) -> f32 {
        self.greatest
    }

    /// What a code is multiplied by to give its value.
    pub fn scale(&self) -> f32 {
        1.0 / self.greatest
    }

    /// The texel in this column and row. Past the planes' last column or row, that one is read.
    pub fn load<'b>(&self, pass: &'b PassBuilder, texel: [Int<'b>; 2]) -> [Float<'b>; 4] {
        self.read(pass, |plane| pass.load(plane, texel))
    }

    /// The texel at an offset from the pass's own, as [`PassBuilder::tap`] reads it. The pass must have the planes' size.
    pub fn tap<'b>(&self, pass: &'b PassBuilder, offset: [impl Operand<'b, Int<'b>>; 2]) -> [Float<'b>; 4] {
        self.read(pass, |plane| pass.tap(plane, offset))
    }

    fn read<'b>(&self, pass: &'b PassBuilder, read: impl Fn(PlaneId) -> Float<'b>) -> [Float<'b>; 4] {
        // Nothing is known of a plane's values, and a code whose range is known spares all that follows its guards.
        let code = |plane| {
            if self.greatest > 1.0 { (read(plane).to_int() & self.greatest as u32).to_float() } else { read(plane) }
        };
        let [red, green, blue] = match self.colour {
            Colour::Packed(plane) => [0, 8, 16].map(|shift| (read(plane).to_int() >> shift & 0xff).to_float()),
            Colour::Apart(planes) => planes.map(code),
        };
        [red, green, blue, self.alpha.map_or_else(|| pass.float(self.greatest), code)]
    }
}

impl PlanBuilder<'_> {
    /// The texels of an image as its file stores them, for routines to read. Errors in decoding it are reported at `path`.
    ///
    /// Only the planes that some routine reads are made, and the image is decoded only if there are any.
    pub fn stored_texels(&mut self, picture: &Picture, path: &str, levels: MipLevels) -> StoredTexels {
        let (channels, depth) = (picture.header().channels, picture.header().depth);
        let (size, layout) = levels.layout(picture.stored_size());
        let levels = if levels == MipLevels::Atlas { levels } else { MipLevels::One(layout[0].number) };
        let mut plane = |part| {
            let stored = StoredPlane { picture: picture.clone(), path: path.to_owned(), levels, part };
            PlanePlan::lane_id(self.of_picture(picture.id(), size, 1, Source::Stored(Box::new(stored))), 0)
        };
        let colour = match depth {
            _ if channels.is_grey() => Colour::Apart([plane(StoredPart::Channel(0)); 3]),
            Depth::U8 => Colour::Packed(plane(StoredPart::PackedRgb)),
            _ => Colour::Apart([0, 1, 2].map(|channel| plane(StoredPart::Channel(channel)))),
        };
        let alpha = channels.has_alpha().then(|| plane(StoredPart::Channel(channels.count() - 1)));
        let greatest = match depth {
            Depth::U8 => 255.0,
            Depth::U16 => 65535.0,
            Depth::F32 => 1.0,
        };
        StoredTexels { size, levels: layout, greatest, colour, alpha }
    }
}
