//! Draws made things from their measurements, and lays one finish over another.

use crate::draft::*;

/// A place on a wall in metres, with y running down.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub x: Wire,
    pub y: Wire,
    /// Half the width of an edge. It is about half a texel at 512, so that outlines are not stepped.
    pub soft: f32,
}

/// How far inside a range a value is, and so negative outside it.
pub(super) fn within(value: impl Field, [low, high]: [f32; 2]) -> Expr {
    (high - low) / 2.0 - expr(Math::new(MathOp::Sub, value, (low + high) / 2.0)).abs()
}

/// A number as a node, for a recipe that takes a wire.
pub(super) fn constant(value: f32) -> Expr {
    expr(Math::new(MathOp::Add, value, 0.0))
}

/// The distance to the nearest multiple of `pitch`.
pub(super) fn off_grid(value: Wire, pitch: f32) -> Expr {
    ((value / pitch + 0.5).fract() - 0.5).abs() * pitch
}

impl Pen {
    /// Measures from the top left of each of `cells` equal parts of the repeat.
    pub fn new(g: &Draft, [columns, rows]: [f32; 2], [width, height]: [f32; 2]) -> Self {
        let (x, y) = ((across() * columns).fract() * width, (down() * rows).fract() * height);
        Self { x: g.node("x", x), y: g.node("y", y), soft: (columns * width).max(rows * height) / 1200.0 }
    }

    /// The mask of where a distance is positive.
    pub fn fill(self, inside: impl Field) -> Expr {
        inside.ramp(-self.soft, self.soft)
    }

    pub fn columns(self, xs: [f32; 2]) -> Expr {
        self.fill(within(self.x, xs))
    }

    pub fn rows(self, ys: [f32; 2]) -> Expr {
        self.fill(within(self.y, ys))
    }

    /// How far inside a rectangle the pen is.
    pub fn inside(self, xs: [f32; 2], ys: [f32; 2]) -> Expr {
        within(self.x, xs).min(within(self.y, ys))
    }

    /// [`inside`](Self::inside), with `cut` taken off each corner.
    pub fn chamfered(self, xs: [f32; 2], ys: [f32; 2], cut: f32) -> Expr {
        self.inside(xs, ys).min((within(self.x, xs) + within(self.y, ys) - cut) * 0.7)
    }

    pub fn rect(self, xs: [f32; 2], ys: [f32; 2]) -> Expr {
        self.fill(self.inside(xs, ys))
    }

    /// The distance from a point, in multiples of an ellipse's radii.
    pub fn reach(self, [x, y]: [f32; 2], [wide, tall]: [f32; 2]) -> Expr {
        let square =
            |along: Wire, centre: f32, radius: f32| (along - centre) * (along - centre) * (1.0 / (radius * radius));
        (square(self.x, x, wide) + square(self.y, y, tall)).sqrt()
    }

    pub fn oval(self, centre: [f32; 2], radii: [f32; 2]) -> Expr {
        self.fill(self.reach(centre, radii).invert() * radii[0].min(radii[1]))
    }
}

/// The channels of a surface.
pub(super) struct Finish {
    color: Input,
    /// How much of the graph's colour parameter is added to `color`. Kept apart, it lets a shader
    /// change that parameter without a texture for every layer.
    dye: Input,
    roughness: Input,
    metallic: Input,
    height: Input,
}

impl Finish {
    pub fn new(color: impl Field, roughness: impl Field, metallic: impl Field, height: impl Field) -> Self {
        Self {
            color: color.into(),
            dye: Input::float(0.0),
            roughness: roughness.into(),
            metallic: metallic.into(),
            height: height.into(),
        }
    }

    /// A finish whose colour is `shade` times the graph's colour parameter.
    pub fn dyed(shade: impl Field, roughness: impl Field, metallic: impl Field, height: impl Field) -> Self {
        Self { dye: shade.into(), ..Self::new(0.0, roughness, metallic, height) }
    }

    /// Shows `top` where `mask` is 1.
    pub fn lay(self, mask: Wire, top: Self) -> Self {
        let mix = |under: Input, over: Input| if under == over { under } else { under.mix(over, mask).into() };
        Self {
            color: mix(self.color, top.color),
            dye: mix(self.dye, top.dye),
            roughness: mix(self.roughness, top.roughness),
            metallic: mix(self.metallic, top.metallic),
            height: mix(self.height, top.height),
        }
    }

    /// Ends the graph, with `color` as the dye and occlusion from the height.
    pub fn glowing(
        self,
        g: Draft,
        color: Wire,
        emissive: Expr,
        tile_metres: [f32; 2],
        relief_mm: f32,
    ) -> MaterialGraph {
        let height = g.node("height", self.height.saturate());
        let output = PbrOutput::new()
            .base_color((color * self.dye + self.color).saturate())
            .roughness(self.roughness)
            .metallic(self.metallic)
            .occlusion(height.occlusion_at(relief_mm / 1000.0 / tile_metres[0], 0.012))
            .height(height)
            .emissive(emissive.saturate());
        g.finish_at(tile_metres, relief_mm, output)
    }
}
