//! The nodes. Each has its data, its checks and its lowering in one place.
//!
//! Coordinates run from 0 to 1, with v growing downward. Colours are in linear light. Nothing is
//! clamped unless a node says so.

mod blend;
mod buffered;
mod channels;
mod curves;
mod math;
mod runtime;
mod strand_relief;
mod structure;
mod tone;

use serde::{Deserialize, Serialize};

pub use self::blend::*;
pub use self::buffered::*;
pub use self::channels::*;
pub use self::curves::*;
pub use self::math::*;
pub use self::runtime::*;
pub use self::strand_relief::*;
pub use self::structure::*;
pub use self::tone::*;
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
    "Adjusters": Levels, Curve, Colorize, Adjust, Invert, Clamp, HeightToMask;
    "Combiners": Blend, Math, Mix, Switch, Decompose, Combine, Combine2, Direction;
    "Filters": Blur, OcclusionFromHeight, Curvature, EdgeDetect, Distance, Erode, Dilate, Buffer, NormalFromHeight, StrandRelief;
    "Runtime inputs": Time, CutFlag, WorldPos, WorldNormal, Triplanar, WorldMask;
    "Structure": GraphInput, Subgraph, Comment;
}
