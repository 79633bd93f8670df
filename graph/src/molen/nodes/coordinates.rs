//! `uv`, `uv-transform` and `gradient`.

use super::{Inputs, Kind, SCALE};
use crate::molen::json::{Json, Limits, Read};
use crate::molen::lower::Sampler;
use crate::molen::real::Real;
use crate::molen::signal::Signal;

#[derive(Debug)]
struct Uv;

pub(super) fn read_uv(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    params.object(&[])?;
    Ok(Box::new(Uv))
}

impl Kind for Uv {
    fn inputs(&self) -> Inputs {
        Inputs::None
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        Signal::Point(at.uv())
    }
}

#[derive(Debug)]
struct Transform {
    scale: f64,
    offset: [f64; 2],
    rotation: [f64; 2],
}

pub(super) fn read_transform(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    let params = params.object(&["scale", "offset", "rotateDeg"])?;
    Ok(Box::new(Transform {
        scale: params.number("scale", 1.0, SCALE)?,
        offset: params.optional("offset").map_or(Ok([0.0; 2]), |json| json.array(|item| item.number(Limits::Any)))?,
        rotation: direction(params.number("rotateDeg", 0.0, Limits::Any)?),
    }))
}

impl Kind for Transform {
    fn inputs(&self) -> Inputs {
        Inputs::Point
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let (point, [cos, sin]) = (at.point(), self.rotation);
        let [a, b] = point.map(|along| along - 0.5);
        let turned = [a * cos - b * sin + 0.5, a * sin + b * cos + 0.5];
        Signal::Point([0, 1].map(|axis| {
            let along = if self.rotation == [1.0, 0.0] { turned[axis].or_per_texel(point[axis]) } else { turned[axis] };
            along * self.scale + self.offset[axis]
        }))
    }
}

#[derive(Debug)]
enum Gradient {
    Linear([f64; 2]),
    Radial,
}

pub(super) fn read_gradient(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    let params = params.object(&["kind", "angleDeg"])?;
    let radial = params.choice("kind", &[("linear", false), ("radial", true)])?;
    let along = direction(params.number("angleDeg", 0.0, Limits::Any)?);
    Ok(Box::new(if radial { Gradient::Radial } else { Gradient::Linear(along) }))
}

impl Kind for Gradient {
    fn inputs(&self) -> Inputs {
        Inputs::None
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let [u, v] = at.uv();
        let squared = |along: Real<'b>| (along - 0.5) * (along - 0.5);
        let value = match *self {
            Self::Linear([cos, sin]) => u * cos + v * sin,
            Self::Radial => (squared(u) + squared(v)).sqrt() * 2.0,
        };
        Signal::Scalar(value.saturate())
    }
}

/// The cosine and sine of an angle. They are exact at quarter turns, where a trace of the other
/// axis would make a value per texel that is really per column or per row.
fn direction(degrees: f64) -> [f64; 2] {
    let radians = degrees * std::f64::consts::PI / 180.0;
    let at_quarter_turn = degrees % 90.0 == 0.0 && degrees.abs() < 1e6;
    [libm::cos(radians), libm::sin(radians)].map(|x| if at_quarter_turn { x.round() } else { x })
}
