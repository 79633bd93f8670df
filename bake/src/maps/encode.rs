//! Turns a texel's floats into the words of its maps. It is done in ops, so every backend rounds alike.

use matbake_formats::Texel;
use matbake_graph::plan::Channel;
use matbake_ir::build::{Float, Int, PassBuilder};

use crate::maps::layout::{ChannelSource, Kind, Map};

/// The lanes of each port at one texel.
pub(crate) struct Ports<'b> {
    pub pass: &'b PassBuilder,
    /// The channels that sources name by position.
    pub channels: &'b [Channel],
    pub named: Vec<(String, Vec<Float<'b>>)>,
}

impl<'b> Ports<'b> {
    pub fn get(&self, port: &str) -> Option<&[Float<'b>]> {
        self.named.iter().find(|(name, _)| name == port).map(|(_, lanes)| &lanes[..])
    }

    /// A float stands for each of red, green and blue.
    pub fn bound(&self, source: ChannelSource) -> Option<Float<'b>> {
        match *self.get(&self.channels[source.channel?].name)? {
            [grey] if source.lane < 3 => Some(grey),
            ref lanes => lanes.get(source.lane).copied(),
        }
    }

    pub fn value(&self, source: ChannelSource) -> Float<'b> {
        self.bound(source).unwrap_or_else(|| self.pass.float(source.default))
    }

    pub fn varies(&self, source: ChannelSource) -> bool {
        self.value(source).constant().is_none()
    }
}

/// The words of the map's texel at `place`, given the value of each of its sources in its
/// channel's colour space.
///
/// `ports` are those of the bake's last pass. They say which channels are constant, and so not dithered.
pub(crate) fn words<'b>(
    pass: &'b PassBuilder,
    map: &Map,
    ports: &Ports<'_>,
    values: &[Float<'b>],
    place: [Int<'b>; 2],
) -> Vec<Int<'b>> {
    let (format, texel) = (map.file.format, map.file.format.texel());
    let mut words = vec![pass.int(0); texel.words()];
    // Alpha goes first: it is usually constant, and then joins any other constant channels.
    for (channel, (source, &value)) in map.sources.iter().zip(values).enumerate().rev() {
        let is_srgb = format.is_srgb() && channel < 3;
        // Light is inverted before it is encoded, so that one strength undoes it in every format.
        let is_light = source.is_linear_light();
        let value = if source.inverted && is_light { 1.0 - value } else { value };
        let value = match source.kind {
            _ if !source.is_encoded && is_srgb => value.srgb(),
            Kind::Normal | Kind::Direction if !source.is_encoded => value * 0.5 + 0.5,
            _ if source.is_encoded && source.is_colour() && !is_srgb => linear(pass, value),
            Kind::Data
                if !texel.is_float
                    && let Some((least, greatest)) = source.range =>
            {
                (value - least) / (greatest - least)
            }
            _ => value,
        };
        let value = match source.kind {
            Kind::Signed if source.inverted => 0.0 - value,
            _ if source.inverted && !is_light => 1.0 - value,
            _ => value,
        };
        let float = || match source.kind {
            Kind::Base if map.file.is_premultiplied => value.clamp(0.0, 1.0) * values[3].clamp(0.0, 1.0),
            Kind::Height | Kind::Data | Kind::Signed | Kind::Colour => value,
            _ if is_light => value,
            _ => value.clamp(0.0, 1.0),
        };
        let bits = match (texel.bits, texel.is_float) {
            (_, false) if texel.is_signed || source.kind == Kind::Signed => {
                signed_code(pass, value / source.signed_limit(), texel)
            }
            (8, _) if map.is_truncated => truncated(value),
            (8, _) if is_srgb && map.is_dithered && ports.varies(*source) => code(value, 255.0, dither(place)),
            (8, _) => value.to_unorm8(),
            (_, false) => code(value, 65535.0, pass.float(0.5)),
            (16, true) => half(pass, float()),
            (_, true) => float().to_bits(),
        };
        let first_bit = channel * usize::from(texel.bits);
        words[first_bit / 32] = words[first_bit / 32] | bits << (first_bit % 32) as u32;
    }
    words
}

/// Whether the map has an alpha, and the range of its values shows that it is stored as 1 everywhere.
pub(crate) fn is_opaque(map: &Map, ports: &Ports<'_>) -> bool {
    // A quarter of the step between 16-bit codes.
    const SLACK: f32 = 1.0 / (1 << 18) as f32;
    let Some(&alpha) = map.sources.get(3) else { return false };
    let (least, greatest) = ports.value(alpha).bounds();
    let is_stored_as_it_is = matches!(alpha.kind, Kind::Opacity | Kind::Share | Kind::Constant)
        || (alpha.kind == Kind::Data && alpha.range.is_none());
    let slack = if map.is_truncated { 0.0 } else { SLACK };
    is_stored_as_it_is && if alpha.inverted { greatest <= slack } else { least >= 1.0 - slack }
}

/// The linear light of a value in the sRGB encoding.
pub(crate) fn linear<'b>(pass: &'b PassBuilder, encoded: Float<'b>) -> Float<'b> {
    let encoded = encoded.clamp(0.0, 1.0);
    encoded.le(0.04045).select(encoded / 12.92, ((encoded + 0.055) / 1.055).pow(pass.float(2.4)))
}

/// ⌊x · `greatest` + `offset`⌋ with x limited to 0..=1. No offset in use is near enough to 1 for
/// the sum to round past `greatest`.
fn code<'b>(x: Float<'b>, greatest: f32, offset: Float<'b>) -> Int<'b> {
    (x.clamp(0.0, 1.0) * greatest + offset).to_int()
}

/// ⌊255 · x⌋, with x limited to 0..=1 and rounded towards zero to a half float. The product is exact, and every subnormal half
/// gives 0.
fn truncated(x: Float<'_>) -> Int<'_> {
    const HALF_PRECISION: u32 = u32::MAX << 13;
    ((x.clamp(0.0, 1.0).to_bits() & HALF_PRECISION).as_float_bits().clamp(0.0, 1.0) * 255.0).to_int()
}

/// The code of x, which is limited to −1..=1. Both signs have as many codes and round alike, so 0 is exact.
///
/// In a format that has no sign it is biased: 8 bits hold −1, 0 and 1 as 1, 128 and 255.
fn signed_code<'b>(pass: &'b PassBuilder, x: Float<'b>, texel: Texel) -> Int<'b> {
    let zero = 1_u32 << (texel.bits - 1);
    let magnitude = code(x.abs(), (zero - 1) as f32, pass.float(0.5));
    let biased = x.lt(0.0).select_int(pass.int(zero) - magnitude, magnitude + zero);
    if texel.is_signed { biased ^ zero } else { biased }
}

/// The texel's threshold in a 4×4 Bayer matrix, whose entries interleave the bits of x ⊕ y and y
/// in reverse.
fn dither([x, y]: [Int<'_>; 2]) -> Float<'_> {
    let crossed = x ^ y;
    let entry = ((y & 1) << 2 | (y & 2) >> 1) | ((crossed & 1) << 3 | crossed & 2);
    (entry.to_float() + 0.5) * 0.0625
}

/// The bits of the nearest half float, ties to even. What is too large becomes ±65504.
fn half<'b>(pass: &'b PassBuilder, x: Float<'b>) -> Int<'b> {
    const LEAST_NORMAL: f32 = 1.0 / 16384.0;
    const BIAS_DIFFERENCE: u32 = (127 - 15) << 23;
    let magnitude = x.abs().min(65504.0);
    let rebased = magnitude.to_bits() - BIAS_DIFFERENCE;
    let normal = (rebased + 0xfff + (rebased >> 13 & 1)) >> 13;
    // Floats just above ½ are as far apart as subnormal halves, so the addition does the rounding.
    let subnormal = (magnitude + 0.5).to_bits() - 0.5f32.to_bits();
    let unsigned = magnitude.lt(LEAST_NORMAL).select_int(subnormal, normal);
    unsigned | (x.lt(0.0) & pass.int(0).lt(unsigned)).select_int(0x8000, 0)
}

#[cfg(test)]
mod tests {
    use half::f16;
    use matbake_interp::Interpreter;
    use matbake_ir::{Backend, Input, Parallelism, PlaneId, Program, Size, Target, Type, domain};

    use super::*;

    #[test]
    fn halves_round_to_nearest_even_and_saturate() {
        // Every half, every tie between two, and the floats on either side of each.
        let exact = |bits: u16| f16::from_bits(bits).to_f32();
        let marks = (0..0x7bff).flat_map(|bits| [exact(bits), (exact(bits) + exact(bits + 1)) / 2.0]);
        let marks = marks.chain([65504.0, 65520.0, 65536.0, 1e18, 1e-20]);
        let mut floats: Vec<f32> =
            marks.flat_map(|x| [x.next_down(), x, x.next_up()]).flat_map(|x| [x, -x]).map(domain::admit).collect();
        let size = Size::new(1024, floats.len().div_ceil(1024) as u32);
        floats.resize(size.texels(), 0.0);

        let (pass, mut program) = (PassBuilder::new(size), Program::default());
        program.inputs.push(Input { size, ty: Type::F32 });
        pass.store(Target::Output("half".into()), half(&pass, pass.tap(PlaneId(0), [0, 0])).value());
        pass.finish(&mut program);
        let inputs = [bytemuck::cast_slice(&floats)];
        let found = Interpreter.evaluate_on(&program.verify().unwrap(), &inputs, Parallelism::Inline).unwrap();

        for (&x, &found) in floats.iter().zip(&found[0]) {
            let nearest = f16::from_f32(x.clamp(-65504.0, 65504.0));
            assert_eq!(found, if nearest == f16::ZERO { 0 } else { nearest.to_bits().into() }, "{x:e}");
        }
    }
}
