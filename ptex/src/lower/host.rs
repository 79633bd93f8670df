//! Answers for the names that a pass's GLSL does not define.

use std::cell::{Cell, RefCell};

use matbake_glsl::math::fract;
use matbake_glsl::{Host, Value};
use matbake_ir::build::{Float, Int, PassBuilder};
use rustc_hash::FxHashMap;

use super::planes::{Planes, refused};
use super::sampling::{Filter, Lane, Point, Texture, mean};
use super::{Rendered, Round};
use crate::code::{Code, External};
use crate::network::{Kind, Network, Node, Port};

pub(super) struct Externals<'a, 'p, 'b> {
    pub pass: &'p PassBuilder,
    pub network: &'a Network,
    pub externals: &'a [External],
    pub pictures: &'a FxHashMap<Port, Rendered>,
    pub planes: RefCell<&'a mut Planes<'b>>,
    /// The refusal of a picture whose size was asked for.
    pub refusal: Cell<Option<usize>>,
}

impl<'p> Externals<'_, 'p, '_> {
    fn picture(&self, external: u32) -> Option<(&Node, &Rendered)> {
        let (External::Picture(port) | External::Mean(port)) = self.externals.get(external as usize)? else {
            return None;
        };
        Some((&self.network.nodes[port.node], self.pictures.get(port)?))
    }

    fn with_texture(&self, picture: &Rendered, read: impl FnOnce(Texture) -> [Float<'p>; 4]) -> [Float<'p>; 4] {
        picture.texture.map_or_else(|refusal| [refused(self.pass, refusal); 4], read)
    }

    fn sample(&self, texture: Texture, uv: [Float<'p>; 2], filter: Filter) -> [Float<'p>; 4] {
        let (point, size) = (Point::new(uv), self.pass.size());
        // A filter over a texture of another size reads it many times. Each is a tap, once it is at the pass's size.
        if texture.size != size
            && point.is_centre()
            && let mut planes = self.planes.borrow_mut()
            && (!point.is_own_centre() || planes.has_resampled(texture, size, filter))
            && let Some(resampled) = planes.resampled(texture, size, filter)
        {
            return resampled.sample(point, Filter::Bilinear);
        }
        texture.sample(point, filter)
    }

    /// What a node's own output gives.
    fn read(&self, node: &Node, texture: Texture, [u, v]: [Float<'p>; 2]) -> [Float<'p>; 4] {
        if !matches!(node.kind, Kind::Image) {
            let has_options = !matches!(node.kind, Kind::Buffer { has_options: false });
            let is_nearest = has_options && node.flag("filter") == Some(false);
            return match node.side().ok().filter(|_| is_nearest) {
                None => self.sample(texture, [u, v], Filter::Bilinear),
                Some(side) if side == texture.size.width => self.sample(texture, [u, v], Filter::Nearest),
                // A picture that has shrunk is still read on the grid of the side that its node states.
                Some(side) => {
                    let snapped = |at: Float<'p>| ((fract(at) * side as f32).floor() + 0.5) / side as f32;
                    self.sample(texture, [u, v].map(snapped), Filter::Bilinear)
                }
            };
        }
        let aspect = texture.size.height as f32 / texture.size.width as f32;
        let v = if node.flag("fix_ar") == Some(true) { (v - (1.0 - aspect) / 2.0) / aspect } else { v };
        let limited = |at: Float<'p>| if node.flag("clamp") == Some(true) { at.clamp(0.0, 1.0) } else { at };
        self.sample(texture, [u, v].map(limited), Filter::Bilinear)
    }
}

impl<'p> Host<'p> for Externals<'_, 'p, '_> {
    fn global(&self, name: &str) -> Option<Value<'p>> {
        let number = Code::external_named(name)?;
        Some(match self.externals.get(number)? {
            External::Array(width, floats) => Value::Array { width: *width, floats: floats.clone() },
            External::Picture(_) => Value::Sampler(number as u32),
            External::Round(port) => Value::Ints(vec![match self.pictures.get(port)?.round {
                Round::Known(round) => self.pass.int(round),
                Round::InPlane(plane) => self.pass.load(plane, [self.pass.int(0); 2]).to_int(),
            }]),
            &External::Refused(refusal) => Value::Floats(vec![refused(self.pass, refusal)]),
            _ => return None,
        })
    }

    fn call(&self, name: &str, arguments: &[Value<'p>]) -> Option<Value<'p>> {
        let (number, [argument]) = (Code::external_named(name)?, arguments) else { return None };
        let (floats, ints) = match argument {
            Value::Floats(floats) => (floats.clone(), &[][..]),
            Value::Ints(ints) => (ints.iter().map(|int| int.to_float_signed()).collect(), &ints[..]),
            _ => return None,
        };
        Some(Value::Floats(match (self.externals.get(number)?, &floats[..], ints) {
            (External::Gradient(gradient), &[x], _) => gradient.at(x).into(),
            (External::Curve(curve), &[x], _) => vec![curve.at(x)],
            (External::Pixels(pixels), _, &[x, y]) => pixels.at([x, y]).into(),
            (External::Picture(_), &[u, v], _) => {
                let (node, picture) = self.picture(number as u32)?;
                self.with_texture(picture, |texture| self.read(node, texture, [u, v])).into()
            }
            (External::Mean(_), &[u, v], _) => {
                let (node, picture) = self.picture(number as u32)?;
                let read = |texture: Texture| match texture.mean {
                    Some(mean) => {
                        let lanes = [mean, Lane::Constant(0), Lane::Constant(0), Lane::Constant(0)];
                        self.read(node, Texture { lanes, mean: None, ..texture }, [u, v])
                    }
                    None => [mean(self.read(node, texture, [u, v])); 4],
                };
                vec![self.with_texture(picture, read)[0]]
            }
            _ => return None,
        }))
    }

    fn texture(&self, sampler: u32, uv: [Float<'p>; 2]) -> Option<[Float<'p>; 4]> {
        Some(self.with_texture(self.picture(sampler)?.1, |texture| self.sample(texture, uv, Filter::Bilinear)))
    }

    fn texel(&self, sampler: u32, at: [Int<'p>; 2]) -> Option<[Float<'p>; 4]> {
        Some(self.with_texture(self.picture(sampler)?.1, |texture| texture.texel(at)))
    }

    fn texture_size(&self, sampler: u32) -> Option<[u32; 2]> {
        let texture = self.picture(sampler)?.1.texture.inspect_err(|&refusal| self.refusal.set(Some(refusal))).ok()?;
        Some([texture.size.width, texture.size.height])
    }
}
