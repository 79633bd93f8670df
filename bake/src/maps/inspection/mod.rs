//! Finds what is wrong with the maps of a valid graph: values that pass a channel's range, and seams.
//!
//! Both are measured while the maps are baked, so that `check` and a bake find the same.

mod edges;

use std::collections::BTreeMap;

use matbake_graph::plan::{ImagePlane, Meaning, SeamRisk};
use matbake_graph::{AlphaMode, Graph, GraphWarning, Tiling};
use matbake_ir::build::Float;

pub(crate) use self::edges::Edges;
use crate::maps::encode::Ports;

/// An opacity below this is clear: about two 8-bit codes.
const CLEAR: f32 = 0.01;

/// What a bake found wrong with its maps. It depends on the texels alone, and not on any node's name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Defects {
    /// The least and greatest value of each output that passes what a map of it holds, and of an opacity that never
    /// reaches its cutoff.
    pub out_of_range: BTreeMap<String, (f32, f32)>,
    /// Whether the left and right edges fail to meet, and whether the top and bottom do.
    pub seams: [bool; 2],
    /// The same for each image that is meant to tile and does not, by its digest.
    pub image_seams: BTreeMap<String, [bool; 2]>,
}

impl Defects {
    /// A warning for each of these images that has a seam where it must tile.
    pub(crate) fn of_images(&self, images: &[ImagePlane]) -> Vec<GraphWarning> {
        let mut unreported = self.image_seams.clone();
        let warning = |image: &ImagePlane| {
            let (file, digest) = (image.picture.file(), image.picture.file().digest().ok()?);
            let seams = *unreported.get(digest)?;
            let edges = edges_in_words([0, 1].map(|axis| seams[axis] && image.must_tile[axis]))?;
            unreported.remove(digest);
            let message = format!(
                "`{}` does not tile: {edges} differ and leave a seam; put it through Seamless, or set `tiling` to none",
                file.name()
            );
            Some(GraphWarning::new(image.path.as_str(), message))
        };
        images.iter().filter_map(warning).collect()
    }
}

fn edges_in_words(seams: [bool; 2]) -> Option<&'static str> {
    match seams {
        [false, false] => None,
        [true, false] => Some("its left and right edges"),
        [false, true] => Some("its top and bottom edges"),
        [true, true] => Some("its opposite edges"),
    }
}

/// A graph whose maps are to be inspected, and what it was lowered for.
#[derive(Clone, Debug)]
pub(crate) struct Inspection {
    pub graph: Graph,
    pub channels: Vec<String>,
    pub seed: u64,
    pub time: f32,
    pub max_ops: usize,
}

impl Inspection {
    /// Whether the graph declares anything to be held to.
    pub fn applies_to(graph: &Graph) -> bool {
        let declaration = graph.declaration();
        declaration.seam_risk.is_some() || declaration.channels.iter().any(|channel| channel.range.is_some())
    }

    /// Why the graph may have a seam, if it is meant to tile along either axis.
    pub fn seam_risk(&self) -> Option<&SeamRisk> {
        let declaration = self.graph.declaration();
        declaration.seam_risk.as_ref().filter(|_| declaration.tiling != Tiling::None)
    }

    /// Whether values that lie within these bounds may turn out to be a defect, and so must be measured.
    pub fn may_be_defect(&self, port: &str, bounds: (f32, f32)) -> bool {
        self.is_out_of_range(port, bounds) || self.cutoff(port).is_some_and(|cutoff| bounds.0 < cutoff)
    }

    /// Whether it is a defect that a port's values run from the one end to the other.
    pub fn is_defect(&self, port: &str, ends: (f32, f32)) -> bool {
        self.is_out_of_range(port, ends) || self.unreached_cutoff(port, ends).is_some()
    }

    /// A material that is wholly clear is taken to be meant, as the last frame of a fade is.
    fn unreached_cutoff(&self, port: &str, (_, greatest): (f32, f32)) -> Option<f32> {
        self.cutoff(port).filter(|&cutoff| CLEAR < greatest && greatest < cutoff)
    }

    /// Where this port cuts texels out, if it is the opacity of a cut-out.
    fn cutoff(&self, port: &str) -> Option<f32> {
        let declaration = self.graph.declaration();
        let AlphaMode::Mask { cutoff } = declaration.alpha else { return None };
        (declaration.channel(port)?.meaning == Meaning::Opacity).then_some(cutoff as f32)
    }

    fn is_out_of_range(&self, port: &str, (least, greatest): (f32, f32)) -> bool {
        self.range(port).is_some_and(|(low, high)| {
            let tolerance = self.graph.declaration().range_tolerance * (high - low).min(1.0);
            least < low - tolerance || greatest > high + tolerance
        })
    }

    fn range(&self, port: &str) -> Option<(f32, f32)> {
        self.graph.declaration().channel(port)?.range
    }

    /// One value that changes wherever a map does, if the graph can have a seam. The weights
    /// differ so that opposite changes in two channels do not cancel.
    pub fn signature<'b>(&self, ports: &Ports<'b>) -> Option<Float<'b>> {
        let declaration = self.graph.declaration();
        self.seam_risk()?;
        let limited = ports.named.iter().filter_map(|(port, lanes)| {
            let channel = declaration.channel(port)?;
            let (least, greatest) = match channel.meaning {
                // A normal is usually derived from the height, which is counted already.
                Meaning::Normal if channel.range.is_none() => return None,
                // These show beyond 1, but must not drown the rest.
                Meaning::Height | Meaning::Emissive => (0.0, 4.0),
                _ => channel.range.unwrap_or((0.0, 1.0)),
            };
            Some(lanes.iter().map(move |lane| lane.clamp(least, greatest)))
        });
        let weights = std::iter::successors(Some(1.0), |weight| Some(weight * -0.87));
        limited.flatten().zip(weights).map(|(lane, weight): (_, f32)| lane * weight).reduce(|sum, lane| sum + lane)
    }

    /// A message for each defect.
    pub fn warnings(&self, defects: &Defects) -> Vec<String> {
        let (path, seam_risk) = (self.graph.declaration().outputs_path, &self.graph.declaration().seam_risk);
        let clipped = defects.out_of_range.iter().filter_map(|(port, &(least, greatest))| {
            let (low, high) = self.range(port)?;
            if let Some(cutoff) = self.unreached_cutoff(port, (least, greatest)) {
                return Some(format!(
                    "{path}.{port}: it is at most {}, and what is below {cutoff} is cut out, so nothing would be drawn; \
                     for a soft decal, set `alpha` to blend",
                    rounded(greatest, 1.0)
                ));
            }
            let [least, greatest] = [least, greatest].map(|value| rounded(value, high - low));
            let values =
                if least == greatest { format!("is {least}") } else { format!("runs from {least} to {greatest}") };
            let advice =
                self.graph.front_end().range_advice(port).map_or_else(String::new, |advice| format!("; {advice}"));
            Some(format!("{path}.{port}: it {values}, and its map holds {low} to {high}{advice}"))
        });
        let seam = edges_in_words(defects.seams).zip(seam_risk.as_ref()).map(|(edges, risk)| {
            let (tiling, seams) = (self.graph.declaration().tiling, defects.seams);
            let possible = Tiling::of_axes([0, 1].map(|axis| tiling.along(axis) && !seams[axis]));
            format!(
                "{path}: it does not tile: {edges}, one repeat apart, differ and leave a seam, since {}; \
                 if the seam is meant, set `tiling` to {possible}",
                risk.cause
            )
        });
        clipped.chain(seam).collect()
    }
}

/// To two decimal places, or to more if its range has a `width` below 1.
fn rounded(value: f32, width: f32) -> f32 {
    let mut scales = std::iter::successors(Some(100.0), |scale| Some(scale * 10.0)).take(40);
    let scale = scales.find(|scale| f64::from(width) * scale >= 100.0).unwrap_or(100.0);
    ((f64::from(value) * scale).round() / scale) as f32 + 0.0
}
