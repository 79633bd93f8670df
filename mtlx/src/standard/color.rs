//! Colour spaces, as the steps that take each to linear Rec. 709.

/// How stored values become linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curve {
    Linear,
    Srgb,
    Power(f32),
}

/// A curve, and then a matrix whose rows give red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub curve: Curve,
    pub primaries: Option<&'static [[f64; 3]; 3]>,
}

const AP1: [[f64; 3]; 3] = [
    [1.705_050_99, -0.621_792_12, -0.083_258_87],
    [-0.130_256_42, 1.140_804_74, -0.010_548_32],
    [-0.024_003_36, -0.128_968_98, 1.152_972_33],
];
const ADOBE: [[f64; 3]; 3] = [[1.398_355_74, -0.398_355_74, 0.0], [0.0, 1.0, 0.0], [0.0, -0.042_928_99, 1.042_928_99]];
const P3: [[f64; 3]; 3] = [
    [1.224_930_29, -0.224_929_68, 0.0],
    [-0.042_058_68, 1.042_058_94, 0.0],
    [-0.019_641_28, -0.078_647_94, 1.098_289_25],
];

impl Space {
    /// The space of a bake, which is also that of data.
    pub const LINEAR: Self = Self { curve: Curve::Linear, primaries: None };

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        let (curve, primaries) = match name.strip_suffix("_scene").unwrap_or(&name) {
            "lin_rec709" | "none" | "raw" | "data" => (Curve::Linear, None),
            "srgb_texture" | "srgb_rec709" => (Curve::Srgb, None),
            "g18_rec709" | "gamma18" => (Curve::Power(1.8), None),
            "g22_rec709" | "gamma22" => (Curve::Power(2.2), None),
            "rec709_display" | "gamma24" => (Curve::Power(2.4), None),
            "acescg" | "lin_ap1" => (Curve::Linear, Some(&AP1)),
            "g22_ap1" => (Curve::Power(2.2), Some(&AP1)),
            "lin_adobergb" => (Curve::Linear, Some(&ADOBE)),
            "adobergb" | "g22_adobergb" => (Curve::Power(563.0 / 256.0), Some(&ADOBE)),
            "lin_displayp3" | "lin_p3d65" => (Curve::Linear, Some(&P3)),
            "srgb_displayp3" | "srgb_p3d65" => (Curve::Srgb, Some(&P3)),
            _ => return None,
        };
        Some(Self { curve, primaries })
    }
}
