//! Ramps and splits.

use std::f32::consts::TAU;

use matbake_ir::build::Float;

use super::lanes::switch;
use crate::lower::call::Call;
use crate::lower::number::Number;
use crate::lower::vector::Vector;

/// The colours of a `ramp`.
const STOPS: usize = 10;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let get = |input| call.vector(input);
    let along = |axis: usize| get("texcoord")[axis].clamp(0.0, 1.0);
    Some(match call.kind() {
        "ramplr" => get("valuel").mix(get("valuer"), along(0)),
        "ramptb" => get("valueb").mix(get("valuet"), along(1)),
        "ramp4" => {
            get("valuebl").mix(get("valuebr"), along(0)).mix(get("valuetl").mix(get("valuetr"), along(0)), along(1))
        }
        "splitlr" => get("valuel").mix(get("valuer"), split(call, 0)),
        "splittb" => get("valueb").mix(get("valuet"), split(call, 1)),
        "ramp_gradient" => interval(call, call.number("x"), 1, call.number("interval_num"), get("prev_color")),
        "ramp" => {
            let at = position(get("texcoord"), call.number("type"));
            (1..STOPS).fold(get("color1"), |before, stop| interval(call, at, stop, call.literal(stop as f32), before))
        }
        _ => return None,
    })
}

/// A step at the centre, which is as wide as a texel.
fn split<'b>(call: Call<'_, 'b>, axis: usize) -> Number<'b> {
    let at = call.sloped(|call| call.vector("texcoord")[axis].into());
    let [across, up] = at.slopes.map(|slope| slope[0]);
    let (centre, reach) = (call.number("center"), ((across * across + up * up) * 0.5).map(Float::sqrt));
    at.value[0].smoothstep(centre - reach, centre + reach)
}

/// How far along a ramp a place is: across, around the middle, or out from it in circles or in squares.
fn position<'b>(uv: Vector<'b>, shape: Number<'b>) -> Number<'b> {
    let offset = uv - 0.5;
    let of_shape = |shape: usize| {
        vec![match shape {
            0 => uv[0],
            1 => offset[0].zip(offset[1], Float::atan2) * (1.0 / TAU) + 0.5,
            // MaterialX's √2 has three decimals.
            2 => (offset * 1.414).length(),
            _ => offset[0].abs().max(offset[1].abs()) * 2.0,
        }]
    };
    switch(shape, 4, 1, of_shape)[0]
}

/// The colour between a stop and the next if `at` is past the first, and otherwise `before`. `number` counts the intervals.
fn interval<'b>(call: Call<'_, 'b>, at: Number<'b>, stop: usize, number: Number<'b>, before: Vector<'b>) -> Vector<'b> {
    let is_used = number.lt(call.number("num_intervals"));
    if is_used.constant() == Some(false) {
        return before;
    }
    let [low, high] = [stop, stop + 1].map(|stop| call.number(&format!("interval{stop}")));
    let [from, to] = [stop, stop + 1].map(|stop| call.vector(&format!("color{stop}")));
    let interpolated = |interpolation: usize| {
        let color = match interpolation {
            0 => from.mix(to, (at.clamp(low, high) - low) / (high - low)),
            1 => from.mix(to, at.smoothstep(low, high)),
            _ => from.or_else(at.lt(high), to),
        };
        color.lanes().to_vec()
    };
    let color = switch(call.number("interpolation"), 3, 4, interpolated);
    Vector::from_fn(4, |lane| color[lane]).or_else(is_used & at.gt(low), before)
}
