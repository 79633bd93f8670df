//! The types of ports, and how their values are written.

/// The type of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Float,
    Integer,
    Boolean,
    Color3,
    Color4,
    Vector2,
    Vector3,
    Vector4,
    Matrix33,
    Matrix44,
    String,
    Filename,
    Surface,
    Displacement,
    Material,
    /// One that no bake computes, such as a BSDF.
    Other,
}

/// Each type's name, what the table of signatures calls it, and how many numbers it has.
const TYPES: [(Type, &str, &str, usize); 16] = [
    (Type::Float, "float", "f", 1),
    (Type::Integer, "integer", "i", 1),
    (Type::Boolean, "boolean", "b", 1),
    (Type::Color3, "color3", "c3", 3),
    (Type::Color4, "color4", "c4", 4),
    (Type::Vector2, "vector2", "v2", 2),
    (Type::Vector3, "vector3", "v3", 3),
    (Type::Vector4, "vector4", "v4", 4),
    (Type::Matrix33, "matrix33", "m3", 9),
    (Type::Matrix44, "matrix44", "m4", 16),
    (Type::String, "string", "s", 0),
    (Type::Filename, "filename", "file", 0),
    (Type::Surface, "surfaceshader", "surface", 0),
    (Type::Displacement, "displacementshader", "displacement", 0),
    (Type::Material, "material", "material", 0),
    (Type::Other, "type that cannot be baked", "", 0),
];

impl Type {
    pub fn named(name: &str) -> Self {
        TYPES.iter().find(|row| row.1 == name).map_or(Self::Other, |row| row.0)
    }

    pub(super) fn abbreviated(name: &str) -> Self {
        TYPES.iter().find(|row| row.2 == name).map_or(Self::Other, |row| row.0)
    }

    pub fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    /// How many numbers it has. Integers and booleans are computed as floats.
    pub fn lanes(self) -> usize {
        TYPES[self as usize].3
    }

    pub fn is_color(self) -> bool {
        matches!(self, Self::Color3 | Self::Color4)
    }

    /// Whether an image can hold it.
    pub fn fits_a_texel(self) -> bool {
        (1..=4).contains(&self.lanes())
    }

    /// Whether a unit scales it.
    pub fn has_units(self) -> bool {
        matches!(self, Self::Float | Self::Vector2 | Self::Vector3 | Self::Vector4)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Filename)
    }

    /// The numbers that a text gives, between commas or spaces. The error is what was expected.
    pub fn parse(self, text: &str) -> Result<Vec<f64>, String> {
        if self == Self::Boolean {
            return match &*text.trim().to_ascii_lowercase() {
                "true" | "1" => Ok(vec![1.0]),
                "false" | "0" => Ok(vec![0.0]),
                _ => Err("true or false".into()),
            };
        }
        let is_valid = |number: &f64| number.is_finite() && (self != Self::Integer || number.fract() == 0.0);
        let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        let numbers: Option<Vec<f64>> = words.map(|word| word.parse().ok().filter(is_valid)).collect();
        numbers.filter(|numbers| numbers.len() == self.lanes()).ok_or_else(|| match self {
            Self::Integer => "a whole number".into(),
            Self::Float => "a number".into(),
            _ => format!("{} numbers", self.lanes()),
        })
    }
}

/// A property of the square that is baked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    Texcoord,
    Position,
    Normal,
    Tangent,
    Bitangent,
}

impl Geometry {
    /// By the kind of the node that reads it.
    pub fn of_kind(kind: &str) -> Option<Self> {
        Some(match kind {
            "texcoord" => Self::Texcoord,
            "position" => Self::Position,
            "normal" => Self::Normal,
            "tangent" => Self::Tangent,
            "bitangent" => Self::Bitangent,
            _ => return None,
        })
    }

    /// By the name of a standard `geompropdef`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_suffix("object").or_else(|| name.strip_suffix("world")) {
            None if name == "UV0" => Self::Texcoord,
            Some("P") => Self::Position,
            Some("N") => Self::Normal,
            Some("T") => Self::Tangent,
            Some("B") => Self::Bitangent,
            _ => return None,
        })
    }

    /// Whether a mesh's property of this name is by custom its texture coordinate.
    pub fn is_texcoord(name: &str) -> bool {
        ["st", "st0", "st_0", "uv", "uv0", "uvmap", "map1", "texcoord"].iter().any(|uv| uv.eq_ignore_ascii_case(name))
    }
}
