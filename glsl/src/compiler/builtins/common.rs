//! The common, exponential, trigonometric and relational functions.

use std::f32::consts::PI;

use matbake_ir::build::{Float, Mask};

use super::common_type;
use crate::compiler::Compiler;
use crate::compiler::types::Ty;
use crate::compiler::value::Val;
use crate::math::{self, int};
use crate::syntax::tree::{Base, Binary};

/// √(1 − x²), factored so that it is accurate near ±1.
fn other_leg(x: Float<'_>) -> Float<'_> {
    ((1.0 - x) * (x + 1.0)).sqrt()
}

fn of_one_float<'b>(name: &str, x: Float<'b>) -> Option<Float<'b>> {
    Some(match name {
        "floor" => x.floor(),
        "fract" => math::fract(x),
        "sin" => math::sin(x),
        "cos" => math::cos(x),
        "abs" => x.abs(),
        "sqrt" => x.sqrt(),
        "ceil" => -(-x).floor(),
        "trunc" => math::trunc(x),
        "round" | "roundEven" => math::round(x),
        "sign" => math::sign(x),
        "exp" => math::exp(x),
        "log" => math::log(x),
        "exp2" => x.exp2(),
        "log2" => x.log2(),
        "inversesqrt" => math::reciprocal(x.sqrt()),
        "radians" => x * (PI / 180.0),
        "degrees" => x * (180.0 / PI),
        "tan" => math::divide(math::sin(x), math::cos(x)),
        "asin" => x.atan2(other_leg(x)),
        "acos" => other_leg(x).atan2(x),
        "atan" => x.atan2(x.builder().float(1.0)),
        "sinh" => (math::exp(x) - math::exp(-x)) * 0.5,
        "cosh" => (math::exp(x) + math::exp(-x)) * 0.5,
        "tanh" => {
            let grown = math::exp(x.clamp(-10.0, 10.0) * 2.0);
            (grown - 1.0) / (grown + 1.0)
        }
        "asinh" => math::odd(x, |x| math::log(x + (x * x + 1.0).sqrt())),
        "acosh" => math::log(x + (x * x - 1.0).sqrt()),
        "atanh" => math::log(math::divide(x + 1.0, 1.0 - x)) * 0.5,
        _ => return None,
    })
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn common(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        if arguments.first()?.ty.base()? != Base::Float
            && let Some(result) = self.of_integers(name, arguments)
        {
            return Some(result);
        }
        if let [only] = arguments
            && let Some(floats) = self.floats(only)
            && let Some(results) = floats.into_iter().map(|x| of_one_float(name, x)).collect::<Option<Vec<_>>>()
        {
            return Some(Val::floats(results));
        }
        match name {
            "min" => self.each_float(arguments, |[a, b]| a.min(b)),
            "max" => self.each_float(arguments, |[a, b]| a.max(b)),
            "clamp" => self.each_float(arguments, |[x, least, greatest]| x.clamp(least, greatest)),
            "mod" => self.each_float(arguments, |[a, b]| math::modulo(a, b)),
            "mix" => {
                self.mix_by_bools(arguments).or_else(|| self.each_float(arguments, |[a, b, t]| math::mix(a, b, t)))
            }
            "step" => self.each_float(arguments, |[edge, x]| x.lt(edge).select(0.0, 1.0)),
            "smoothstep" => self.each_float(arguments, |[from, to, x]| math::smoothstep(from, to, x)),
            "pow" => self.each_float(arguments, |[x, y]| math::pow(x, y)),
            "atan" => self.each_float(arguments, |[y, x]| y.atan2(x)),
            "fma" => self.each_float(arguments, |[a, b, c]| a * b + c),
            // Two halves reach exponents that one power of two cannot.
            "ldexp" => self.each_float(arguments, |[x, exponent]| {
                let half = (exponent * 0.5).floor();
                x * half.exp2() * (exponent - half).exp2()
            }),
            "isnan" | "isinf" => self.each(arguments, Base::Float, Base::Bool, |[_]| self.pass.mask(false).value()),
            _ => self.relational(name, arguments),
        }
    }

    fn of_integers(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        let is_signed = arguments[0].ty.base() == Some(Base::Int);
        match name {
            "abs" if is_signed => self.each_int(arguments, None, |[a], _| int::abs(a)),
            "sign" if is_signed => self.each_int(arguments, None, |[a], _| int::sign(a)),
            "min" => self.each_int(arguments, None, |[a, b], is_signed| int::min(a, b, is_signed)),
            "max" => self.each_int(arguments, None, |[a, b], is_signed| int::max(a, b, is_signed)),
            "clamp" => self.each_int(arguments, None, |[x, least, greatest], is_signed| {
                int::min(int::max(x, least, is_signed), greatest, is_signed)
            }),
            _ => None,
        }
    }

    fn mix_by_bools(&self, arguments: &[Val]) -> Option<Val> {
        let [off, on, choice @ Val { ty: Ty::Vector(Base::Bool, choices), .. }] = arguments else { return None };
        let (base, size) =
            common_type(&arguments[..2]).filter(|&(_, size)| [1, size].contains(&usize::from(*choices)))?;
        let [off, on] = [off, on].map(|value| self.with_base(value.clone(), base));
        let chosen = |lane: usize| self.select(self.mask(choice.spread(lane)), on.spread(lane), off.spread(lane));
        Some(Val::vector(base, (0..size).map(chosen)))
    }

    fn relational(&self, name: &str, arguments: &[Val]) -> Option<Val> {
        let reduced = |start: bool, combine: fn(Mask<'b>, Mask<'b>) -> Mask<'b>| {
            let [Val { ty: Ty::Vector(Base::Bool, _), lanes }] = arguments else { return None };
            Some(Val::bool(lanes.iter().map(|&lane| self.mask(lane)).fold(self.pass.mask(start), combine)))
        };
        let operator = match name {
            "lessThan" => Binary::Lt,
            "lessThanEqual" => Binary::Le,
            "greaterThan" => Binary::Gt,
            "greaterThanEqual" => Binary::Ge,
            "equal" => Binary::Eq,
            "notEqual" => Binary::Ne,
            "any" => return reduced(false, |a, b| a | b),
            "all" => return reduced(true, |a, b| a & b),
            "not" => return self.each(arguments, Base::Bool, Base::Bool, |[a]| (!self.mask(a)).value()),
            _ => return None,
        };
        let base = Some(common_type(arguments)?.0)
            .filter(|&base| base != Base::Bool || matches!(operator, Binary::Eq | Binary::Ne))?;
        self.each(arguments, base, Base::Bool, |[a, b]| self.on_scalars(operator, base, a, b))
    }
}
