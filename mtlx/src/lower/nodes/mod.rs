//! What each standard node computes. A file has a family of them, and gives nothing for a kind of another.

mod arithmetic;
mod color;
mod compositing;
mod hash;
mod images;
mod lanes;
mod matrix;
mod noise;
mod perlin;
mod ramps;
mod shapes;
mod spatial;
mod worley;

pub use self::color::to_linear;
use super::blur::blur;
use super::call::Call;
use super::number::Number;
use super::vector::Vector;

/// The lanes of all of a node's outputs, in order.
pub fn compute<'b>(call: Call<'_, 'b>) -> Vec<Number<'b>> {
    let families = [
        arithmetic::compute,
        spatial::compute,
        color::compute,
        compositing::compute,
        noise::compute,
        ramps::compute,
        shapes::compute,
    ];
    let of_any_width = || lanes::compute(call).or_else(|| matrix::compute(call)).or_else(|| images::compute(call));
    let of_a_vector = || {
        let vector: Vector<'b> = families.iter().find_map(|family| family(call))?;
        Some(vector.first(call.ty().lanes()).lanes().to_vec())
    };
    match call.kind() {
        // A shader is no value, and is never asked for one.
        _ if call.ty().lanes() == 0 => Vec::new(),
        "blur" => blur(call),
        kind => of_any_width().or_else(of_a_vector).unwrap_or_else(|| {
            call.refuse(format!("`{kind}` cannot be baked"));
            Vec::new()
        }),
    }
}
