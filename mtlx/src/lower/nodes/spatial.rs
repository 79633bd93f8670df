//! Vectors as places and directions: lengths, turns, placements and normals.

use crate::lower::call::{Call, Sloped};
use crate::lower::number::Number;
use crate::lower::vector::Vector;
use crate::standard::Geometry;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let get = |input| call.vector(input);
    let frame = || ["tangent", "bitangent", "normal"].map(get);
    Some(match call.kind() {
        "normalize" | "transformnormal" => get("in").normalize(),
        "magnitude" => get("in").length().into(),
        "distance" => (get("in1") - get("in2")).length().into(),
        "dotproduct" => get("in1").dot(get("in2")).into(),
        "crossproduct" => get("in1").cross(get("in2")),
        "rotate2d" => get("in").rotated(call.number("amount")),
        "rotate3d" => get("in").rotated_about(get("axis"), call.number("amount")),
        "place2d" => {
            let [texcoord, pivot, scale, offset] = ["texcoord", "pivot", "scale", "offset"].map(get);
            let (degrees, order) = (call.number("rotate"), call.number("operationorder"));
            Placement { pivot, scale, degrees, offset, order }.of(texcoord)
        }
        "UsdTransform2d" => (get("in") * get("scale")).rotated(-call.number("rotation")) + get("translation"),
        "reflect" => get("in") - get("normal") * (get("normal").dot(get("in")) * 2.0),
        "refract" => {
            let (ray, normal, ior) = (get("in"), get("normal"), call.number("ior"));
            let cosine = ray.dot(normal);
            let square = 1.0 - ior * ior * (1.0 - cosine * cosine);
            (ray * ior - normal * (ior * cosine + square.sqrt())).or_else(!square.lt(0.0), 0.0)
        }
        "normalmap" => normal_map(get("in"), get("scale"), frame()),
        "heighttonormal" => {
            let (uv, height) = (call.sloped(|call| call.vector("texcoord")), call.sloped(|call| call.vector("in")));
            height_to_normal(uv, height, call.number("scale"))
        }
        "bump" => {
            let uv = call.sloped(|call| call.lowering.geometry(Geometry::Texcoord, call.partner));
            let texel = height_to_normal(uv, call.sloped(|call| call.vector("height")), call.literal(1.0));
            normal_map(texel, get("scale"), frame())
        }
        _ => return None,
    })
}

/// The settings of `place2d`.
pub struct Placement<'b> {
    pub pivot: Vector<'b>,
    pub scale: Vector<'b>,
    pub degrees: Number<'b>,
    pub offset: Vector<'b>,
    /// 0 scales, turns and then moves; 1 does those in the other order.
    pub order: Number<'b>,
}

impl<'b> Placement<'b> {
    pub fn of(&self, texcoord: Vector<'b>) -> Vector<'b> {
        let Self { pivot, scale, degrees, offset, order } = *self;
        let scaled_first = ((texcoord - pivot) / scale).rotated(degrees) - offset + pivot;
        let moved_first = (texcoord - pivot - offset).rotated(degrees) / scale + pivot;
        scaled_first.or_else(order.lt(1.0), moved_first.or_else(order.lt(2.0), 0.0))
    }
}

/// The unit vector that a texel of a normal map stands for, in a frame of tangent, bitangent and normal.
pub fn normal_map<'b>(texel: Vector<'b>, scale: Vector<'b>, [t, b, n]: [Vector<'b>; 3]) -> Vector<'b> {
    let local = (texel * 2.0 - 1.0).or_else(!texel.dot(texel).equals(0.0), [0.0, 0.0, 1.0]);
    (t * (local[0] * scale[0]) + b * (local[1] * scale[1]) + n * local[2]).normalize()
}

/// The normal of a surface of u, v and height, from 0 to 1.
fn height_to_normal<'b>(uv: Sloped<'b>, height: Sloped<'b>, scale: Number<'b>) -> Vector<'b> {
    let along =
        |axis: usize| Vector::from([uv.slopes[axis][0], uv.slopes[axis][1], height.slopes[axis][0] * (scale / 16.0)]);
    let normal = along(0).cross(along(1));
    // The slopes are for one texel, so the bound is lowered at sizes where it would flatten every gentle slope.
    let [width, height] = [normal.pass().size().width, normal.pass().size().height].map(|side| side as f32);
    let area = (4096.0 * 4096.0 / (width * height)).min(1.0);
    let least = 1e-16 * area * area;
    let normal = normal.or_else(!normal.dot(normal).lt(least), [0.0, 0.0, 1.0]);
    (normal * -1.0).or_else(normal[2].lt(0.0), normal).normalize() * 0.5 + 0.5
}
