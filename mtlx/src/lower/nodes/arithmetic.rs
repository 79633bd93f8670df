//! Arithmetic and logic, lane by lane.

use matbake_ir::build::Float;

use crate::lower::call::Call;
use crate::lower::number::{Number, choose};
use crate::lower::vector::Vector;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let get = |input| call.vector(input);
    let unary = |function: fn(Number<'b>) -> Number<'b>| get("in").map(function);
    let binary = |function: fn(Number<'b>, Number<'b>) -> Number<'b>| get("in1").zip(get("in2"), function);
    Some(match call.kind() {
        "add" => binary(|a, b| a + b),
        "subtract" => binary(|a, b| a - b),
        "multiply" => binary(|a, b| a * b),
        "divide" => binary(|a, b| a / b),
        "modulo" => binary(|a, b| a.modulo(b)),
        "power" => binary(|a, b| a.pow(b)),
        "safepower" => binary(Number::signed_pow),
        "min" => binary(|a, b| a.min(b)),
        "max" => binary(|a, b| a.max(b)),
        "and" => binary(|a, b| (a.is_set() & b.is_set()).into()),
        "or" => binary(|a, b| (a.is_set() | b.is_set()).into()),
        "xor" => binary(|a, b| (a - b).abs()),
        "not" => unary(|a| 1.0 - a),
        "absval" => unary(Number::abs),
        "sign" => unary(Number::sign),
        "floor" => unary(Number::floor),
        "ceil" => unary(Number::ceil),
        "round" => unary(Number::round),
        "fract" => unary(Number::fract),
        "sqrt" => unary(Number::sqrt),
        "ln" => unary(Number::ln),
        "exp" => unary(Number::exp),
        "sin" => unary(|a| a.map(|a| a.sin().clamp(-1.0, 1.0))),
        "cos" => unary(|a| a.map(|a| a.cos().clamp(-1.0, 1.0))),
        "tan" => unary(|a| a.map(Float::sin) / a.map(Float::cos)),
        "asin" => unary(Number::asin),
        "acos" => unary(Number::acos),
        "atan2" => get("iny").zip(get("inx"), |y, x| y.zip(x, Float::atan2)),
        "trianglewave" => unary(|a| 0.5 - (a.abs().fract() - 0.5).abs()),
        "invert" => get("amount") - get("in"),
        "clamp" => get("in").zip3(get("low"), get("high"), |a, low, high| a.clamp(low, high)),
        "smoothstep" => get("in").zip3(get("low"), get("high"), Number::smoothstep),
        "contrast" => (get("in") - get("pivot")) * get("amount") + get("pivot"),
        "remap" => {
            let (span, low) = (get("outhigh") - get("outlow"), get("inlow"));
            get("outlow") + (get("in") - low) * span / (get("inhigh") - low)
        }
        "range" => {
            let share = (get("in") - get("inlow")) / (get("inhigh") - get("inlow"));
            let share = share.zip(get("gamma"), |share, gamma| share.signed_pow(call.literal(1.0) / gamma));
            let clamps = call.number("doclamp");
            share.zip3(get("outlow"), get("outhigh"), |share, low, high| spread(share, [low, high], clamps))
        }
        "frame" | "time" => call.literal(0.0).into(),
        _ => return None,
    })
}

/// A share of the way from `low` to `high`, which is limited to them if `clamps` is true.
pub fn spread<'b>(share: Number<'b>, [low, high]: [Number<'b>; 2], clamps: Number<'b>) -> Number<'b> {
    let value = low + share * (high - low);
    choose(clamps.is_set(), value.clamp(low, high), value)
}
