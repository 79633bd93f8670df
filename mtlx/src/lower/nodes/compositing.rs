//! Blends of a foreground and a background.

use crate::lower::call::Call;
use crate::lower::number::{Number, choose};
use crate::lower::pass::Mode;
use crate::lower::vector::Vector;

/// `burn`, `dodge` and `disjointover` give 0 where their divisor is smaller.
const LEAST_DIVISOR: f32 = 1e-8;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let get = |input| call.vector(input);
    match call.kind() {
        "premult" => return Some(get("in").with_rgb(|rgb| rgb * get("in")[3])),
        "unpremult" => return Some(get("in").with_rgb(|rgb| rgb / get("in")[3])),
        "inside" => return Some(get("in") * get("mask")),
        "outside" => return Some(get("in") * (1.0 - get("mask"))),
        _ if !call.has("fg") => return None,
        _ => {}
    }
    let (fg, bg, amount) = (get("fg"), get("bg"), get("mix"));
    let (f, b) = (fg[3], bg[3]);
    let mixed = |result: Vector<'b>| bg.zip3(result, amount, |from, to, share| mix(call, from, to, share));
    let unless_tiny = |divisor: Vector<'b>, result: Vector<'b>| {
        mixed(result).zip(divisor, |lane, divisor| choose(divisor.abs().lt(LEAST_DIVISOR), 0.0, lane))
    };
    let quotient = |a: Vector<'b>, b: Vector<'b>| a.zip(b, |a, b| a.zip(b, |a, b| a / b));
    let with_alpha = |rgb: Vector<'b>, alpha| Vector::from([rgb[0], rgb[1], rgb[2], alpha]);
    Some(mixed(match call.kind() {
        "burn" => return Some(unless_tiny(fg, 1.0 - quotient(1.0 - bg, fg))),
        "dodge" => return Some(unless_tiny(1.0 - fg, quotient(bg, 1.0 - fg))),
        "mix" => fg,
        "plus" => bg + fg,
        "minus" => bg - fg,
        "difference" => (bg - fg).map(Number::abs),
        "screen" => 1.0 - (1.0 - fg) * (1.0 - bg),
        "overlay" => fg.zip(bg, |fg, bg| choose(bg.ge(0.5), 1.0 - (1.0 - bg) * (1.0 - fg) * 2.0, fg * bg * 2.0)),
        "in" => fg * b,
        "mask" => bg * f,
        "out" => fg * (1.0 - b),
        "over" => fg + bg * (1.0 - f),
        "matte" => with_alpha(fg * f, f) + bg * (1.0 - f),
        "disjointover" => {
            let overlapping = (fg + bg * (1.0 - f).zip(b, |room, b| room / b)).or_else(!b.abs().lt(LEAST_DIVISOR), 0.0);
            with_alpha((fg + bg).or_else((f + b).le(1.0), overlapping), (f + b).min(1.0))
        }
        _ => return None,
    }))
}

/// Interval arithmetic does not see that a mix stays between its ends, so a survey is told.
fn mix<'b>(call: Call<'_, 'b>, from: Number<'b>, to: Number<'b>, share: Number<'b>) -> Number<'b> {
    let (mixed, (least, greatest)) = (from.mix(to, share), share.float.bounds());
    if !matches!(call.mode(), Mode::Survey | Mode::Measure) || least < 0.0 || greatest > 1.0 {
        return mixed;
    }
    mixed.map(|mixed| mixed.clamp(from.float.min(to.float), from.float.max(to.float)))
}
