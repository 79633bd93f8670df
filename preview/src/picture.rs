//! An sRGB picture, and drawing on it.

use glam::Vec3;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::image::{Blend, Image};
use crate::scene::Layer;
use crate::tone;

pub(crate) type Rgb = [u8; 3];
/// A pixel's column and row.
pub(crate) type Place = [usize; 2];

const BACKDROP: Rgb = [36, 36, 40];
pub(crate) const BRIGHT: Rgb = [232, 232, 232];
pub(crate) const DIM: Rgb = [152, 156, 164];
/// The height of a line of text.
pub(crate) const LINE: usize = 18;
const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);

const JPEG_QUALITY: u8 = 85;

/// A finished picture.
pub struct Picture(pub(crate) Image<Rgb>);

impl Picture {
    pub(crate) fn new(size: [usize; 2]) -> Self {
        Self(Image { size, texels: vec![BACKDROP; size[0] * size[1]] })
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        self.0.size
    }

    /// The bytes of its PNG file.
    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.0.size[0] as u32, self.0.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.0.texels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }

    /// The bytes of its JPEG file, which are about a sixth as many.
    pub fn jpeg(&self) -> Result<Vec<u8>, jpeg_encoder::EncodingError> {
        let (mut bytes, [width, height]) = (Vec::new(), self.0.size.map(|side| side as u16));
        let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, JPEG_QUALITY);
        encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::F_1_1);
        encoder.encode(self.0.texels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgb)?;
        Ok(bytes)
    }

    /// Replaces each pixel of a rectangle. `paint` takes its index in the rectangle, and what was there.
    pub(crate) fn paint(&mut self, [left, top]: Place, size: [usize; 2], paint: impl Fn(usize, Rgb) -> Rgb) {
        for (y, row) in self.0.texels.chunks_mut(self.0.size[0]).skip(top).take(size[1]).enumerate() {
            for (x, pixel) in row.iter_mut().skip(left).take(size[0]).enumerate() {
                *pixel = paint(y * size[0] + x, *pixel);
            }
        }
    }

    pub(crate) fn lay(&mut self, place: Place, layer: &Layer) {
        self.paint(place, layer.size, |at, under| {
            let light = layer.texels[at];
            tone::encode(light.truncate() + tone::decode(under) * (1.0 - light.w))
        });
    }

    /// What shows through a cut-out.
    pub(crate) fn chequer(&mut self, place: Place, size: [usize; 2]) {
        self.paint(place, size, |at, _| [[60; 3], [76; 3]][(at % size[0] / 8 + at / size[0] / 8) % 2]);
    }

    /// Darkens a disc that fills a square, fading toward its edge.
    pub(crate) fn shadow(&mut self, place: Place, side: usize) {
        self.paint(place, [side; 2], |at, under| {
            let [x, y] = [at % side, at / side].map(|at| (2 * at + 1) as f32 / side as f32 - 1.0);
            let depth = ((1.0 - x * x - y * y) * 2.5).clamp(0.0, 1.0);
            tone::encode(tone::decode(under) * (1.0 - 0.85 * depth * (2.0 - depth)))
        });
    }

    /// Writes one line. If it is wider than `width`, its middle is left out.
    pub(crate) fn write(&mut self, [left, top]: Place, width: usize, color: Rgb, text: &str) {
        let (mut letters, room): (Vec<char>, _) = (text.chars().collect(), (width / LETTER).max(3));
        if letters.len() > room {
            let kept = (room - 2) / 2;
            letters.splice(room - 2 - kept..letters.len() - kept, ['.'; 2]);
        }
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
        let glyphs = letters.into_iter().filter_map(|letter| glyph(letter).or(glyph(char::REPLACEMENT_CHARACTER)));
        for (column, glyph) in glyphs.enumerate() {
            self.paint([left + column * LETTER, top], [glyph.width(), glyph.height()], |at, under| {
                let [under, color] = [under, color].map(|codes| Vec3::from(codes.map(f32::from)) / 255.0);
                under.toward(color, f32::from(glyph.pixels()[at]) / 255.0).to_array().map(tone::byte)
            });
        }
    }

    /// Writes a text over as many lines as fit a square.
    pub(crate) fn write_wrapped(&mut self, [left, top]: Place, side: usize, text: &str) {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut().filter(|line| line.chars().chain(word.chars()).count() < side / LETTER) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.to_owned()),
            }
        }
        for (number, line) in lines.iter().take(side / LINE).enumerate() {
            self.write([left, top + number * LINE], side, DIM, line);
        }
    }
}
