//! Draws lit pictures of a job's materials, or a sheet of a graph's nodes. See [`Context::preview`].

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use matbake_bake::planes::Plane;
use matbake_bake::{BakeError, Baker, Options, Size};
use matbake_graph::Graph;
use matbake_preview::{Grid, PORTRAIT_WIDTH, Sheet, Subject, View, portrait};
pub use matbake_preview::{Light, Picture, WIDTHS, Zoom};

use crate::context::{Context, Threads};
use crate::error::{Error, OptionKey, Result, message};
use crate::input::{Origin, has_extension};
use crate::job::JobSpec;
use crate::plane_cache::PlaneCache;
use crate::report::value_text;

/// The most cells that a row of a sheet may have.
pub const MOST_COLUMNS: usize = 64;

/// Nodes are drawn small, and read the planes of those just before them.
const PLANES_BETWEEN_NODES: u64 = 64 << 20;

/// How to lay a picture out. The default shows one graph on a sphere and a plane, and several on a contact sheet.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PreviewSpec {
    /// Whether to draw a sheet of every node of the graph.
    pub nodes: bool,
    /// The picture's width, within [`WIDTHS`].
    pub width: Option<usize>,
    /// The cells in each row of a sheet, from 1 to [`MOST_COLUMNS`].
    pub columns: Option<usize>,
    /// How near the flat view, the maps and the nodes are. The sphere always shows the whole.
    pub zoom: Option<Zoom>,
    /// The texture coordinate in the middle of a zoomed view, each part from 0 to 1. The default is the middle.
    pub at: Option<[f32; 2]>,
    /// Where the key light is. The default is at the upper left.
    pub light: Option<Light>,
}

impl PreviewSpec {
    /// Refuses what could be drawn of no graph, or written to no `file` of that name. Every preview does this too.
    pub fn validate(&self, job: &JobSpec, file: Option<&Path>) -> Result<()> {
        if !job.only.is_empty() {
            return Err(Error::invalid(message![OptionKey::Only, " cannot apply: a preview needs every map"]));
        }
        if self.width.is_some_and(|width| !WIDTHS.contains(&width)) {
            let range = format!(" must be from {} to {}", WIDTHS.start(), WIDTHS.end());
            return Err(Error::invalid(message![OptionKey::Width, range]));
        }
        if self.columns.is_some_and(|columns| !(1..=MOST_COLUMNS).contains(&columns)) {
            return Err(Error::invalid(message![OptionKey::Columns, format!(" must be from 1 to {MOST_COLUMNS}")]));
        }
        self.validate_view(job)?;
        match file.filter(|file| !["png", "jpg", "jpeg"].iter().any(|extension| has_extension(file, extension))) {
            Some(file) => Err(Error::bad_file(file, "the name of a preview must end in .png or .jpg")),
            None => Ok(()),
        }
    }

    fn validate_view(&self, job: &JobSpec) -> Result<()> {
        let refuse = |option: OptionKey, why: String| Err(Error::invalid(message![option, why]));
        match self.zoom {
            Some(Zoom::Factor(factor)) if !Zoom::FACTORS.contains(&factor) => {
                return refuse(OptionKey::Zoom, format!(" must be from 1 to {}", Zoom::FACTORS.end()));
            }
            Some(Zoom::PixelsPerTexel(pixels)) if !Zoom::PIXELS.contains(&pixels) => {
                return refuse(OptionKey::Zoom, format!(" must give a texel from 1 to {} pixels", Zoom::PIXELS.end()));
            }
            None if self.at.is_some() => {
                return Err(Error::invalid(message![OptionKey::At, " says where to zoom in; add ", OptionKey::Zoom]));
            }
            _ => {}
        }
        if self.at.iter().flatten().any(|part| !(0.0..=1.0).contains(part)) {
            return refuse(OptionKey::At, " must be from 0,0 at the top left to 1,1 at the bottom right".into());
        }
        match self.light {
            Some(_) if self.nodes || job.node.is_some() => {
                refuse(OptionKey::Light, " cannot apply: nodes are not lit".into())
            }
            Some(light) if !(light.azimuth.is_finite() && Light::ELEVATIONS.contains(&light.elevation)) => {
                refuse(OptionKey::Light, " must be a finite angle, and then an elevation from 1 to 90 degrees".into())
            }
            _ => Ok(()),
        }
    }

    fn view(&self) -> View {
        View { zoom: self.zoom, centre: self.at.unwrap_or([0.5; 2]), light: self.light }
    }
}

impl Context {
    /// Bakes a job's graphs and draws them. Those of its options that say how maps are packed and stored play no part.
    pub fn preview(&self, job: &JobSpec, spec: &PreviewSpec) -> Result<Picture> {
        spec.validate(job, None)?;
        let own_cache = spec.nodes.then(|| PlaneCache::new(PLANES_BETWEEN_NODES, &self.resources));
        let (baker, cache) = (&self.baker(job.backend, Threads::Shared)?, self.planes.as_ref().or(own_cache.as_ref()));
        let previewer = Previewer { context: self, job, spec, options: job.texel_options(), baker, cache };
        self.in_pool(|| previewer.draw())
    }

    /// Writes a [`preview`](Self::preview) to a `.png` or a `.jpg`, whole or not at all, and gives it.
    pub fn write_preview(&self, job: &JobSpec, spec: &PreviewSpec, path: impl AsRef<Path>) -> Result<Picture> {
        let path = path.as_ref();
        spec.validate(job, Some(path))?;
        let picture = self.preview(job, spec)?;
        let bytes = match has_extension(path, "png") {
            true => picture.png().map_err(io::Error::other),
            false => picture.jpeg().map_err(io::Error::other),
        };
        self.write_file(path, &bytes.map_err(|error| Error::cannot_write(path, error))?).map(|()| picture)
    }
}

struct Previewer<'a> {
    context: &'a Context,
    job: &'a JobSpec,
    spec: &'a PreviewSpec,
    options: Options,
    baker: &'a Baker,
    cache: Option<&'a PlaneCache>,
}

impl Previewer<'_> {
    fn draw(&self) -> Result<Picture> {
        let for_nodes = self.spec.nodes || self.options.node.is_some();
        match &self.job.without_preset().graphs_of(&self.job.inputs, for_nodes)?[..] {
            [] => Err(Error::invalid("there is no input to draw")),
            [(origin, graph)] if for_nodes => self.nodes(origin, graph),
            _ if for_nodes => {
                let advice = message![" show one graph; give one input, or pick one with ", OptionKey::Graph];
                Err(Error::invalid(message![OptionKey::Nodes, " and ", OptionKey::Node, advice]))
            }
            [(origin, graph)] if self.spec.columns.is_none() => {
                let (size, width) =
                    (self.options.size.unwrap_or(graph.size()), self.spec.width.unwrap_or(PORTRAIT_WIDTH));
                let planes = self.maps(origin, graph, size)?;
                let subject = Subject::new(graph, &planes, (width / 2).next_power_of_two(), self.spec.view());
                Ok(portrait(&subject, &label(origin), &detail(graph, size), width))
            }
            graphs => self.materials(graphs),
        }
    }

    fn materials(&self, graphs: &[(Origin, Graph)]) -> Result<Picture> {
        let mut sheet = Sheet::of_materials(graphs.len(), self.grid()).map_err(misfit)?;
        for (number, (origin, graph)) in graphs.iter().enumerate() {
            self.begin(&label(origin), number, graphs.len())?;
            let planes = self.maps(origin, graph, self.size_on(&sheet, graph))?;
            sheet.material(&label(origin), &Subject::new(graph, &planes, sheet.detail(), self.spec.view()));
        }
        Ok(sheet.finish())
    }

    fn nodes(&self, origin: &Origin, graph: &Graph) -> Result<Picture> {
        let mut nodes = graph.nodes();
        if let Some(id) = &self.options.node {
            nodes = vec![nodes.iter().copied().find(|node| node.0 == id).unwrap_or((id, "extra"))];
        } else if let Some(source) = graph.material().and_then(|material| material.graph().compilation())
            && !source.named_nodes().is_empty()
        {
            let kinds = std::collections::BTreeMap::from_iter(nodes);
            nodes = source
                .named_nodes()
                .iter()
                .filter_map(|id| kinds.get_key_value(&**id))
                .map(|(&id, &kind)| (id, kind))
                .collect();
        }
        if nodes.is_empty() {
            return Err(origin.refusal(message![OptionKey::Nodes, " cannot apply: the graph has no nodes"]));
        }
        // Nodes can be shown of a graph whose maps cannot be baked.
        let of_maps = self.spec.nodes.then(|| self.baker.check(graph, &self.options).ok()).flatten();
        let own = || graph.warnings().iter().map(ToString::to_string).collect();
        self.context.warn_all(origin, &of_maps.map_or_else(own, |report| report.warnings), self.job.deny_warnings)?;
        let mut sheet = Sheet::of_nodes(nodes.len(), self.grid()).map_err(|cause| misfit(cause).within(origin))?;
        let size = self.size_on(&sheet, graph);
        for (number, &(id, kind)) in nodes.iter().enumerate() {
            self.begin(id, number, nodes.len())?;
            match self.planes(graph, size, Some(id)) {
                Ok((planes, _)) => {
                    let is_linear = graph.material().is_some() || graph.front_end().is_linear_color(id);
                    planes.values().for_each(|plane| sheet.node(id, kind, plane, is_linear, &self.spec.view()));
                }
                Err(BakeError::Graph(error)) if self.spec.nodes => sheet.refused_node(id, kind, &error.reason),
                Err(error) => return Err(origin.error(error)),
            }
        }
        Ok(sheet.finish())
    }

    /// Tells of the next cell of a sheet, unless the work is cancelled.
    fn begin(&self, name: &str, number: usize, count: usize) -> Result<()> {
        let _ = self.context.progress(name, number as f64 / count as f64);
        self.context.cancel.check()
    }

    fn grid(&self) -> Grid {
        Grid { width: self.spec.width, columns: self.spec.columns }
    }

    /// A material is baked no larger than its cell and its lattice need, unless it is seen close up.
    fn size_on(&self, sheet: &Sheet, graph: &Graph) -> Size {
        let enough = graph.material().filter(|_| self.spec.zoom.is_none()).map(|material| {
            let side = material.finest_lattice().into_iter().fold(sheet.detail() as u32, u32::max);
            let side = side.min(graph.size().width).next_power_of_two();
            Size::new(side, side)
        });
        self.options.size.or(enough).unwrap_or(graph.size())
    }

    fn maps(&self, origin: &Origin, graph: &Graph, size: Size) -> Result<BTreeMap<String, Plane>> {
        let (planes, warnings) = self.planes(graph, size, None).map_err(|error| origin.error(error))?;
        self.context.warn_all(origin, &warnings, self.job.deny_warnings)?;
        Ok(planes)
    }

    /// The planes of the maps or of one node, and the bake's warnings.
    fn planes(
        &self,
        graph: &Graph,
        size: Size,
        node: Option<&str>,
    ) -> Result<(BTreeMap<String, Plane>, Vec<String>), BakeError> {
        let mut options = self.options.clone();
        (options.size, options.node) = (Some(size), node.map(str::to_owned));
        let unless_cancelled = |_| self.context.cancel.control_flow();
        let bake = self.baker.prepare(graph, &options)?.on_progress(&unless_cancelled);
        let (planes, report) = PlaneCache::run(self.cache, bake, |bake| bake.planes())?;
        Ok((planes, report.warnings))
    }
}

/// The error for a sheet whose cells do not fit.
fn misfit(cause: String) -> Error {
    Error::invalid(message![cause, " (", OptionKey::Columns, ", ", OptionKey::Width, ")"])
}

fn label(origin: &Origin) -> String {
    origin.key.clone().unwrap_or_else(|| origin.name())
}

/// The size, the tile and the parameters.
fn detail(graph: &Graph, size: Size) -> String {
    let mut facts = vec![size.to_string()];
    if let Some(material) = graph.material() {
        facts.extend(material.graph().tile_metres.map(|[width, height]| format!("{width} x {height} m")));
        facts.extend(
            material.params().iter().map(|param| format!("{}={}", param.name, value_text(material, param.value))),
        );
    }
    facts.join("  ")
}
