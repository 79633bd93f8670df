//! Every item of `ashlar-material` that its guide names is public here. Most of this test is that it compiles.

#![expect(unused_imports, reason = "the imports are what is tested")]

use matbake::bake::{
    BakeCache, BakeError, BakeReport, BakeRequest, TextureSet, bake, bake_with_report, encode_bound, rasterise,
    rasterise_with,
};
use matbake::export::{ExportRequest, ExportedSet, export, maps};
use matbake::ir::{Ir, Op};
use matbake::ktx2::{Supercompression, ZSTD_LEVEL, inspect, write, write_with};
use matbake::mips::{COVERAGE_CUTOFF, coverage};
use matbake::nodes::{
    Blend, Blur, Bricks, CircleMap, CircleSplatter, Colorize, Decompose, GraphInput, Invert, Levels, Math, Noise,
    SdfCombine, SdfMask, Shape, StrandRelief, Subgraph, Tile, Time, Uv, WorldMask,
};
use matbake::partition::{over_planes, partition};
use matbake::planes::{PlaneKey, plane_closure, plane_keys, rasterise_wanted};
use matbake::strands::FIELD_RESOLUTION;
use matbake::wgsl::{ParamLayout, emit, emit_compute, emit_compute_ports};
use matbake::{
    AntiTiling, BlendMode, Channel, GraphError, Input, Material, MaterialDefinition, MaterialGraph,
    MaterialGraphBuilder, MaterialGraphLibrary, MaterialLibrary, MathOp, Param, ParamValue, PbrOutput, ShapeKind,
    SlopeMode, Surface, SurfaceOutput, stdlib,
};

#[test]
fn members_and_variants_have_their_names() {
    let _ =
        (ExportedSet::files, MaterialGraphLibrary::extend, AntiTiling::macro_only, stdlib::graphs, stdlib::materials);
    let _ = (SlopeMode::Min, SlopeMode::Max, ShapeKind::Capsule, SurfaceOutput::Opacity, Supercompression::Zstd);
    let _ = |request: BakeRequest<'_>, report: BakeReport| (request.threads, report.cut_flag);
    let _ = |error: BakeError| matches!(error, BakeError::Lattice { .. });
    let _ = |surface: Surface| matches!(surface, Surface::Graph { .. } | Surface::Shader { .. });

    let output = PbrOutput::new().roughness(Math::new(MathOp::Mul, Noise::value().period(4), Time::new())).opacity(0.5);
    let material = MaterialGraph::builder("pulse").tile_metres([2.0; 2]).output(output).build().unwrap();
    let split = partition(&material, &[], 16).unwrap();
    let ops: Vec<Op> = split.fragment().values().map(|value| split.fragment().op(value).0).collect();
    assert_eq!(Ir::len(split.fragment()), ops.len());
    assert!(ops.contains(&Op::Uv) && ops.iter().any(|op| matches!(op, Op::Sample(..))), "{ops:?}");
}
