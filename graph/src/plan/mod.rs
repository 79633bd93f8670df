//! The boundary between the front ends and a bake.
//!
//! A front end first gives a [`Declaration`]: the graph's [`Channel`]s, and the maps that they go
//! into. From that and its options a bake works out which channels it needs, and makes a [`Request`].
//! The answer is a [`Plan`]: one expression for those channels, and the planes that it samples.
//! Nothing after that knows the graph's format.

mod builder;
mod channel;
mod check;
mod declaration;
mod filter;
mod image;
mod iteration;
mod layers;
mod packing;
mod picture;
mod pruning;
mod regions;
mod request;
mod stored;
pub(crate) mod strands;
mod texel_check;
mod text;
mod tiling;

use matbake_ir::expr::Expr;
use matbake_ir::{PlaneId, Size};

pub use self::builder::PlanBuilder;
pub use self::channel::{AlphaMode, Channel, ColorSpace, Meaning};
pub use self::declaration::{Appearance, Declaration, DefaultMap, Factors, Rounding, SeamRisk};
pub use self::filter::{Filter, MAX_SLOPE_STEPS, SlopeMode};
pub use self::image::{Address, ImageContent, ImagePlane, Interpolation};
pub use self::iteration::{Iteration, MAX_OPEN_ITERATIONS, MAX_ROUNDS, OpenIteration};
#[doc(hidden)]
pub use self::layers::LAYER_MAPS;
pub use self::packing::{Component, Packing, Quantity};
pub(crate) use self::picture::Painter;
pub use self::picture::Picture;
pub use self::regions::{Connectivity, RegionFill, RegionOutput};
pub use self::request::{Coordinates, NODE, PLANE_SOURCES, Request};
pub use self::stored::{MipLevel, MipLevels, StoredPart, StoredPlane, StoredTexels};
pub use self::strands::{FIELD_RESOLUTION, Field, LayerSettings, Scatter, Site, Splat, StrandInputs, StrandOutput};
pub use self::texel_check::{CHECKS, Check};
pub use self::tiling::Tiling;
use crate::error::{GraphError, GraphWarning};

/// What a bake has to compute. A [`PlanBuilder`] makes one, and it prints as text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The size of the maps.
    pub size: Size,
    /// The axes along which the maps tile.
    pub tiling: Tiling,
    /// Each plane after those that it reads. No two are equal, and none is unread.
    pub planes: Vec<PlanePlan>,
    /// What is computed at each texel of the maps.
    pub expr: Expr,
    /// The *port* of each of the expression's roots: the name of the channel that it gives lanes of, or [`NODE`].
    /// A port may have several roots, one after another.
    pub ports: Vec<String>,
    /// What the normal map is derived from, unless it is flat. If a port gives a normal too, their slopes are added.
    pub relief: Option<Relief>,
    /// Whether the cut flag was read, and taken as 0.
    pub cut_flag: bool,
    /// The errors of its [`Check`], if the maps' pass has one. That is the last root, whose port is [`CHECKS`].
    pub errors: Vec<GraphError>,
    /// What is odd at this size.
    pub warnings: Vec<GraphWarning>,
}

/// The height field under a normal map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relief {
    /// The position of the height's plane, which has the maps' size.
    pub plane: usize,
    /// The length of a height of 1, as a share of the repeat.
    pub strength: f32,
}

/// An image that is computed whole before anything reads it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanePlan {
    /// Its size.
    pub size: Size,
    /// How many floats it has at each texel, up to [`MAX_LANES`](Self::MAX_LANES).
    pub lanes: usize,
    /// Where its texels come from.
    pub source: Source,
    /// The axes along which a sample of it, and the filter or strands that make it, wrap. On the others they clamp.
    pub tiling: Tiling,
    /// The errors of its [`Check`], if it has one. That is the last root of its expression, and no lane of the plane.
    pub errors: Vec<GraphError>,
}

impl PlanePlan {
    /// The most lanes that a plane has: red, green, blue and alpha.
    pub const MAX_LANES: usize = 4;

    /// The id by which expressions sample one lane of the plane at this position.
    pub fn lane_id(position: usize, lane: usize) -> PlaneId {
        PlaneId((Self::MAX_LANES * position + lane) as u32)
    }

    /// The position and the lane that an id stands for.
    pub fn of_lane_id(id: PlaneId) -> (usize, usize) {
        (id.index() / Self::MAX_LANES, id.index() % Self::MAX_LANES)
    }
}

/// Where a plane's texels come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The lanes of all the roots of an expression, at each texel's centre.
    Expr(Expr),
    /// A filter over the plane at this position, which has the same size.
    Filter(usize, Filter),
    /// A strand layer, which the host draws between passes.
    Strands(Box<Splat>),
    /// A flood fill of the plane at this position, which has one lane and the same size. The host does it between passes.
    Regions(usize, RegionFill),
    /// An image, with four lanes. It can only be sampled, and the bake filters each sample as the image says.
    Image(Box<ImagePlane>),
    /// One lane of an image's texels as its file stores them.
    Stored(Box<StoredPlane>),
    /// The last picture of an iteration.
    Iterated(Iteration),
    /// In each round of an iteration, the picture of the round before. It holds how many others were open around it.
    Previous(u32),
    /// One texel, which holds the number of the round. It names the position of the iteration's [`Previous`](Self::Previous).
    Round(usize),
}
