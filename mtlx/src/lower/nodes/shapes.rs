//! Shapes, and patterns of them. Each is 1 inside and 0 outside, with no antialiasing.

use matbake_ir::build::Mask;

use crate::lower::call::Call;
use crate::lower::number::{Number, choose};
use crate::lower::vector::{ToVector, Vector};

/// √3/2 and 1/√3, to as many digits as MaterialX has. Edges fall on texels by these.
const HEXAGON_ROW: f32 = 0.866_025;
const HALF_SIDE: f32 = 0.577_35;

/// Whether a place, measured from the centre, is in a shape of this radius.
type Shape<'b> = fn(Vector<'b>, Number<'b>) -> Mask<'b>;

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let get = |input| call.vector(input);
    let tiled = || get("texcoord") * get("uvtiling") - get("uvoffset");
    let single = |shape: Shape<'b>| shape(get("texcoord") - get("center"), call.number("radius"));
    let is_inside = match call.kind() {
        "checkerboard" => return Some(get("color2").mix(get("color1"), tiled().map(Number::floor).sum().modulo(2.0))),
        "circle" => single(circle),
        "cloverleaf" => single(cloverleaf),
        "hexagon" => single(hexagon),
        "line" => line(get("texcoord") - get("center"), [get("point1"), get("point2")], call.number("radius")),
        "grid" => {
            let (at, inner) = (in_brick(call, tiled()), 1.0 - call.number("thickness"));
            at[0].abs().gt(inner) | at[1].abs().gt(inner)
        }
        "crosshatch" => {
            let (at, thickness) = (in_brick(call, tiled()), call.number("thickness"));
            let diagonal = |end: [f32; 2]| [end, end.map(|lane| -lane)].map(|end| end.to_vector(call.pass()));
            line(at, diagonal([1.0, 1.0]), thickness) | line(at, diagonal([-1.0, 1.0]), thickness)
        }
        "tiledcircles" => pattern(call, tiled(), circle, HEXAGON_ROW),
        "tiledcloverleafs" => pattern(call, tiled(), cloverleaf, 0.5),
        "tiledhexagons" => pattern(call, tiled(), hexagon, HEXAGON_ROW),
        _ => return None,
    };
    Some(Number::from(is_inside).into())
}

fn circle<'b>(at: Vector<'b>, radius: Number<'b>) -> Mask<'b> {
    !at.dot(at).gt(radius * radius)
}

/// Four circles of half the radius, which meet at the centre.
fn cloverleaf<'b>(at: Vector<'b>, radius: Number<'b>) -> Mask<'b> {
    let [x, y] = [0, 1].map(|axis| at[axis].abs() * 2.0);
    circle([x - radius, y].into(), radius) | circle([x, y - radius].into(), radius)
}

/// Its flat sides are left and right, at the radius.
fn hexagon<'b>(at: Vector<'b>, radius: Number<'b>) -> Mask<'b> {
    // Two mirrors bring every side onto one.
    let folded = [-HEXAGON_ROW, HEXAGON_ROW].into_iter().fold(Vector::from([at[1].abs(), at[0].abs()]), |at, slant| {
        let normal = [slant, 0.5].to_vector(radius.pass());
        at - normal * normal.dot(at).min(0.0) * 2.0
    });
    let nearest = Vector::from([folded[0].clamp(radius * -HALF_SIDE, radius * HALF_SIDE), radius]);
    !(folded - nearest).sum().gt(0.0)
}

/// With round ends.
fn line<'b>(at: Vector<'b>, [start, end]: [Vector<'b>; 2], radius: Number<'b>) -> Mask<'b> {
    let (offset, along) = (at - start, end - start);
    let share = offset.dot(along).zip(along.dot(along), |reach, whole| (reach / whole).clamp(0.0, 1.0));
    !(offset - along * share).length().gt(radius)
}

/// The place in its cell, from −1 to 1. If the cells are staggered, every other row is moved by half.
fn in_brick<'b>(call: Call<'_, 'b>, at: Vector<'b>) -> Vector<'b> {
    let is_moved = call.number("staggered").is_set() & at[1].modulo(2.0).gt(1.0);
    Vector::from([at[0] + choose(is_moved, 0.5, 0.0), at[1]]).map(Number::fract) * 2.0 - 1.0
}

/// A shape in each cell, or if they are staggered, at the corners of triangles whose rows are this high.
fn pattern<'b>(call: Call<'_, 'b>, at: Vector<'b>, shape: Shape<'b>, row: f32) -> Mask<'b> {
    let (size, is_staggered) = (call.number("size"), call.number("staggered").is_set());
    let x = (at[0] + choose(at[1].modulo(2.0 * row).gt(row), 0.5, 0.0)).fract();
    let y = at[1].modulo(row);
    let [left, right, top] = [[x, y], [1.0 - x, y], [x - 0.5, row - y]].map(|at| shape(at.into(), size / 2.0));
    (is_staggered & (left | right | top)) | (!is_staggered & shape(at.map(Number::fract) * 2.0 - 1.0, size))
}
