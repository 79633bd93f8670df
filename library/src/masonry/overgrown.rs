//! Moss on a finished surface of units.

use crate::draft::*;

/// A surface of two metres that moss can take.
pub(super) struct Host {
    pub key: &'static str,
    pub relief_mm: f32,
    /// The radius of its own occlusion, so that with no moss it comes back exactly.
    pub occlusion_radius: f32,
    /// Its extras that tell the units apart, and that are 1 on their faces.
    pub id: &'static str,
    pub faces: &'static str,
    /// The heights from which, and up to which, a face is sheltered.
    pub lee: [f32; 2],
    /// The thickest moss, as a share of the relief.
    pub depth: f32,
}

impl Host {
    pub fn occlusion(&self, height: Wire) -> Expr {
        height.occlusion_at(self.relief_mm / 2000.0, self.occlusion_radius)
    }

    pub fn overgrown(&self, key: &str, moss_amount: f32) -> MaterialGraph {
        let g = Draft::new(key);
        let amount = g.unit("moss_amount", moss_amount);
        let bare = g.layer("bare", Subgraph::new(self.key));
        let id = bare.extra(self.id);

        // Moss roots in the joints, and climbs from them on to the lowest and most porous faces.
        let foothold = bare.height().remap(self.lee, [0.7, 0.05]) + id.stray(19, 0.08);
        let habitat = g.node("habitat", 0.92.mix(foothold, bare.extra(self.faces)));
        let growth = Subgraph::new("weathering:moss")
            .param("amount", ParamValue::Float(1.0))
            .param("softness", ParamValue::Float(0.2))
            .param("depth", ParamValue::Float(self.depth))
            .input("coverage", amount)
            .input("shelter", habitat)
            .input("height", bare.height())
            .input("base_color", bare.base_color())
            .input("roughness", bare.roughness());
        let moss = g.layer("moss", growth);

        g.finish_at(
            [2.0; 2],
            self.relief_mm,
            PbrOutput::new()
                .base_color(moss.base_color())
                .roughness(moss.roughness())
                .metallic(0.0)
                .occlusion(self.occlusion(moss.height()))
                .height(moss.height())
                .extra("moss_mask", moss.extra("mask"))
                .extra("habitat", habitat)
                .extra(self.id, id),
        )
    }
}
