//! Colour spaces and adjustments.

use matbake_ir::build::Float;

use crate::lower::call::Call;
use crate::lower::number::{Number, choose};
use crate::lower::vector::Vector;
use crate::standard::{Curve, LUMA, Space};

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vector<'b>> {
    let (get, number) = (|input| call.vector(input), |input| call.number(input));
    let luminance = |color: Vector<'b>| color.with_rgb(|rgb| rgb.dot(get("lumacoeffs")).into());
    Some(match call.kind() {
        "luminance" => luminance(get("in")),
        "saturate" => luminance(get("in")).mix(get("in"), number("amount")),
        "rgbtohsv" => get("in").with_rgb(to_hsv),
        "hsvtorgb" => get("in").with_rgb(from_hsv),
        "hsvadjust" => get("in").with_rgb(|rgb| adjusted(rgb, get("amount"))),
        "colorcorrect" => get("in").with_rgb(|rgb| {
            let (one, lift, pivot) = (call.literal(1.0), number("lift"), number("contrastpivot"));
            let turned = adjusted(rgb, [number("hue"), one, one].into());
            let saturated = Vector::from(turned.dot(LUMA)).mix(turned, number("saturation"));
            let graded =
                (saturated.map(|lane| lane.signed_pow(one / number("gamma"))) * (1.0 - lift) + lift) * number("gain");
            ((graded - pivot) * number("contrast") + pivot) * number("exposure").map(Float::exp2)
        }),
        kind => {
            let space = kind.strip_suffix("_to_lin_rec709").and_then(Space::named)?;
            to_linear(get("in"), space)
        }
    })
}

/// A colour of three or four lanes, in linear Rec. 709.
pub fn to_linear(color: Vector<'_>, space: Space) -> Vector<'_> {
    color.with_rgb(|rgb| {
        let linear = rgb.map(|lane| match space.curve {
            Curve::Linear => lane,
            Curve::Power(power) => lane.max(0.0).pow(power),
            Curve::Srgb => from_srgb(lane),
        });
        let Some(rows) = space.primaries else { return linear };
        Vector::from(rows.map(|row| linear.dot(row.map(|weight| weight as f32))))
    })
}

fn from_srgb(encoded: Number<'_>) -> Number<'_> {
    // A fit of the curve up to 1, in powers of x − 1, within 4e-7. It costs a third of a logarithm and a power.
    const CURVE: [f32; 11] = [
        1.0,
        2.274_843,
        1.507_852_8,
        0.168_993_1,
        -0.179_459_1,
        -0.602_159_44,
        -1.496_548_5,
        -2.272_000_6,
        -2.109_313,
        -1.092_981_5,
        -0.244_999_93,
    ];
    let bright = if encoded.float.bounds().1 <= 1.0 && encoded.constant().is_none() {
        encoded.map(|x| {
            let below_one = x.max(0.0) - 1.0;
            CURVE.iter().rev().fold(x.builder().float(0.0), |sum, &term| sum * below_one + term).clamp(0.0, 1.0)
        })
    } else {
        ((encoded + 0.055).max(0.0) / 1.055).pow(2.4)
    };
    choose(encoded.gt(0.040_45), bright, encoded * (1.0 / 12.92))
}

/// `amount` is added to the hue, and multiplies the saturation and the value.
fn adjusted<'b>(rgb: Vector<'b>, amount: Vector<'b>) -> Vector<'b> {
    let hsv = to_hsv(rgb);
    from_hsv([hsv[0] + amount[0], hsv[1] * amount[1], hsv[2] * amount[2]].into())
}

fn to_hsv(rgb: Vector<'_>) -> Vector<'_> {
    let [r, g, b] = [0, 1, 2].map(|lane| rgb[lane].float);
    let (greatest, least) = (r.max(g).max(b), r.min(g).min(b));
    let (chroma, is_red, is_green) = (greatest - least, greatest.le(r), greatest.le(g));
    let saturation = greatest.le(0.0).select(0.0, chroma / greatest).max(0.0);
    let saturation = if least.bounds().0 >= 0.0 { saturation.min(1.0) } else { saturation };
    let (sixths, rise) =
        (is_red.select(0.0, is_green.select(2.0, 4.0)), is_red.select(g - b, is_green.select(b - r, r - g)));
    let turns = (sixths + rise / chroma) * (1.0 / 6.0);
    let hue = saturation.le(0.0).select(0.0, turns.lt(0.0).select(turns + 1.0, turns)).clamp(0.0, 1.0);
    Vector::from([hue, saturation, greatest].map(|lane| Number::from(lane).after(rgb.sum())))
}

pub fn from_hsv(hsv: Vector<'_>) -> Vector<'_> {
    let (sixths, saturation) = (hsv[0].fract() * 6.0, choose(hsv[1].lt(1e-4), 0.0, hsv[1]));
    // How far each lane falls below the greatest, as a share of the chroma.
    let falls = [2.0 - (sixths - 3.0).abs(), (sixths - 2.0).abs() - 1.0, (sixths - 4.0).abs() - 1.0];
    Vector::from(falls.map(|fall| hsv[2] * (1.0 - saturation * fall.map(|fall| fall.clamp(0.0, 1.0)))))
}
