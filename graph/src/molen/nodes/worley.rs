//! `worley`.

use super::noise::Cell;
use super::{Inputs, Kind, SCALE, UNIT};
use crate::molen::json::{Json, Read};
use crate::molen::lower::Sampler;
use crate::molen::real::Real;
use crate::molen::signal::Signal;

#[derive(Debug)]
struct Worley {
    scale: f64,
    jitter: f64,
    output: Output,
}

#[derive(Clone, Copy, Debug)]
enum Output {
    Nearest,
    Second,
    Gap,
}

pub(super) fn read(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    let params = params.object(&["scale", "jitter", "output"])?;
    Ok(Box::new(Worley {
        scale: params.number("scale", 4.0, SCALE)?,
        jitter: params.number("jitter", 1.0, UNIT)?,
        output: params.choice("output", &[("f1", Output::Nearest), ("f2", Output::Second), ("f2-f1", Output::Gap)])?,
    }))
}

impl Kind for Worley {
    fn inputs(&self) -> Inputs {
        Inputs::Point
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let cell = Cell::new(at.point().map(|along| (along * self.scale).term(at.builder())));
        let seeds = [at.seed(), at.seed().wrapping_add(7919)];
        // Squared distances, measured from the cell's corner so that large coordinates cancel first.
        let (mut nearest, mut second) = (at.builder().term(f32::MAX), at.builder().term(f32::MAX));
        for step in [-1.0, 0.0, 1.0].into_iter().flat_map(|row| [[-1.0, row], [0.0, row], [1.0, row]]) {
            let site = |axis: usize| cell.hash(step, seeds[axis]) * self.jitter as f32 + step[axis];
            let [x, y] = [0, 1].map(|axis| site(axis) - cell.within[axis]);
            let squared = x * x + y * y;
            second = second.min(squared.max(nearest));
            nearest = nearest.min(squared);
        }
        let distance = match self.output {
            Output::Nearest => nearest.sqrt(),
            Output::Second => second.sqrt(),
            Output::Gap => second.sqrt() - nearest.sqrt(),
        };
        Signal::Scalar(Real::Field(distance.min(1.0)))
    }
}
