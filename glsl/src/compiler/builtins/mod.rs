//! The built-in functions. A function here gives `None` if it does not have the name, or the arguments do not fit it.
//!
//! A scalar is accepted for any vector of a function that works component by component, which is a little more than GLSL allows.

mod bits;
mod common;
mod derivatives;
mod geometry;
mod textures;

use matbake_ir::Value as Lane;
use matbake_ir::build::{Float, Int};

use super::calls::Results;
use super::types::Ty;
use super::value::Val;
use super::{Compiler, Outcome};
use crate::syntax::tree::Base;

/// The position from which on a built-in function's parameters are `out`, if it has any.
pub(super) fn first_output(name: &str) -> Option<usize> {
    match name {
        "modf" | "frexp" => Some(1),
        "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended" => Some(2),
        _ => None,
    }
}

/// The widest type of the components of these scalars and vectors, and the size that the vectors share.
fn common_type(arguments: &[Val]) -> Option<(Base, usize)> {
    let (mut widest, mut size) = (arguments.first()?.ty.base()?, 1);
    for argument in arguments {
        let Ty::Vector(base, own) = argument.ty else { return None };
        if (base == Base::Bool) != (widest == Base::Bool) || (own > 1 && size > 1 && own != size) {
            return None;
        }
        (widest, size) = (widest.max(base), size.max(own));
    }
    Some((widest, size.into()))
}

impl<'b> Compiler<'_, 'b> {
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Results>> {
        if let Some(first) = first_output(name) {
            let (inputs, outputs) = arguments.split_at(first.min(arguments.len()));
            let results = self.with_outputs(name, inputs).filter(|(_, values)| values.len() == outputs.len());
            return Ok(results.map(|(result, values)| (result, (first..).zip(values).collect())));
        }
        let result = match self.common(name, arguments).or_else(|| self.geometry(name, arguments)) {
            Some(result) => Some(result),
            None if name.starts_with("tex") => self.texture_function(name, arguments)?,
            None if name.starts_with("dFd") || name.starts_with("fwidth") => {
                self.derivative_function(name, arguments)?
            }
            None => self.bit_function(name, arguments),
        };
        Ok(result.map(|result| (result, Vec::new())))
    }

    /// Applies an operation to each component of `N` arguments, once they are converted to `base`.
    fn each<const N: usize>(
        &self,
        arguments: &[Val],
        base: Base,
        result: Base,
        operation: impl Fn([Lane; N]) -> Lane,
    ) -> Option<Val> {
        let (widest, size) = common_type(arguments)?;
        let arguments =
            <&[Val; N]>::try_from(arguments).ok().filter(|_| Ty::Vector(widest, 1).converts_to(Ty::Vector(base, 1)))?;
        let arguments = arguments.each_ref().map(|argument| self.with_base(argument.clone(), base));
        Some(Val::vector(
            result,
            (0..size).map(|lane| operation(arguments.each_ref().map(|argument| argument.spread(lane)))),
        ))
    }

    fn each_float<const N: usize>(
        &self,
        arguments: &[Val],
        operation: impl Fn([Float<'b>; N]) -> Float<'b>,
    ) -> Option<Val> {
        self.each(arguments, Base::Float, Base::Float, |lanes: [Lane; N]| {
            operation(lanes.map(|lane| self.float(lane))).value()
        })
    }

    /// The operation is also told whether the integers are signed. The result has their type, unless another is given.
    fn each_int<const N: usize>(
        &self,
        arguments: &[Val],
        result: Option<Base>,
        operation: impl Fn([Int<'b>; N], bool) -> Int<'b>,
    ) -> Option<Val> {
        let base = Some(common_type(arguments)?.0).filter(|base| matches!(base, Base::Int | Base::Uint))?;
        let on_lanes = |lanes: [Lane; N]| operation(lanes.map(|lane| self.int(lane)), base == Base::Int).value();
        self.each(arguments, base, result.unwrap_or(base), on_lanes)
    }

    /// The components of a scalar or a vector that converts to floats.
    fn floats(&self, value: &Val) -> Option<Vec<Float<'b>>> {
        let Ty::Vector(base @ (Base::Int | Base::Uint | Base::Float), _) = value.ty else { return None };
        Some(value.lanes.iter().map(|&lane| self.float(self.cast(lane, base, Base::Float))).collect())
    }
}
