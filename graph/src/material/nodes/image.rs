//! An image file as a field.

use glam::{Vec2, vec2};
use matbake_ir::expr::Term;

use crate::files::FilePath;
use crate::material::context::Context;
use crate::material::kind::{Fault, Kind};
use crate::material::macros::{choices, node};
use crate::material::{Signal, ValueType};
use crate::plan::{Address, ImageContent, ImagePlane, Interpolation, Picture};

choices! {
    /// What [`Image`] gives.
    ImageOutput {
        /// A float if the file is grey, and else its colour.
        Value,
        /// Its colour, in linear light. It is not multiplied by the alpha.
        Rgb,
        /// Its red.
        R,
        /// Its green.
        G,
        /// Its blue.
        B,
        /// Its alpha, which is 1 if it has none.
        A,
        /// The vector of a normal map, as a colour with channels from −1 to 1 and green pointing down. No colour tag applies.
        Normal,
    }
}

choices! {
    /// What the values of an [`Image`] mean.
    ImageSpace {
        /// What the file's colour tag says. With none, a colour image is sRGB and a grey one is data.
        Auto,
        /// Colours in sRGB.
        Srgb,
        /// Colours in linear light.
        Linear,
        /// Four separate values, which are taken as they are.
        Data,
    }
}

choices! {
    /// What an [`Image`] shows beyond its edges.
    ImageWrap {
        /// Itself again.
        Repeat,
        /// Its edge, drawn out.
        Clamp,
        /// Itself, flipped at each edge.
        Mirror,
        /// Nothing: its colour and its alpha are 0.
        Border,
    }
}

choices! {
    /// How an [`Image`] is read between its texels.
    ImageFilter {
        /// In straight lines between four texels.
        Bilinear,
        /// As one texel, which is never averaged with others. It suits ids and pixel art.
        Nearest,
        /// In curves through sixteen texels, which is sharper, and keeps the normals of an enlarged height smooth.
        Bicubic,
    }
}

choices! {
    /// What the alpha of an [`Image`] means.
    ImageAlpha {
        /// How much of the texel is covered. The colour of a clear texel does not bleed into its neighbours.
        Opacity,
        /// A value that has nothing to do with the colour, such as a height.
        Data,
    }
}

choices! {
    /// Which way the green of a normal map points.
    NormalGreen {
        /// Down the image, as in DirectX, Unreal and matbake's own maps.
        Down,
        /// Up the image, as in OpenGL, glTF, Blender, Godot and Unity.
        Up,
    }
}

choices! {
    /// How an [`Image`] fills its box.
    ImageFit {
        /// It is stretched over all of it.
        Stretch,
        /// It keeps its proportions, and is as large as fits.
        Contain,
    }
}

node! {
    /// An image file: PNG, JPEG, TGA, TIFF, WebP, BMP, GIF, EXR or HDR. Where shrunk it is averaged, so it does not alias.
    Image {
        fields {
            /// The file, relative to the graph's own.
            own path: FilePath = FilePath::default();
            /// What it gives.
            set output: ImageOutput = ImageOutput::Value;
            /// What its values mean.
            set space: ImageSpace = ImageSpace::Auto;
            /// What it shows beyond its edges.
            own wrap: ImageWrap = ImageWrap::Repeat;
            /// What it shows above and below, if that differs.
            set wrap_v: Option<ImageWrap> = None;
            /// How it is read between its texels.
            set filter: ImageFilter = ImageFilter::Bilinear;
            /// What its alpha means.
            set alpha: ImageAlpha = ImageAlpha::Opacity;
            /// Which way its green points, if it is read as a normal map.
            set green: NormalGreen = NormalGreen::Down;
            /// The centre of the box that it is put in, in UV.
            own centre: [f32; 2] = [0.5, 0.5];
            /// The width and height of that box, in UV.
            own size: [f32; 2] = [1.0, 1.0], Positive;
            /// How it fills the box.
            set fit: ImageFit = ImageFit::Stretch;
        }
    }
}

/// A count of repeats that is this near a whole number tiles.
const TOLERANCE: f32 = 1e-4;

impl Image {
    /// The image at this path, or in this [`File`](crate::File), over the whole repeat.
    pub fn new(path: impl Into<FilePath>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Sets what it shows beyond its edges.
    #[must_use]
    pub fn wrap(self, wrap: ImageWrap) -> Self {
        Self { wrap, ..self }
    }

    /// Puts it in a box of this centre and size.
    #[must_use]
    pub fn placed(self, centre: [f32; 2], size: [f32; 2]) -> Self {
        Self { centre, size, ..self }
    }

    fn wraps(&self) -> [ImageWrap; 2] {
        [self.wrap, self.wrap_v.unwrap_or(self.wrap)]
    }

    /// A graph that has not been built has none.
    fn picture(&self) -> Result<Option<Picture>, Fault> {
        self.path.file().map(Picture::new).transpose().map_err(|reason| Fault::field("path", reason))
    }

    fn plane(&self, picture: Picture, path: String, is_number: bool) -> ImagePlane {
        let mut plane = ImagePlane::new(picture, path);
        plane.content = match (self.output, self.space) {
            (ImageOutput::Normal, _) => ImageContent::Normal { is_green_up: self.green == NormalGreen::Up },
            (ImageOutput::A, _) | (_, ImageSpace::Data) => ImageContent::Data,
            (_, ImageSpace::Auto) if is_number => ImageContent::TaggedNumber,
            (_, ImageSpace::Auto) => ImageContent::Tagged,
            (_, ImageSpace::Srgb) => ImageContent::Srgb,
            (_, ImageSpace::Linear) => ImageContent::Linear,
        };
        plane.alpha_is_opacity = self.alpha == ImageAlpha::Opacity;
        plane.interpolation = match self.filter {
            ImageFilter::Bilinear => Interpolation::Bilinear,
            ImageFilter::Nearest => Interpolation::Nearest,
            ImageFilter::Bicubic => Interpolation::Bicubic,
        };
        plane.address = self.wraps().map(|wrap| match wrap {
            ImageWrap::Repeat => Address::Repeat,
            ImageWrap::Clamp => Address::Clamp,
            ImageWrap::Mirror => Address::Mirror,
            ImageWrap::Border => Address::Border,
        });
        plane
    }

    /// The width and height that it is drawn at, in UV.
    fn extent(&self) -> Vec2 {
        let picture = self.picture().ok().flatten().filter(|_| self.fit == ImageFit::Contain);
        let Some(size) = picture.map(|picture| picture.size()) else { return self.size.into() };
        let texels = vec2(size.width as f32, size.height as f32);
        texels * (Vec2::from(self.size) / texels).min_element()
    }

    /// Whether it is a figure that lies clear of this axis's edges, and so can come once in each repeat.
    fn is_inside(&self, axis: usize) -> bool {
        let (centre, half) = (self.centre[axis], self.extent()[axis] * 0.5);
        self.wraps()[axis] == ImageWrap::Border && half < 0.5 && centre - half >= 0.0 && centre + half <= 1.0
    }

    /// Whether the field is the same from one repeat to the next along this axis, whatever the image holds.
    pub(in crate::material) fn is_periodic(&self, axis: usize) -> bool {
        let is_whole = |count: f32| count >= 0.5 && (count - count.round()).abs() <= TOLERANCE;
        match self.wraps()[axis] {
            ImageWrap::Repeat => is_whole(1.0 / self.extent()[axis]),
            ImageWrap::Mirror => is_whole(0.5 / self.extent()[axis]),
            ImageWrap::Clamp | ImageWrap::Border => self.is_inside(axis),
        }
    }
}

impl Kind for Image {
    fn files_mut(&mut self) -> Vec<(&'static str, &mut FilePath)> {
        vec![("path", &mut self.path)]
    }

    fn check(&self) -> Result<(), Fault> {
        Fault::unless(!self.path.is_empty(), "path", "an image needs the path of its file")?;
        let Some(picture) = self.picture()? else { return Ok(()) };
        let name = picture.file().name().to_owned();
        let reason = format!("`{name}` is grey, and a normal map has three channels; is it a height?");
        Fault::unless(self.output != ImageOutput::Normal || !picture.is_grey(), "path", reason)?;
        self.plane(picture, String::new(), false).unusable_tag().map_or(Ok(()), |tag| {
            let reason = format!(
                "`{name}` has {tag}, which cannot be followed; convert it to sRGB, or set `space` to ignore that"
            );
            Err(Fault::field("path", reason))
        })
    }

    /// Whether an image tiles depends on its texels, so a bake measures that.
    fn infer(&self, _: &[Signal]) -> Result<Signal, Fault> {
        Ok(Signal::unit(match self.output {
            ImageOutput::Value if self.picture()?.is_some_and(|picture| picture.is_grey()) => ValueType::Float,
            ImageOutput::Value | ImageOutput::Rgb | ImageOutput::Normal => ValueType::Color,
            ImageOutput::R | ImageOutput::G | ImageOutput::B | ImageOutput::A => ValueType::Float,
        }))
    }

    fn lower<'b>(&self, cx: &mut Context<'_, 'b>) -> Result<Term<'b>, Fault> {
        let picture = self.picture()?.ok_or_else(|| Fault::field("path", "its file has not been opened"))?;
        let (builder, is_grey, usage) = (cx.builder(), picture.is_grey(), cx.usage());
        let mut plane = self.plane(picture, format!("{}.path", usage.path), usage.is_number);
        let repeats = self.wraps().map(|wrap| wrap == ImageWrap::Repeat);
        plane.must_tile = [0, 1].map(|axis| repeats[axis] && usage.shows_seams[axis]);
        plane.tiling = cx.tiling();

        let [red, green, blue, alpha] = cx.shared.planes.image(plane);
        let value = match self.output {
            ImageOutput::Value if is_grey => red,
            ImageOutput::Value | ImageOutput::Rgb | ImageOutput::Normal => builder.vec3(red, green, blue),
            ImageOutput::R => red,
            ImageOutput::G => green,
            ImageOutput::B => blue,
            ImageOutput::A => alpha,
        };
        let (centre, extent) = (Vec2::from(self.centre), self.extent());
        if (centre, extent) == (Vec2::splat(0.5), Vec2::ONE) {
            return Ok(value);
        }
        let [u, v] =
            [0, 1].map(|axis| if self.is_inside(axis) { cx.wrapped(cx.uv()) } else { cx.uv() }.lane(axis as u8));
        Ok(value.at((builder.vec2(u, v) - (centre - extent * 0.5)) / extent))
    }
}
