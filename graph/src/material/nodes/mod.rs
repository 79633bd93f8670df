//! The nodes. Each has its data, its checks and its lowering in one place.
//!
//! Coordinates run from 0 to 1, with v growing downward. Colours are in linear light. Nothing is
//! clamped unless a node says so.

mod blend;
mod bricks;
mod buffered;
mod channels;
mod circle_map;
mod curves;
mod drawn;
mod flood_fill;
mod fractal;
mod geometry;
mod glsl;
mod histogram_scan;
mod image;
mod lattice;
mod math;
mod mirror;
mod noise;
mod pattern;
mod resample;
mod runtime;
mod scatter;
mod scratches;
mod sdf;
mod seamless;
mod shape;
mod strand_relief;
mod stroke;
mod structure;
mod svg;
mod text;
mod tile;
mod tiles;
mod tone;
mod transform;
mod uv;
mod voronoi;
mod warp;
mod weave;

use serde::{Deserialize, Serialize};

pub use self::blend::*;
pub use self::bricks::*;
pub use self::buffered::*;
pub use self::channels::*;
pub use self::circle_map::*;
pub use self::curves::*;
pub use self::flood_fill::*;
pub use self::fractal::*;
pub use self::glsl::*;
pub use self::histogram_scan::*;
pub use self::image::*;
pub use self::math::*;
pub use self::mirror::*;
pub use self::noise::*;
pub use self::pattern::*;
pub use self::resample::*;
pub use self::runtime::*;
pub use self::scatter::*;
pub use self::scratches::*;
pub use self::sdf::*;
pub use self::seamless::*;
pub use self::shape::*;
pub use self::strand_relief::*;
pub use self::stroke::*;
pub use self::structure::*;
pub use self::svg::*;
pub use self::text::*;
pub use self::tile::*;
pub use self::tiles::*;
pub use self::tone::*;
pub use self::transform::*;
pub use self::uv::*;
pub use self::voronoi::*;
pub use self::warp::*;
pub use self::weave::*;
use super::Input;
use super::describe::NodeInfo;
use super::kind::Kind;
pub use crate::plan::SlopeMode;

macro_rules! all_nodes {
    ($($family:literal: $($name:ident),+;)+) => {
        /// Any node.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Node {
            $($(#[doc = concat!("[`", stringify!($name), "`].")] $name($name),)+)+
        }

        impl Node {
            /// Every kind of node, by family.
            pub(super) const FAMILIES: &[(&str, &[NodeInfo])] = &[$(($family, &[$($name::INFO),+])),+];

            /// The name of its kind, such as `Noise`.
            pub fn name(&self) -> &'static str {
                match self { $($(Self::$name(_) => stringify!($name),)+)+ }
            }

            pub(super) fn kind(&self) -> &dyn Kind {
                match self { $($(Self::$name(node) => node,)+)+ }
            }

            pub(super) fn kind_mut(&mut self) -> &mut dyn Kind {
                match self { $($(Self::$name(node) => node,)+)+ }
            }
        }

        $($(
            impl From<$name> for Node {
                fn from(node: $name) -> Self {
                    Self::$name(node)
                }
            }

            impl From<$name> for Input {
                fn from(node: $name) -> Self {
                    Node::from(node).into()
                }
            }
        )+)+
    };
}

all_nodes! {
    "Generators": Uv, Noise, Fbm, AngledNoise, Noise3d, SolidNoise, Voronoi, Bricks, Tiles, Pattern, Shape, Scratches, Stroke,
        Weave;
    "Signed distances": SdfMask, SdfCombine;
    "Resamplers": Transform, Warp, DirectionalWarp, IntensityWarp, GradientWarp, Mirror, Kaleidoscope, Tile,
        CircleMap, CircleSplatter, Resample, Seamless;
    "Adjusters": Levels, Curve, Colorize, Adjust, Invert, Clamp, HeightToMask, HistogramScan;
    "Combiners": Blend, Math, Mix, Switch, Decompose, Combine, Combine2, Direction;
    "Filters": Blur, OcclusionFromHeight, Curvature, EdgeDetect, Distance, Erode, Dilate, FloodFill, Buffer,
        NormalFromHeight, StrandRelief;
    "Files": Image, Text, Svg;
    "Code": Glsl;
    "Runtime inputs": Time, CutFlag, WorldPos, WorldNormal, Triplanar, WorldMask;
    "Structure": GraphInput, Subgraph, Comment;
}
