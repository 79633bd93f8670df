//! What the reference shows of each node.

use matbake::Size;
use matbake::images::{Channels, Pixels};
use matbake::language::{Loaded, Loader, Source, StandardLibrary, compile_with};
use matbake_graph::nodes::Node;
use matbake_graph::{File, Files, Graph, GraphError, Input, MaterialGraph, MaterialGraphLibrary};

/// The file that each example is added to, and the one that it uses.
pub const STAGE: &str = include_str!("stage.mbk");
pub const RUST: &str = include_str!("rust.mbk");

/// The stage's own values.
const SOURCES: [&str; 7] = ["cells", "clouds", "grid", "paint", "ramp", "star", "wall"];

const PICTURED: &[&str] = &[
    // Generators
    "uv",
    "noise(period: 8, seed: 1)",
    "noise(kind: perlin, period: 8)",
    "noise(kind: perlin, period: (2, 8), octaves: 4, persistence: 0.7)",
    "fbm()",
    "fbm(kind: ridged)",
    "fbm(kind: billow, period: 3)",
    "angled_noise(angle: 30)",
    "angled_noise(angle: 105, period: 8, stretch: 8, octaves: 3, kind: ridged)",
    "noise3d(octaves: 2)",
    "noise3d(z: 0.1, octaves: 2)",
    "solid_noise((ramp, clouds, 0.3), period: 6)",
    "voronoi()",
    "voronoi().cell",
    "voronoi().edge",
    "voronoi(width: 0.1).border",
    "voronoi(metric: manhattan).cell",
    "bricks(mortar: 0.05)",
    "bricks(bevel: 0.25).bevel",
    "bricks(rows: 8, columns: 3, offset: 0.25).id",
    "bricks().fill",
    "bricks(mortar: 0.05, round: 0.3)",
    "bricks(mortar: 0.05, corner: 0.3)",
    "tiles().bevel",
    "tiles(pattern: hex).bevel",
    "tiles(pattern: herringbone, rows: 8, columns: 8).id",
    "pattern(kind: checker, x: 4, y: 4, mix: difference)",
    "pattern(kind: stripes, x: 6, y: 2, mix: average)",
    "pattern(kind: sine, x: 3, y: 3)",
    "pattern(kind: triangle, x: 3, y: 3, mix: min)",
    "shape()",
    "shape(kind: box, round: 0.15, hollow: 0.12, edge: 0.02)",
    "shape(kind: polygon, edge: 0.02)",
    "shape(kind: star, sides: 7, edge: 0.02)",
    "shape(kind: capsule, size: 0.15, edge: 0.02)",
    "shape(kind: gear, sides: 10, edge: 0.02)",
    "scratches(width: 0.012)",
    "scratches(count: 64, length: 0.3, width: 0.01, angle: 30, angle_spread: 8)",
    "stroke(points: [(0.2, 0.8), (0.5, 0.2), (0.7, 0.7), (1.1, 0.4)], width: 0.06, edge: 0.01)",
    "stroke(points: [(0, 0.3), (0.5, 0.7), (1, 0.3)], width: 0.2, smooth: true, closed: true).across",
    "stroke(points: [(0.2, 0.2), (0.8, 0.3), (0.5, 0.8)], width: 0.1, smooth: true).along",
    "stroke(points: [(0.2, 0.2), (0.8, 0.3), (0.5, 0.8)], width: 0.07, smooth: true, closed: true, spacing: 0.2).height",
    "stroke(points: [(0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8)], width: 0.07, closed: true, spacing: 0.2).id",
    "weave().height",
    "weave(pattern: twill(step: 4)).warp",
    "weave(x: 10, y: 10, pattern: satin(step: 5)).id",
    // Resamplers
    "transform(star, scale: (2, 3))",
    "transform(star, rotate: 90, translate: (0.3, 0))",
    "warp(grid, offset: clouds, amount: 0.15)",
    "directional_warp(grid, angle: clouds, amount: 0.04)",
    "intensity_warp(grid, intensity: cells, angle: 0.25, amount: 0.15)",
    "gradient_warp(grid, height: clouds, amount: 0.008)",
    "mirror(paint)",
    "kaleidoscope(paint)",
    "kaleidoscope(paint, count: 6)",
    "tile(star, count: 3)",
    "tile(star, overlap: 0.5, scale_variation: 0.6, rotation_variation: 1, opacity_variation: 0.7)",
    "tile(star, count: 6, scale: ramp, rotation: clouds)",
    "tile(star, overlap: 0.8, rotation_variation: 1, position_variation: 1).id",
    "tile(star, overlap: 0.8, rotation_variation: 1, position_variation: 1).uv",
    "star.at(uv * 2 + (clouds, 0))",
    "resample(star, across: (2, 1), down: (-1, 2))",
    "circle_map(wall, inner: 0.15, turns: 4)",
    "circle_splatter(star, radius: 0.32, scale: 0.25, face_centre: true)",
    "seamless(paint * ramp)",
    // Adjusters
    "levels(clouds, in_low: 0.4, in_high: 0.65)",
    "curve(ramp, points: [(0, 0), (0.3, 0.9), (0.6, 0.2), (1, 1)])",
    "colorize(wall, gradient: [(0, (0.6, 0.6, 0.5)), (1, (0.4, 0.06, 0.03))])",
    "adjust(paint, hue: 120)",
    "adjust(paint, saturation: 0.3, contrast: 0.7)",
    "invert(wall)",
    "clamp(ramp, low: 0.3, high: 0.7)",
    "height_to_mask(clouds, low: 0.5, high: 0.6, softness: 0.02)",
    "histogram_scan(clouds, position: ramp, contrast: 0.9)",
    "sdf_mask(shape(kind: gear).distance, edge: 0.15)",
    // Combiners
    "blend(paint, star, opacity: ramp)",
    "blend(paint, star, mode: multiply)",
    "blend(paint, star, mode: overlay)",
    "blend(paint, star, mode: difference)",
    "blend(paint, star, mode: dissolve, opacity: ramp)",
    "wall * ramp",
    "math(ramp, clouds, op: step)",
    "mix(cells, wall, ramp)",
    "switch(star, paint, grid)",
    "paint.g",
    "(star, ramp, grid)",
    "(star, ramp)",
    "direction(ramp)",
    "direction(wall, source: slope)",
    "sdf_combine(shape(kind: star).distance, shape(size: 0.25).distance)",
    // Filters
    "blur(star, radius: 0.12)",
    "blur(star, kind: directional, angle: 30, radius: 0.25)",
    "blur(wall, height: clouds, kind: slope, radius: 0.06, slope_mode: min)",
    "occlusion_from_height(star, depth: 1, radius: 0.15)",
    "curvature(wall, radius: 0.03, strength: 2)",
    "curvature(star, kind: blurred, radius: 0.15, strength: 2).peaks",
    "edge_detect(cells, radius: 0.01, strength: 4)",
    "distance(star, range: 0.35)",
    "erode(star, radius: 0.05)",
    "dilate(star, radius: 0.05)",
    "flood_fill(wall)",
    "flood_fill(clouds, threshold: 0.53).uv",
    "flood_fill(grid, angle_spread: 180).gradient",
    "buffer(star, resolution: 16)",
    "normal_from_height(wall, strength: 0.03)",
    r#"strand_relief(layer: "grass")"#,
    r#"strand_relief(layer: "grass").height"#,
    r#"strand_relief(layer: "grass").color"#,
    // Files
    r#"image("badge.png")"#,
    r#"image("badge.png", wrap: mirror, size: 0.5)"#,
    r#"image("badge.png", wrap: border, centre: (0.4, 0.4), size: 0.6).a"#,
    r#"text("EXIT")"#,
    r#"text("Fire\ndoor", size: 0.35, align: left, tracking: 0.1, line_height: 1)"#,
    r#"text("R", size: 0.5, rotate: 15).distance"#,
    r#"svg("arrow.svg").rgb"#,
    r#"svg("arrow.svg", size: 0.7, centre: (0.2, 0.4), rotate: 30)"#,
    // Code
    "glsl { float main(vec2 uv) { return fract(length(fract(uv * 2.0) - 0.5) * 6.0); } }",
    "glsl(clouds, paint) { vec4 main() { return vec4(clouds > 0.5 ? paint : paint.bgr, clouds); } }",
    // Runtime inputs
    "time()",
    "cut_flag()",
    // Structure
    "tint",
    "rust(where: star).base_color",
    "rust(where: wall, tint: (0.05, 0.3, 0.2)).base_color",
];

const NO_WORLD: &str = "There is no picture, since a bake has no place in the world.";

/// An example of a node that has no picture, and why it has none.
pub fn unpictured(kind: &str) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        "WorldPos" => ("world_pos()", NO_WORLD),
        "WorldNormal" => ("world_normal()", NO_WORLD),
        "Triplanar" => ("triplanar(wall, tile_metres: 2)", NO_WORLD),
        "WorldMask" => ("world_mask(field: position, threshold: 1.5)", NO_WORLD),
        "Comment" => ("// Keep the mortar dark.", "There is no picture, since it has no value."),
        _ => return None,
    })
}

pub struct Example {
    /// Its picture's name.
    pub name: String,
    /// An expression.
    pub text: &'static str,
    /// The stage, with that expression as an output.
    pub stage: MaterialGraph,
    /// The id of the node that gives its value.
    pub id: String,
    pub node: Node,
}

impl Example {
    pub fn new(name: String, text: &'static str) -> Self {
        let source = Source::new("stage.mbk", format!("{STAGE}\nout shown = {text}\n"));
        let stage = compile_with(&source, &StageFiles).unwrap_or_else(|errors| panic!("{errors}")).graph;
        let files = Files::default().with_file("badge.png", File::from_pixels("badge.png", badge()));
        let stage = stage.with_files(files.with_file("arrow.svg", File::from_bytes("arrow.svg", ARROW.as_bytes())));
        let Input::Node(id) = stage.output.maps["shown"].input.clone() else { panic!("{text} makes no node") };
        Self { name, text, node: stage.nodes[&id].clone(), stage, id }
    }

    /// It need not tile.
    pub fn graph(&self) -> Result<Graph, GraphError> {
        self.stage.build_for_nodes_in(&MaterialGraphLibrary::new()).map(Graph::from)
    }

    /// Its picture's path from the page.
    pub fn file(&self) -> String {
        format!("{}/{}.png", crate::PICTURES, self.name)
    }
}

const ARROW: &str = "<svg viewBox='0 0 20 20'><circle cx='10' cy='10' r='8' fill='teal' stroke='gold'/>\
                     <path d='M5 10h9m-4-4 4 4-4 4' fill='none' stroke='white' stroke-width='2'/></svg>";

/// A red diamond that is off centre, on a blue that is half clear.
fn badge() -> Pixels {
    let texel = |at: i32| {
        let inside = (8 * (22 - (at % 64 - 26).abs() - (at / 64 - 28).abs())).clamp(0, 64);
        [40 + 3 * inside, 90, 200 - 2 * inside, 127 + 2 * inside].map(|code| code as u8)
    };
    Pixels::new(Size::new(64, 64), Channels::Rgba, Vec::from_iter((0..64 * 64).flat_map(texel))).unwrap()
}

struct StageFiles;

impl Loader for StageFiles {
    fn file(&self, path: &str) -> Result<Loaded, String> {
        Ok(Loaded::Source(Source::new(path, RUST)))
    }

    fn key(&self, key: &str) -> Result<Loaded, String> {
        StandardLibrary.key(key)
    }
}

pub fn sources() -> Vec<Example> {
    SOURCES.map(|name| Example::new(name.to_owned(), name)).into()
}

/// The examples that have pictures, numbered within each kind.
pub fn all() -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for &text in PICTURED {
        let example = Example::new(String::new(), text);
        let kind = example.node.name();
        let earlier = examples.iter().filter(|example| example.node.name() == kind).count();
        examples.push(Example { name: format!("{kind}-{}", earlier + 1), ..example });
    }
    examples
}
