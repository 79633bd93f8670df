//! What a node sees while it is lowered.

use matbake_ir::Size;
use matbake_ir::expr::{Builder, Term};

use super::kind::Fault;
use super::seed;
use crate::plan::{Filter, PlanBuilder, Tiling};
use crate::{GraphWarning, Request};

/// Where a texel is on a mesh. A bake has no mesh.
#[derive(Clone, Copy)]
pub(super) struct World<'b> {
    pub position: Term<'b>,
    pub normal: Term<'b>,
}

/// What all nodes of one lowering share.
pub(super) struct Shared<'b> {
    pub builder: &'b Builder,
    /// The size of planes, unless a node pins another.
    pub size: Size,
    /// What the bake's seed adds to every node's.
    pub seed: u32,
    pub world: Option<World<'b>>,
    pub time: Term<'b>,
    pub cut: Term<'b>,
    pub planes: PlanBuilder<'b>,
    /// Whether `cut` was read.
    pub cut_flag: bool,
    pub warnings: Vec<GraphWarning>,
}

impl<'b> Shared<'b> {
    pub fn new(builder: &'b Builder, request: &Request<'_>, world: Option<World<'b>>) -> Self {
        Self {
            builder,
            size: request.size,
            seed: request.seed_offset(),
            world,
            time: builder.term(request.time),
            cut: builder.term(0.0),
            planes: PlanBuilder::new(builder, request),
            cut_flag: false,
            warnings: Vec::new(),
        }
    }
}

pub(super) struct Context<'a, 'b> {
    pub shared: &'a mut Shared<'b>,
    pub inputs: &'a [Term<'b>],
    /// Only a node that names a file, or holds code, is told.
    pub usage: Option<Usage>,
}

/// What a node that reads a file, or holds code, needs to know of the graph around it.
#[derive(Clone, Default)]
pub(super) struct Usage {
    /// Its place, from the graph that is baked. A bake reports there what it finds in the file.
    pub path: String,
    /// Whether its value reaches the outputs only as a number, and never as a colour.
    pub is_number: bool,
    /// The axes on which a seam in its value would show.
    pub shows_seams: [bool; 2],
}

impl<'b> Context<'_, 'b> {
    pub fn builder(&self) -> &'b Builder {
        self.shared.builder
    }

    pub fn uv(&self) -> Term<'b> {
        self.builder().uv()
    }

    /// The axes along which the node's graph tiles.
    pub fn tiling(&self) -> Tiling {
        self.shared.planes.tiling()
    }

    /// A vec2 with the lanes of `tiled` on the axes that tile, and those of `open` on the others.
    pub fn by_axis(&self, tiled: Term<'b>, open: Term<'b>) -> Term<'b> {
        match self.tiling() {
            Tiling::Both => tiled,
            Tiling::U => self.builder().vec2(tiled.lane(0), open.lane(1)),
            Tiling::V => self.builder().vec2(open.lane(0), tiled.lane(1)),
            Tiling::None => open,
        }
    }

    /// A coordinate, brought into the image on the axes that tile. On the others it is left past the edge, where a
    /// pattern goes on, a single figure has ended, and a plane draws its edge out.
    pub fn wrapped(&self, uv: Term<'b>) -> Term<'b> {
        self.by_axis(uv.fract(), uv)
    }

    /// The coordinate, measured from the centre of the repeat that holds it.
    pub fn centred_uv(&self) -> Term<'b> {
        self.wrapped(self.uv()) - 0.5
    }

    /// The node's first ports, after their conversions.
    pub fn inputs<const N: usize>(&self) -> [Term<'b>; N] {
        std::array::from_fn(|port| self.inputs[port])
    }

    pub fn usage(&self) -> Usage {
        self.usage.clone().unwrap_or_default()
    }

    /// A node's seed under the bake's.
    pub fn seed(&self, own: u32) -> u32 {
        seed::under_bake(own, self.shared.seed)
    }

    /// Whether the material is lowered for a shader, or for the values that its shader gives.
    pub fn is_live(&self) -> bool {
        self.shared.world.is_some()
    }

    pub fn world(&self) -> Result<World<'b>, Fault> {
        let reason = "a bake has no world position or normal; only a material compiled to a shader can read them";
        self.shared.world.ok_or_else(|| Fault::node(reason))
    }

    /// The plane that holds a term at every texel.
    pub fn plane(&mut self, term: Term<'b>) -> usize {
        self.shared.planes.rasterise(term, self.shared.size)
    }

    /// A term after a filter, read at the coordinate.
    pub fn filtered(&mut self, term: Term<'b>, filter: Filter) -> Term<'b> {
        let input = self.plane(term);
        let filtered = self.shared.planes.filter(input, filter);
        self.shared.planes.sample(filtered)
    }
}
