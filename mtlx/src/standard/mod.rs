//! What MaterialX defines without a document: its types, colour spaces and units, and the signatures of its nodes.

mod color;
mod shaders;
mod signature;
mod table;
mod types;

pub use color::{Curve, Space};
pub use signature::{Fallback, Port, Signature, refusal, signature_named, signatures, signatures_json, signatures_of};
pub use types::{Geometry, Type};

/// How many metres or degrees each unit is.
pub const UNITS: [(&str, &str, f64); 12] = [
    ("distance", "nanometer", 1e-9),
    ("distance", "micron", 1e-6),
    ("distance", "millimeter", 1e-3),
    ("distance", "centimeter", 1e-2),
    ("distance", "meter", 1.0),
    ("distance", "kilometer", 1e3),
    ("distance", "inch", 0.0254),
    ("distance", "foot", 0.3048),
    ("distance", "yard", 0.9144),
    ("distance", "mile", 1609.344),
    ("angle", "degree", 1.0),
    ("angle", "radian", 180.0 / std::f64::consts::PI),
];

/// The weights of red, green and blue in a luminance by default, which are ACEScg's.
pub const LUMA: [f32; 3] = [0.272_228_7, 0.674_081_8, 0.053_689_5];
