//! matbake bakes procedural material graphs into PBR textures.
//!
//! It compiles each graph to machine code, and gives the same bytes on every backend, machine and
//! thread count.
//!
//! Read a [`Graph`], make a [`Baker`] from the [`Resources`] that it may use, and
//! [`prepare`](Baker::prepare) a [`PreparedBake`] with some [`Options`]:
//!
//! ```
//! use matbake::{Baker, Graph, Options, Resources, Size};
//!
//! let graph = Graph::from_json(r#"{
//!     "format": "molen/matgraph@1",
//!     "nodes": [{"id": "clouds", "type": "noise", "params": {"octaves": 5}}],
//!     "outputs": {"roughness": "clouds"}
//! }"#)?;
//!
//! let mut options = Options::default();
//! options.size = Some(Size::new(256, 128));
//!
//! let baker = Baker::new(&Resources::default())?;
//! let (textures, report) = baker.prepare(&graph, &options)?.textures()?;
//! assert_eq!(textures[0].map, "roughness");
//! assert_eq!(textures[0].bytes.len(), 256 * 128 * 4);
//! println!("{} ops on {}", report.ops, report.backend);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A material graph can be read from RON or JSON, or written with its builder from the [`nodes`].
//! Building it checks that it tiles:
//!
//! ```
//! use matbake::nodes::{Blur, Bricks, Colorize, Noise};
//! use matbake::{Baker, Graph, MaterialGraph, Options, PbrOutput, Resources};
//!
//! let wall = MaterialGraph::builder("game:wall")
//!     .node("clay", Noise::perlin().period(8).octaves(4))
//!     .output(
//!         PbrOutput::new()
//!             .base_color(Colorize::new("clay").gradient([(0.3, [0.2, 0.04, 0.02]), (0.7, [0.4, 0.12, 0.05])]))
//!             .height(Blur::new(Bricks::new().rows(8)).radius(0.005))
//!             .normal_strength(0.01),
//!     )
//!     .build()?;
//!
//! let baker = Baker::new(&Resources::default())?;
//! let (textures, _) = baker.prepare(&Graph::from(wall), &Options::default())?.textures()?;
//! assert!(textures.iter().map(|texture| &texture.map).eq(["base", "normal", "orm", "height"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A baker never touches the disk. To read files and write whole sets as the command line does, see `project`.
//! [`PreparedBake::write_files`] streams each map into a writer of yours,
//! band by band. Each is a PNG, but for a material's emissive map, which is an EXR. [`SetOptions`] chooses other
//! formats, [`mips`] and engine presets.
//!
//! ```
//! # use std::{collections::HashMap, fs::File};
//! # use matbake::{Baker, Graph, Options, Resources};
//! # let graph = Graph::from_ron(r#"(id: "lamp", output: (emissive: 8.0))"#)?;
//! # let (baker, temporary) = (Baker::new(&Resources::default())?, tempfile::tempdir()?);
//! # let folder = temporary.path();
//! let bake = baker.prepare(&graph, &Options::default())?;
//! let extensions: HashMap<_, _> = bake.maps().map(|map| (map.name.clone(), map.container.extension())).collect();
//! bake.write_files(|map| File::create(folder.join(format!("{map}.{}", extensions[map]))))?;
//! # assert!(std::fs::read(folder.join("emissive.exr"))?.starts_with(b"v/1\x01"));
//! # assert!(std::fs::read(folder.join("base.png"))?.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A material can also be a fragment shader. A [`partition`] bakes what never changes to textures, and
//! [`wgsl`] prints the rest:
//!
//! ```
//! use matbake::{Baker, ParamValue, Resources, bake::encode_bound, partition::partition, stdlib, wgsl};
//!
//! let slabs = stdlib::graphs().build("library:paving-slabs")?;
//! let partition = partition(&slabs, &["tint"], 256)?;
//! println!("{}", partition.report());
//!
//! let textures = encode_bound(&Baker::new(&Resources::default())?, &partition)?;
//! let shader = wgsl::emit(&partition)?;
//! let block = shader.uniforms.bytes(&[("tint".into(), ParamValue::Color([1.0, 0.8, 0.6]))].into())?;
//! assert_eq!((textures.len(), block.len()), (partition.report().textures, 16));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | feature | default | gives |
//! |---|---|---|
//! | `jit` | on | [`Backend::Cranelift`], [`Backend::Avx2`] and [`Backend::Avx512`] |
//! | `gpu` | on | [`Backend::Gpu`] |
//! | `project` | on | `project`: input files, sets on disk, batches and their cache |
//! | `ptex` | on | `ptex`: Material Maker's files, from text. `project` reads them with or without it |
//! | `materialx` | on | `materialx`: MaterialX documents, likewise |
//! | `preview` | off | `project::preview`: lit pictures |
//! | `zstd` | on | [`ktx2::Supercompression::Zstd`]. It is the only part that is not pure Rust |

pub mod language;

pub use matbake_bake::{
    Backend, BakeCache, BakeError, Baker, Container, Depth, Format, MapFile, MapOptions, Options, Packing,
    PreparedBake, Preset, Progress, Report, Resources, SetOptions, Size, Spread, Texture, Timings, Variants, export,
    ktx2, mips, planes,
};
pub use matbake_bake::{Compression, Decoding, Effort, Frames};
pub use matbake_bake::{OptionError, OptionId, OptionRef, OptionValue, Remedy};
pub use matbake_graph::nodes::{self, BlendMode, Channel, MathOp, ShapeKind, SlopeMode};
pub use matbake_graph::{Alpha, AntiTiling, Bake, MaterialDefinition, MaterialLibrary, StrandSettings, Surface};
pub use matbake_graph::{
    AlphaMode, Exposure, Graph, GraphError, GraphFile, GraphWarning, Input, MAX_PERIOD, Material, MaterialGraph,
    MaterialGraphBuilder, MaterialGraphLibrary, Param, ParamValue, PbrOutput, Period, Signal, StrandLayer,
    StrandProfile, SurfaceOutput, Value, ValueType,
};
pub use matbake_graph::{File, FilePath, Files};
pub use matbake_graph::{GraphErrorKind, GraphSource, GraphText, ParamText, Place, Span, Syntax, Tiling};
pub use matbake_graph::{MapOutput, MapSpace};
#[doc(inline)]
pub use matbake_library as stdlib;
#[cfg(feature = "materialx")]
#[doc(inline)]
pub use matbake_mtlx as materialx;
#[cfg(feature = "project")]
#[doc(inline)]
pub use matbake_project as project;
#[cfg(feature = "ptex")]
#[doc(inline)]
pub use matbake_ptex as ptex;
pub use matbake_shader::{partition, wgsl};

#[cfg(all(doctest, feature = "materialx", feature = "project", feature = "ptex"))]
#[doc = include_str!("../../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/parameters.md")]
struct ParametersPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/baking.md")]
struct BakingPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/frames.md")]
struct FramesPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
struct ExtendingPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/materials.md")]
struct MaterialsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/images.md")]
struct ImagesPage;

/// What it takes to write a backend, which [`Resources::custom_backend`] then bakes with.
///
/// A [`Backend`](backend::Backend) compiles a [`Verified`](backend::Verified) program, and must give
/// the bits that [`Alu::eval`](backend::Alu::eval) defines. On a processor it is enough to implement
/// [`cpu::BandKernel`](backend::cpu::BandKernel). The `matbake-conformance` crate tests one.
pub mod backend {
    pub use matbake_interp::Interpreter;
    pub use matbake_ir::{
        Alu, Backend, BackendError, Band, Collector, Executable, Guards, Input, Inst, Kernel, LoopSpan, Op, OutputInfo,
        Parallelism, Pass, PlaneId, PlaneInfo, Program, Sink, Step, Store, Table, TableId, Target, Type, Value,
        Verified, cpu,
    };
}

/// What it takes to bake a graph format of your own.
///
/// A [`FrontEnd`](front_end::FrontEnd) declares its channels and maps, and lowers the channels that a
/// bake asks for to a [`Plan`](front_end::Plan). [`Graph::new`] makes a graph of it.
///
/// ```
/// use matbake::front_end::*;
/// use matbake::{Baker, Graph, GraphError, Options, Resources, Size};
///
/// #[derive(Debug)]
/// struct Stripes(f32);
///
/// impl FrontEnd for Stripes {
///     fn declare(&self) -> Declaration {
///         Declaration::new(vec![Channel::new("wear", Meaning::Roughness, ColorSpace::Linear)])
///     }
///
///     fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
///         let builder = Builder::new(request.max_ops);
///         let mut plan = PlanBuilder::new(&builder, request);
///         plan.output("wear", &[(builder.uv().lane(0) * self.0).fract().at_least(0.5)]);
///         Ok(plan.finish()?)
///     }
/// }
///
/// let mut options = Options::default();
/// options.size = Some(Size::new(4, 1));
/// let baker = Baker::new(&Resources::default())?;
/// let (maps, _) = baker.prepare(&Graph::new(Stripes(2.0)), &options)?.textures()?;
/// assert_eq!((&*maps[0].map, &*maps[0].bytes), ("wear", &[0, 255, 0, 255][..]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod front_end {
    pub use matbake_graph::plan::{
        Address, Appearance, Channel, Check, ColorSpace, Declaration, DefaultMap, Factors, Filter, ImageContent,
        ImagePlane, Interpolation, Iteration, Meaning, MipLevel, MipLevels, NODE, OpenIteration, Picture, Plan,
        PlanBuilder, PlanePlan, Relief, Request, Rounding, SeamRisk, SlopeMode, Source, StoredTexels,
    };
    pub use matbake_graph::{Evaluate, FrontEnd};
    pub use matbake_ir::build::{Float, Int, Mask, OpenLoop, PassBuilder, Routine, Scalar};
    pub use matbake_ir::expr::{BuildError, Builder, Expr, IntoTerm, Prim, Shape, Term};
}

/// Images in memory, for [`File::from_pixels`].
pub mod images {
    pub use matbake_images::{Channels, Depth, ImageError, Pixels, Samples, decode};
}

/// The strands of a layer, and the `set.strands` file that holds them.
pub mod strands {
    pub use matbake_bake::scatter_layer as scatter;
    pub use matbake_bake::strands::*;
}

/// The expressions that graphs lower to, such as a [fragment](partition::Partition::fragment).
/// The `matbake-ir` crate has the rest.
pub mod ir {
    pub use matbake_ir::expr::{Expr as Ir, Prim as Op};
}

/// Bakes a material graph in one call, or the textures of a live material.
///
/// [`bake()`](bake::bake) and its like make a [`Baker`] for the one bake. Make your own to choose
/// the backend, a size that is not square or a seed, to follow progress, or to write files.
pub mod bake {
    pub use matbake_bake::bake::*;
    pub use matbake_shader::encode_bound;
}
