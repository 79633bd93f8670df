//! Turns a texel's floats into the words of its maps. It is done in ops, so every backend rounds alike.

use matbake_ir::build::{Float, Int, PassBuilder};

use crate::options::NODE;
use crate::{BakeError, Format};

/// The lanes of each port at one texel.
pub(crate) struct Ports<'b> {
    pub pass: &'b PassBuilder,
    pub named: Vec<(String, Vec<Float<'b>>)>,
}

/// A map's format, and the words of its texel.
type Encoded<'b> = (Format, Vec<Int<'b>>);

impl<'b> Ports<'b> {
    pub fn get(&self, port: &str) -> Option<&[Float<'b>]> {
        self.named.iter().find(|(name, _)| name == port).map(|(_, lanes)| &lanes[..])
    }

    /// The first lanes of a port. A float fills them all, and so does `unbound` if there is no port.
    fn lanes<const N: usize>(&self, port: &str, unbound: f32) -> [Float<'b>; N] {
        let lanes = self.get(port).unwrap_or_default();
        std::array::from_fn(|at| lanes.get(at).or(lanes.first()).copied().unwrap_or_else(|| self.pass.float(unbound)))
    }

    pub fn material_map(&self, map: &str) -> Result<Encoded<'b>, BakeError> {
        let (pass, one) = (self.pass, self.pass.float(1.0));
        let scalar = |port: &str, unbound: f32| self.lanes::<1>(port, unbound)[0];
        Ok(match map {
            "base" => {
                let offset = dither(pass);
                let [red, green, blue] = self.lanes("base_color", 0.5).map(|light| code(light.srgb(), 255.0, offset));
                (Format::Rgba8Srgb, vec![pack(pass, [red, green, blue, scalar("opacity", 1.0).to_unorm8()])])
            }
            "normal" => {
                let [x, y, z] = self.lanes("normal", 0.0).map(|lane| lane * 0.5 + 0.5);
                self.rgba8(Format::Rgba8Unorm, [x, y, z, one])
            }
            "orm" => {
                let channels = [scalar("occlusion", 1.0), scalar("roughness", 0.8), scalar("metallic", 0.0), one];
                self.rgba8(Format::Rgba8Unorm, channels)
            }
            "height" => (Format::R16Unorm, vec![code(scalar("height", 0.0), 65535.0, pass.float(0.5))]),
            "emissive" => {
                let [red, green, blue] = self.lanes("emissive", 0.0).map(|light| half(pass, light));
                (Format::Rgba16Float, vec![red | green << 16, blue | half(pass, one) << 16])
            }
            NODE => match *self.get(NODE).unwrap_or_default() {
                [red, green, blue] => self.rgba8(Format::Rgba8Srgb, [red.srgb(), green.srgb(), blue.srgb(), one]),
                _ => self.as_it_is(NODE, Format::Rgba8Unorm)?,
            },
            _ => return Err(BakeError::Internal(format!("the map `{map}` has no encoding"))),
        })
    }

    /// A molen graph computes its colours in their encoding.
    pub fn molen_map(&self, map: &str) -> Result<Encoded<'b>, BakeError> {
        let is_colour = matches!(map, "baseColor" | "emissive");
        self.as_it_is(map, if is_colour { Format::Rgba8Srgb } else { Format::Rgba8Unorm })
    }

    fn as_it_is(&self, port: &str, format: Format) -> Result<Encoded<'b>, BakeError> {
        let channels = match *self.get(port).unwrap_or_default() {
            [grey] => [grey, grey, grey, self.pass.float(1.0)],
            [red, green] => [red, green, self.pass.float(0.0), self.pass.float(1.0)],
            [red, green, blue] => [red, green, blue, self.pass.float(1.0)],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => return Err(BakeError::Internal(format!("`{port}` was not lowered to a texel"))),
        };
        Ok(self.rgba8(format, channels))
    }

    fn rgba8(&self, format: Format, channels: [Float<'b>; 4]) -> Encoded<'b> {
        (format, vec![pack(self.pass, channels.map(Float::to_unorm8))])
    }
}

/// Red goes in the low byte.
fn pack<'b>(pass: &'b PassBuilder, codes: [Int<'b>; 4]) -> Int<'b> {
    // Alpha goes first: it is usually constant, and then joins any other constant channels.
    codes.into_iter().zip([0, 8, 16, 24]).rev().fold(pass.int(0), |texel, (code, shift)| texel | code << shift)
}

/// ⌊x · `greatest` + `offset`⌋ with x limited to 0..=1. No offset in use is near enough to 1 for
/// the sum to round past `greatest`.
fn code<'b>(x: Float<'b>, greatest: f32, offset: Float<'b>) -> Int<'b> {
    (x.clamp(0.0, 1.0) * greatest + offset).to_int()
}

/// The texel's threshold in a 4×4 Bayer matrix, whose entries interleave the bits of x ⊕ y and y
/// in reverse.
fn dither(pass: &PassBuilder) -> Float<'_> {
    let (crossed, y) = (pass.x() ^ pass.y(), pass.y());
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
