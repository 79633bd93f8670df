//! The functions that read a `sampler2D`. There are no mip levels, so a level, a bias or a gradient changes nothing.

use matbake_ir::build::{Float, Int};

use crate::compiler::types::Ty;
use crate::compiler::value::Val;
use crate::compiler::{Compiler, Outcome};
use crate::math;
use crate::syntax::tree::Base;

impl<'b> Compiler<'_, 'b> {
    pub(super) fn texture_function(&self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let [Val { ty: Ty::Sampler, lanes }, rest @ ..] = arguments else { return Ok(None) };
        match self.bits(lanes[0]) {
            Some(u32::MAX) => self.fail("this sampler was never set"),
            Some(sampler) => Ok(self.read_sampler(name, sampler, rest)),
            None => {
                self.fail("the choice of a sampler must be the same at every texel, and in every round of a large loop")
            }
        }
    }

    fn read_sampler(&self, name: &str, sampler: u32, arguments: &[Val]) -> Option<Val> {
        let pair = |value: &Val| -> Option<[Int<'b>; 2]> {
            (value.ty == Ty::Vector(Base::Int, 2)).then(|| [0, 1].map(|lane| self.int(value.lanes[lane])))
        };
        let is_level = |value: &Val| matches!(value.ty, Ty::Vector(Base::Int | Base::Uint | Base::Float, 1));
        let texel = match (name, arguments) {
            ("textureSize", [level]) if is_level(level) => {
                return Some(Val::vector(
                    Base::Int,
                    self.host.texture_size(sampler)?.map(|side| self.pass.int(side).value()),
                ));
            }
            ("textureQueryLevels", []) => return Some(Val::vector(Base::Int, [self.pass.int(1).value()])),
            ("texelFetch", [at, level]) if is_level(level) => self.host.texel(sampler, pair(at)?)?,
            ("texelFetchOffset", [at, level, offset]) if is_level(level) => {
                let (at, offset) = (pair(at)?, pair(offset)?);
                self.host.texel(sampler, [at[0] + offset[0], at[1] + offset[1]])?
            }
            ("textureGather", [uv, component @ ..]) if component.len() < 2 => {
                let component = match component {
                    [Val { ty: Ty::Vector(Base::Int, 1), lanes }] => self.bits(lanes[0]).filter(|&lane| lane < 4)?,
                    [] => 0,
                    _ => return None,
                };
                self.gather(sampler, self.floats(uv)?.try_into().ok()?, component as usize)?
            }
            (_, [uv, rest @ ..]) => {
                // The name lists what follows the coordinate, in order.
                let name = name.strip_prefix("texture")?.trim_start_matches("2D");
                let (is_projected, name) = name.strip_prefix("Proj").map_or((false, name), |name| (true, name));
                let (has_offset, name) = name.strip_suffix("Offset").map_or((false, name), |name| (true, name));
                let ignored = ["", "Lod", "Grad"].iter().position(|known| *known == name)?;
                let bias = rest.get(ignored + usize::from(has_offset)..)?;
                if bias.len() > usize::from(ignored == 0) || rest.iter().any(|value| self.floats(value).is_none()) {
                    return None;
                }
                let mut uv = match (&self.floats(uv)?[..], is_projected) {
                    (&[u, v], false) => [u, v],
                    (&[u, v, .., w], true) => [math::divide(u, w), math::divide(v, w)],
                    _ => return None,
                };
                if has_offset {
                    let (offset, size) = (pair(&rest[ignored])?, self.host.texture_size(sampler)?);
                    uv = [0, 1].map(|axis| uv[axis] + offset[axis].to_float_signed() / size[axis] as f32);
                }
                self.host.texture(sampler, uv)?
            }
            _ => return None,
        };
        Some(Val::floats(texel))
    }

    /// One component of the four texels that a filtered read would mix. Reading at their centres lets the host wrap them.
    fn gather(&self, sampler: u32, uv: [Float<'b>; 2], component: usize) -> Option<[Float<'b>; 4]> {
        let size = self.host.texture_size(sampler)?.map(|side| side as f32);
        let centre = |axis: usize, step: f32| ((uv[axis] * size[axis] - 0.5).floor() + (step + 0.5)) / size[axis];
        let corner =
            |across: f32, down: f32| Some(self.host.texture(sampler, [centre(0, across), centre(1, down)])?[component]);
        Some([corner(0.0, 1.0)?, corner(1.0, 1.0)?, corner(1.0, 0.0)?, corner(0.0, 0.0)?])
    }
}
