//! The noise nodes, and those that draw random values.

use matbake_ir::build::Float;

use super::arithmetic::spread;
use super::color::from_hsv;
use super::hash::{Hasher, cell_of};
use super::lanes::switch;
use super::perlin::{GREATEST, Octaves, perlin};
use super::worley::worley;
use crate::lower::call::Call;
use crate::lower::number::Number;
use crate::lower::vector::{ToVector, Vector};
use crate::standard::Type;

/// Where the extra lane of a noise, and of a fractal, is read.
const NOISE_OFFSET: [f32; 3] = [19.0, 73.0, 29.0];
const FRACTAL_OFFSET: [f32; 3] = [19.0, 193.0, 17.0];

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let (noise, lanes) = (Noise { call, hasher: Hasher(call.lowering.shared.seed) }, call.ty().lanes());
    let point = || call.vector(if call.has("texcoord") { "texcoord" } else { "position" });
    let number = |input| call.number(input);
    Some(match call.kind() {
        "noise2d" | "noise3d" => noise.perlin(point(), lanes) * call.vector("amplitude") + number("pivot"),
        "fractal2d" | "fractal3d" => noise.fractal(point(), lanes) * call.vector("amplitude"),
        "cellnoise2d" | "cellnoise3d" => noise.cell(point()).into(),
        "worleynoise2d" | "worleynoise3d" => noise.worley(point(), lanes),
        "unifiednoise2d" | "unifiednoise3d" => {
            noise.unified(point() * call.vector("freq") + call.vector("offset")).into()
        }
        "randomfloat" => {
            let key = if call.link("in").ty == Type::Float { number("in") * 4096.0 } else { number("in") };
            spread(noise.cell([key, number("seed")].into()), ["min", "max"].map(number), call.literal(1.0)).into()
        }
        "randomcolor" => {
            let draw = |salt: f32, ends: [&'static str; 2]| {
                let share = noise.cell([number("in") * 4096.0, (number("seed") + salt).ceil()].into());
                spread(share, ends.map(number), call.literal(0.0))
            };
            from_hsv(Vector::from([
                draw(413.3, ["huelow", "huehigh"]),
                draw(1522.4, ["saturationlow", "saturationhigh"]),
                draw(1813.8, ["brightnesslow", "brightnesshigh"]),
            ]))
        }
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Noise<'c, 'b> {
    call: Call<'c, 'b>,
    hasher: Hasher,
}

fn floats(point: Vector<'_>) -> Vec<Float<'_>> {
    point.lanes().iter().map(|lane| lane.float).collect()
}

/// A noise is NaN where its point is.
fn at_point<'b>(point: Vector<'b>, lanes: &[Float<'b>]) -> Vector<'b> {
    Vector::from_fn(lanes.len(), |lane| Number::from(lanes[lane]).after(point.sum()))
}

impl<'b> Noise<'_, 'b> {
    fn moved(self, point: Vector<'b>, by: [f32; 3]) -> Vec<Float<'b>> {
        floats(point + by.to_vector(self.call.pass()).first(point.lanes().len()))
    }

    fn perlin(self, point: Vector<'b>, lanes: usize) -> Vector<'b> {
        let mut noise = perlin(self.hasher, &floats(point), lanes.min(3));
        if lanes == 4 {
            noise.extend(perlin(self.hasher, &self.moved(point, NOISE_OFFSET), 1));
        }
        at_point(point, &noise).map(|lane| lane.map(|lane| lane.clamp(-GREATEST, GREATEST)))
    }

    fn fractal(self, point: Vector<'b>, lanes: usize) -> Vector<'b> {
        let [count, lacunarity, diminish] =
            ["octaves", "lacunarity", "diminish"].map(|input| self.call.number(input).stored());
        let (octaves, has_extra) = (Octaves { count, lacunarity, diminish }, lanes.is_multiple_of(2));
        let mut sums = octaves.sum(self.hasher, &floats(point), lanes - usize::from(has_extra));
        if has_extra {
            sums.extend(octaves.sum(self.hasher, &self.moved(point, FRACTAL_OFFSET), 1));
        }
        at_point(point, &sums)
    }

    fn cell(self, point: Vector<'b>) -> Number<'b> {
        self.hasher.unit(&cell_of(&floats(point)), None).into()
    }

    fn worley(self, point: Vector<'b>, lanes: usize) -> Vector<'b> {
        let [jitter, style] = ["jitter", "style"].map(|input| self.call.number(input).stored());
        at_point(point, &worley(self.hasher, &floats(point), jitter, style, lanes))
    }

    fn unified(self, point: Vector<'b>) -> Number<'b> {
        let (call, is_flat) = (self.call, point.lanes().len() == 2);
        // The noises that have no jitter of their own are turned instead.
        let degrees = (call.number("jitter") - 1.0) * 90_000.0;
        let turned = || match is_flat {
            true => point.rotated(degrees),
            false => point.rotated_about([0.1, 1.0, 0.0].to_vector(call.pass()), degrees),
        };
        let of_type = |ty: usize| {
            vec![match ty {
                0 => self.perlin(turned(), 1)[0] * 0.5 + 0.5,
                1 => self.cell(turned()),
                2 => self.worley(point, 1)[0],
                _ => self.fractal(if is_flat { [point[0], point[1], degrees].into() } else { turned() }, 1)[0],
            }]
        };
        let share = switch(call.number("type"), 4, 1, of_type)[0];
        spread(share, [call.number("outmin"), call.number("outmax")], call.number("clampoutput"))
    }
}
