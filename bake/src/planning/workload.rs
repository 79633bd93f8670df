//! A graph, checked against the options and lowered.

use matbake_graph::plan::{ImagePlane, Picture, Plan, Source};
use matbake_graph::{Evaluate, Graph, GraphError, Request};
use matbake_ir::Size;
use matbake_ir::expr::Expr;

use super::plane_graph::{Method, PlaneGraph};
use crate::error::BakeError;
use crate::images::{Detail, ImageReads};
use crate::maps::inspection::Inspection;
use crate::maps::layout::Layout;
use crate::options::Options;

/// All that a bake computes.
#[derive(Debug)]
pub(crate) struct Workload {
    /// The size that is computed, which supersampling or a fine lattice makes larger than that of the maps.
    pub size: Size,
    pub layout: Layout,
    pub plane_graph: PlaneGraph,
    /// What is computed at each texel of the maps. It samples planes by their place in `reads`.
    pub expr: Expr,
    /// The name of each root of `expr`.
    pub ports: Vec<String>,
    pub reads: Vec<usize>,
    /// The height's place in `reads`, and the strength of its normals.
    pub relief: Option<(usize, f32)>,
    /// The images of its plan. Their planes are in the graph, but they are not.
    pub images: Vec<ImagePlane>,
    /// The pictures of those, and of its planes of stored texels.
    pub pictures: Vec<Picture>,
    /// The lanes of colours that filters leave constant. Scheduling the whole bake finds them.
    pub constant_lanes: Vec<ConstantLane>,
    pub cut_flag: bool,
    /// Those of the check in the last pass.
    pub errors: Vec<GraphError>,
    pub warnings: Vec<String>,
    /// There is one if the graph declares a range, or a risk of seams.
    pub inspection: Option<Inspection>,
}

/// A lane of a port that has one value at every texel.
#[derive(Debug)]
pub(crate) struct ConstantLane {
    pub port: String,
    pub lane: usize,
    pub value: f32,
}

impl Workload {
    /// Whether its programs get branches. Only routines have selects around much work. Branches are formed last, since they
    /// would hide what passes and variants have in common.
    pub fn has_branches(&self) -> bool {
        let planes = self.plane_graph.all().iter();
        let exprs = planes.filter_map(|plane| if let Method::Expr(expr) = &plane.method { Some(expr) } else { None });
        exprs.chain([&self.expr]).any(|expr| !expr.routines().is_empty())
    }

    /// `evaluate` computes the samples that the front end asks for in its review.
    pub fn new(graph: &Graph, options: &Options, evaluate: Evaluate<'_>) -> Result<Self, BakeError> {
        let mut layout = Layout::new(graph, options)?;
        if !layout.is_of_node {
            layout.show_lattice(graph.declaration().finest_lattice)?;
        }
        Self::laid_out(graph, options, layout, evaluate)
    }

    /// The workload at the layout's size, even if that is too small for the graph's lattice.
    pub fn laid_out(
        graph: &Graph,
        options: &Options,
        layout: Layout,
        evaluate: Evaluate<'_>,
    ) -> Result<Self, BakeError> {
        let Options { seed, time, max_ops, .. } = *options;
        let channels = if layout.is_of_node { Vec::new() } else { layout.needed_channels() };
        let mut request = Request::new(layout.level_size(0), seed, max_ops).of_channels(&channels);
        (request.node, request.time) = (options.node.as_deref(), time);
        let plan = graph.lower(&request)?;
        let reviewed = graph.front_end().review(&request, evaluate)?;
        let inspection = (!layout.is_of_node && Inspection::applies_to(graph)).then(|| {
            let channels = channels.iter().map(|&name| name.to_owned()).collect();
            Inspection { graph: graph.clone(), channels, seed, time, max_ops }
        });
        let mut workload = Self { inspection, ..Self::of_plan(plan, layout, Detail::Full, max_ops)? };
        workload.warnings.splice(..0, graph.warnings().iter().chain(&reviewed).map(ToString::to_string));
        Ok(workload)
    }

    pub fn of_plan(plan: Plan, layout: Layout, detail: Detail, max_ops: usize) -> Result<Self, BakeError> {
        let Plan { size, planes, expr, ports, relief, cut_flag, errors, warnings, .. } = plan;
        let mut image_reads = ImageReads::new(&planes, detail, max_ops);
        let mut plane_graph = PlaneGraph::new(&planes, &mut image_reads)?;
        // The planes have read their images smoothly, since steps in a height would show in its normals.
        image_reads.maps = layout.lattice_above.map(|_| layout.size);
        let expr = plane_graph.read_images(expr, size, &mut image_reads)?;
        // A constant that a plane shares with the maps would otherwise reorder their ops when it
        // changes, and the cache would miss their kernel.
        let expr = if planes.is_empty() { expr } else { expr.canonical() };
        let (expr, mut reads) = plane_graph.localise(expr)?;
        let relief = relief.map(|relief| {
            reads.push(plane_graph.of_plan(relief.plane)?);
            Ok::<_, BakeError>((reads.len() - 1, relief.strength))
        });
        let warnings = warnings.iter().map(ToString::to_string).chain(layout.warnings.clone()).collect();
        let image = |source| if let Source::Image(image) = source { Some(*image) } else { None };
        let pictures = planes.iter().filter_map(|plane| match &plane.source {
            Source::Image(image) => Some(image.picture.clone()),
            Source::Stored(stored) => Some(stored.picture.clone()),
            _ => None,
        });
        Ok(Self {
            pictures: pictures.collect(),
            images: planes.into_iter().filter_map(|plane| image(plane.source)).collect(),
            size,
            layout,
            relief: relief.transpose()?,
            plane_graph,
            expr,
            ports,
            reads,
            constant_lanes: Vec::new(),
            cut_flag,
            errors,
            warnings,
            inspection: None,
        })
    }
}
