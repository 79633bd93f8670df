//! WGSL functions for the ops whose built-in is missing, or is undefined for operands that the IR gives
//! a meaning, such as a divisor of 0.

use matbake_ir::expr::Shape;

#[derive(Clone, Copy)]
pub(super) enum Helper {
    Divide,
    FloorDivide,
    Smoothstep,
    Normalize,
    Pow,
    Atan2,
    Srgb,
    Hash,
}

pub(super) fn type_name(shape: Shape) -> &'static str {
    match shape {
        Shape::Float | Shape::Tuple => "f32",
        Shape::Vec2 => "vec2<f32>",
        Shape::Vec3 => "vec3<f32>",
    }
}

impl Helper {
    fn parts(self) -> (&'static str, &'static str) {
        match self {
            Self::Divide => ("divide", include_str!("text/divide.wgsl")),
            Self::FloorDivide => ("floor_divide", include_str!("text/floor_divide.wgsl")),
            Self::Smoothstep => ("smoothstep", include_str!("text/smoothstep.wgsl")),
            Self::Normalize => ("normalize", include_str!("text/normalize.wgsl")),
            Self::Pow => ("pow", include_str!("text/pow.wgsl")),
            Self::Atan2 => ("atan2", include_str!("text/atan2.wgsl")),
            Self::Srgb => ("srgb", include_str!("text/srgb.wgsl")),
            Self::Hash => ("hash", include_str!("text/hash.wgsl")),
        }
    }

    /// The name of its version for operands of this shape.
    pub fn name(self, shape: Shape) -> String {
        format!("ashlar_{}{}", self.parts().0, shape.lanes())
    }

    /// That version. Its file says `NAME` for the name and `TYPE` for the operands' type.
    pub fn text(self, shape: Shape) -> String {
        self.parts().1.replace("NAME", &self.name(shape)).replace("TYPE", type_name(shape))
    }
}
