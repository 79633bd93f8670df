//! The nodes that read images. Filtering is on the stored values, and the colour space comes after it.

use std::f32::consts::{FRAC_1_PI, TAU};

use matbake_ir::build::Float;

use super::color::to_linear;
use super::lanes::switch;
use super::spatial::{Placement, normal_map};
use crate::lower::call::{Call, Sloped};
use crate::lower::number::{Number, choose};
use crate::lower::sampler::{Address, Sampler};
use crate::lower::vector::{ToVector, Vector};
use crate::network::Node;
use crate::standard::{Geometry, Space, Type};

const PERIODIC: [Address; 2] = [Address::Periodic; 2];

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vec<Number<'b>>> {
    let (get, number) = (|input| call.vector(input), |input| call.number(input));
    let modes = |inputs: [&str; 2]| inputs.map(|input| Address::named(&call.word(input)));
    let of_inputs = || modes(["uaddressmode", "vaddressmode"]);
    let read = |address| Read { call, file: "file", default: "default", address };
    let of_gltf = |address, has_order| read(address).at(|call| placed_as_gltf(call, has_order));
    let value = match call.kind() {
        "image" => read(of_inputs()).at(|call| call.vector("texcoord")),
        "tiledimage" => read(PERIODIC).at(|call| {
            let tiled = call.vector("texcoord") * call.vector("uvtiling") - call.vector("uvoffset");
            tiled / call.vector("realworldimagesize") * call.vector("realworldtilesize")
        }),
        "latlongimage" => read([Address::Periodic, Address::Mirror]).at(|call| {
            let direction = call.vector("viewdir");
            let longitude = direction[0].zip(direction[2], Float::atan2) * (-1.0 / TAU) + 0.5;
            [longitude + call.number("rotation") / 360.0, direction[1].asin() * FRAC_1_PI + 0.5].into()
        }),
        "hextiledimage" => read(PERIODIC).with(|sampler| hex_tiled(call, sampler)),
        "triplanarprojection" => triplanar(call),
        "gltf_image" if call.has("factor") => of_gltf(of_inputs(), true) * get("factor"),
        "gltf_image" => of_gltf(of_inputs(), true),
        "gltf_colorimage" => of_gltf(of_inputs(), false) * get("color") * get("geomcolor"),
        "gltf_normalmap" => {
            let frame = [Geometry::Tangent, Geometry::Bitangent, Geometry::Normal];
            let frame = frame.map(|axis| call.lowering.geometry(axis, call.partner));
            normal_map(of_gltf(of_inputs(), true), call.literal(1.0).into(), frame)
        }
        "gltf_iridescence_thickness" => {
            number("thicknessMax").mix(number("thicknessMin"), of_gltf(of_inputs(), false)[1]).into()
        }
        "gltf_anisotropy_image" => {
            let texel = of_gltf(of_inputs(), false);
            let angle = (texel[1] * 2.0 - 1.0).zip(texel[0] * 2.0 - 1.0, Float::atan2);
            [number("anisotropy_strength") * texel[2], number("anisotropy_rotation") + angle].into()
        }
        "UsdUVTexture" => {
            let texel = Read { default: "fallback", ..read(modes(["wrapS", "wrapT"])) }.at(|call| call.vector("st"));
            let rgba = texel * get("scale") + get("bias");
            return Some([rgba.lanes(), &rgba.lanes()[..3], rgba.lanes()].concat());
        }
        _ => return None,
    };
    Some(value.lanes().to_vec())
}

/// The inputs by which a node names an image and its default, whose type is that of the result.
struct Read<'c, 'b> {
    call: Call<'c, 'b>,
    file: &'static str,
    default: &'static str,
    address: [Address; 2],
}

impl<'c, 'b> Read<'c, 'b> {
    fn at(&self, coordinate: impl Fn(Call<'c, 'b>) -> Vector<'b>) -> Vector<'b> {
        self.with(|sampler| sampler.read(self.call.sloped(coordinate)))
    }

    fn with(&self, sample: impl FnOnce(&Sampler<'c, 'b>) -> Vector<'b>) -> Vector<'b> {
        let (call, ty, address) = (self.call, self.call.link(self.default).ty, self.address);
        let Some(image) = call.image(self.file) else { return call.vector(self.default) };
        // The default stands for a stored texel, so a literal one is converted with the file, and not twice.
        let default = || match call.lowering.shared.network.node(call.link(self.default)) {
            Node::Color(lanes, _) if image.space != Space::LINEAR => {
                Vector::from_fn(lanes.len(), |lane| call.literal(lanes[lane]))
            }
            _ => call.vector(self.default),
        };
        let stored = match &image.picture {
            Some(picture) => {
                let is_closest = call.has("filtertype") && call.word("filtertype") == "closest";
                // The `black` of USD is clear as well.
                let beyond = || {
                    if call.kind() == "UsdUVTexture" { 0.0.to_vector(call.pass()) } else { default() }
                };
                let border = address.contains(&Address::Constant).then(beyond);
                sample(&Sampler { call, picture, at: image.at, address, is_closest, border })
            }
            None => default().map(as_a_byte),
        };
        match stored.first(ty.lanes()) {
            color if matches!(ty, Type::Color3 | Type::Color4) => to_linear(color, image.space),
            data => data,
        }
    }
}

/// MaterialX puts a default in an image of 8 bits. One that no such image can hold is left as it is.
fn as_a_byte(default: Number<'_>) -> Number<'_> {
    choose(default.ge(0.0) & default.le(1.0), (default * 255.0 + 0.5).floor() / 255.0, default)
}

/// glTF scales and turns the other way from `place2d`, and its v points down.
fn placed_as_gltf<'b>(call: Call<'_, 'b>, has_order: bool) -> Vector<'b> {
    let placement = Placement {
        pivot: call.vector("pivot"),
        scale: 1.0.to_vector(call.pass()) / call.vector("scale"),
        degrees: -call.number("rotate"),
        offset: call.vector("offset") * [-1.0, 1.0],
        order: if has_order { call.number("operationorder") } else { call.literal(0.0) },
    };
    placement.of(call.vector("texcoord"))
}

/// Three images, each seen along an axis, and blended by the normal. One that has no weight is not read.
fn triplanar<'b>(call: Call<'_, 'b>) -> Vector<'b> {
    let facing = call.vector("normal").normalize().map(Number::abs);
    let sharpness = call.literal(1.0) / call.number("blend").clamp(0.03, 1.0);
    let weights = (facing / facing.sum()).map(|share| share.pow(sharpness));
    let weights = weights / weights.sum();
    let projected = |call: Call<'_, 'b>, axis: usize| {
        let [x, y, z] = [0, 1, 2].map(|lane| call.vector("position")[lane]);
        let by_up_axis = [[[z, y], [z, y], [y, z]], [[z, x], [x, z], [x, z]], [[-y, x], [x, y], [x, y]]][axis];
        let uv = switch(call.number("upaxis"), 3, 2, |up| by_up_axis[up].to_vec());
        Vector::from([uv[0], uv[1]])
    };
    let seen =
        ["filex", "filey", "filez"].into_iter().enumerate().filter(|&(axis, _)| weights[axis].constant() != Some(0.0));
    seen.fold(0.0.to_vector(call.pass()).first(call.ty().lanes()), |sum, (axis, file)| {
        sum + Read { call, file, default: "default", address: PERIODIC }.at(|call| projected(call, axis))
            * weights[axis]
    })
}

/// Blends three randomly placed copies of an image, one for each corner of the texel's triangle in a hexagonal lattice.
/// The lattice is laid from the image's top, so y points down here.
fn hex_tiled<'b>(call: Call<'_, 'b>, sampler: &Sampler<'_, 'b>) -> Vector<'b> {
    const DENSITY: f32 = 3.464_101_6;
    const SKEW: [f32; 2] = [0.577_350_26, 1.154_700_5];
    let (get, number) = (|input| call.vector(input), |input| call.number(input));
    let flipped = |at: Vector<'b>| Vector::from([at[0], 1.0 - at[1]]);
    let Sloped { value: place, slopes } = call.sloped(|call| flipped(call.vector("texcoord") * call.vector("tiling")));
    let scaled = place * DENSITY;
    let skewed = Vector::from([scaled[0] - scaled[1] * SKEW[0], scaled[1] * SKEW[1]]);
    let (cell, [x, y]) = (skewed.map(Number::floor), [0, 1].map(|axis| skewed[axis].fract()));
    let z = 1.0 - x - y;
    let upper = Number::from(z.le(0.0));
    let sign = upper * 2.0 - 1.0;
    let corners = [
        ([upper, upper], -z * sign),
        ([upper, 1.0 - upper], upper - y * sign),
        ([1.0 - upper, upper], upper - x * sign),
    ];

    let between = |range, share: Number<'b>| get(range)[0] + (get(range)[1] - get(range)[0]) * share;
    let texels = corners.map(|(step, _)| {
        let corner = cell + Vector::from(step);
        let centre = Vector::from([corner[0] + corner[1] * 0.5, corner[1] / SKEW[1]]) / DENSITY;
        let random = random_pair(corner);
        let degrees = -between("rotationrange", random[0] * number("rotation"));
        let zoom = (between("scalerange", random[1]) - 1.0) * number("scale") + 1.0;
        let shrink = zoom.zip(1.0, |zoom, one| one / zoom);
        let offset = random.map(|share| between("offsetrange", share * number("offset")));
        let value = flipped(centre + (place - centre).rotated(degrees) * shrink + offset);
        sampler.read(Sloped { value, slopes: slopes.map(|slope| slope.rotated(degrees) * shrink) })
    });

    let nearness =
        Vector::from(corners.map(|(_, weight)| (weight * weight * weight) * (weight * weight * weight) * weight));
    let luma = Vector::from(
        texels.map(|texel| (texel.first(3).dot(get("lumacoeffs")) - 1.0) * number("falloffcontrast") + 1.0),
    );
    let [of_color, of_alpha] = [nearness * luma, nearness].map(|weights| sharpened(weights, number("falloff")));
    let is_share = !sampler.picture.holds_floats();
    Vector::from_fn(4, |lane| {
        let blend = Vector::from(texels.map(|texel| texel[lane])).dot(if lane < 3 { of_color } else { of_alpha });
        if is_share { blend.clamp(0.0, 1.0) } else { blend }
    })
}

/// Two numbers from 0 to 1 for a corner of the lattice.
fn random_pair(corner: Vector<'_>) -> Vector<'_> {
    let a = ((Vector::from([corner[0], corner[1], corner[0]]) + 0.123_45) * [0.1031, 0.103, 0.0973]).map(Number::fract);
    let a = a + a.dot(Vector::from([a[1], a[2], a[0]]) + 33.33);
    Vector::from([(a[0] + a[1]) * a[2], (a[0] + a[2]) * a[1]]).map(Number::fract)
}

/// Weights that add up to 1, after Schlick's gain, which a falloff of ½ leaves out.
fn sharpened<'b>(weights: Vector<'b>, falloff: Number<'b>) -> Vector<'b> {
    let over = |a: Number<'b>, b: Number<'b>| a.zip(b, |a, b| a / b);
    let one = Number::from(falloff.pass().float(1.0));
    let normalised = |weights: Vector<'b>| weights * over(one, weights.sum());
    if falloff.constant() == Some(0.5) {
        return normalised(weights);
    }
    normalised(normalised(weights).map(|weight| {
        let gain = (over(one, falloff.clamp(0.001, 0.999)) - 2.0) * (1.0 - weight * 2.0);
        let is_low = weight.lt(0.5);
        over(choose(is_low, weight, gain - weight), gain + choose(is_low, 1.0, -1.0))
    }))
}
