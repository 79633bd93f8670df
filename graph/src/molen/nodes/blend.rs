//! `blend`.

use super::{Inputs, Kind, UNIT};
use crate::molen::json::{Json, Read};
use crate::molen::lower::Sampler;
use crate::molen::signal::Signal;

#[derive(Debug)]
struct Blend {
    mode: Mode,
    factor: f64,
}

#[derive(Clone, Copy, Debug)]
enum Mode {
    Mix,
    Multiply,
    Add,
    Screen,
    Overlay,
}

pub(super) fn read(params: &Json<'_>) -> Read<Box<dyn Kind>> {
    use Mode::*;
    let params = params.object(&["mode", "factor"])?;
    let modes = [("mix", Mix), ("multiply", Multiply), ("add", Add), ("screen", Screen), ("overlay", Overlay)];
    Ok(Box::new(Blend { mode: params.choice("mode", &modes)?, factor: params.number("factor", 0.5, UNIT)? }))
}

impl Kind for Blend {
    fn inputs(&self) -> Inputs {
        Inputs::Two
    }

    fn lower<'b>(&self, at: &mut Sampler<'_, '_, 'b>) -> Signal<'b> {
        let (mut channels, top) = (at.input().color(), at.second_input().color());
        for (channel, b) in channels[..3].iter_mut().zip(top) {
            let a = *channel;
            let blended = match self.mode {
                Mode::Mix => b,
                Mode::Multiply => a * b,
                Mode::Add => a + b,
                Mode::Screen => 1.0 - (1.0 - a) * (1.0 - b),
                Mode::Overlay => a.at_least(0.5).select(1.0 - (1.0 - a) * 2.0 * (1.0 - b), a * 2.0 * b),
            };
            *channel = a.lerp(blended, self.factor);
        }
        Signal::Color(channels)
    }
}
