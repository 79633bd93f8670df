//! `height-to-normal`.

use super::{Inputs, Kind};
use crate::molen::json::{Json, Limits, Read};
use crate::molen::lower::Sampler;
use crate::molen::real::Real;
use crate::molen::signal::Signal;

#[derive(Debug)]
struct HeightToNormal {
    strength: f64,
}

pub(super) fn read(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    let strength = params.object(&["strength"])?.number("strength", 1.0, Limits::UpTo(100.0))?;
    Ok(Box::new(HeightToNormal { strength }))
}

impl Kind for HeightToNormal {
    fn inputs(&self) -> Inputs {
        Inputs::One
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let [x, y] = [0, 1].map(|axis| {
            let fall = at.neighbour(axis, -1).scalar() - at.neighbour(axis, 1).scalar();
            fall * (f64::from(at.side(axis)) * 0.5 * self.strength)
        });
        let half_z = 0.5 / (x * x + y * y + 1.0).sqrt();
        Signal::Color([x * half_z + 0.5, y * half_z + 0.5, half_z + 0.5, Real::Exact(1.0)])
    }
}
