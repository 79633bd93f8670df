//! `matbake preview`.

use std::collections::BTreeMap;
use std::time::Instant;

use matbake::planes::Plane;
use matbake::{BakeCache, BakeError, Baker, Graph, Options, Size};
use matbake_preview::{Finish, Picture, Sheet, Swatch, portrait};

use super::report_param;
use crate::args::PreviewArgs;
use crate::failure::Failure;
use crate::input::{self, Loaded, Origin};
use crate::{console, memory, staging};

/// The texels a side that a portrait can show.
const PORTRAIT_DETAIL: usize = 1024;

pub fn run(args: &PreviewArgs) -> Result<(), Failure> {
    let options = args.graph.options();
    if !options.only.is_empty() {
        return Err(Failure::usage("--only cannot apply: a preview needs every map"));
    }
    if !input::has_extension(&args.output, "png") {
        return Err(Failure::bad_input(&args.output, "a preview is a PNG, so its name must end in .png"));
    }
    let mut resources = matbake::Resources::default();
    resources.backend = args.backend.into();
    resources.adapter = args.machine.adapter(args.backend)?;
    resources.max_memory = args.max_memory.or_else(memory::available);
    let baker = Baker::new(&resources).map_err(Failure::failed)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.machine.threads().get().min(256)).build();
    let pool = pool.map_err(|error| Failure::failed(BakeError::Threads(error.to_string())))?;
    let cache = BakeCache::default();
    pool.install(|| Studio { args, options: &options, baker: &baker, cache: &cache }.draw())
}

struct Studio<'a> {
    args: &'a PreviewArgs,
    options: &'a Options,
    baker: &'a Baker,
    cache: &'a BakeCache,
}

impl Studio<'_> {
    fn draw(&self) -> Result<(), Failure> {
        let start = Instant::now();
        let (mut graphs, mut failures) = (Vec::new(), Vec::new());
        for Loaded { origin, graph, .. } in input::graphs(&self.args.inputs, &self.args.graph)? {
            match graph {
                Ok(graph) => graphs.push((origin, graph)),
                Err(failure) => failures.push(failure),
            }
        }
        Failure::gather(failures)?;
        let picture = match &graphs[..] {
            _ if self.args.nodes || self.options.node.is_some() => self.nodes(&graphs)?,
            [(origin, graph)] => {
                let size = self.options.size.unwrap_or(graph.size());
                portrait(&self.swatch(origin, graph, size, PORTRAIT_DETAIL)?, &label(origin), &detail(graph, size))
            }
            _ => self.materials(&graphs)?,
        };
        let output = &self.args.output;
        staging::replace(output, &picture.png().map_err(|error| Failure::cannot_write(output, error))?)?;
        let ([width, height], ms) = (picture.size(), start.elapsed().as_millis());
        console::note(format_args!("{}: {width}x{height}, {ms} ms", console::shown(output)));
        Ok(())
    }

    fn materials(&self, graphs: &[(Origin, Graph)]) -> Result<Picture, Failure> {
        let (mut sheet, bar) = (Sheet::of_materials(graphs.len()), console::progress_bar(graphs.len() as u64));
        for (origin, graph) in bar.wrap_iter(graphs.iter()) {
            let swatch = bar.suspend(|| self.swatch(origin, graph, self.size_on(&sheet, graph), sheet.detail()))?;
            sheet.material(&label(origin), &swatch);
        }
        Ok(sheet.finish())
    }

    fn nodes(&self, graphs: &[(Origin, Graph)]) -> Result<Picture, Failure> {
        let [(origin, graph)] = graphs else {
            return Err(Failure::usage("--nodes and --node show one graph; give one input, or pick one with --graph"));
        };
        let mut nodes = graph.nodes();
        if let Some(id) = &self.options.node {
            nodes = vec![nodes.iter().copied().find(|node| node.0 == id).unwrap_or((id, "extra"))];
        }
        if nodes.is_empty() {
            return Err(origin.refusal("--nodes cannot apply: the graph has no nodes"));
        }
        let (mut sheet, bar) = (Sheet::of_nodes(nodes.len()), console::progress_bar(nodes.len() as u64));
        let size = self.size_on(&sheet, graph);
        for (id, kind) in bar.wrap_iter(nodes.into_iter()) {
            match self.planes(graph, size, Some(id)) {
                Ok((planes, _)) => {
                    planes.values().for_each(|plane| sheet.node(id, kind, plane, graph.material().is_some()));
                }
                Err(BakeError::Graph(error)) if self.args.nodes => sheet.refused_node(id, kind, &error.reason),
                Err(error) => return Err(origin.failure(&error)),
            }
        }
        Ok(sheet.finish())
    }

    /// A material is baked no larger than its cell and its lattice need.
    fn size_on(&self, sheet: &Sheet, graph: &Graph) -> Size {
        let enough = graph.material().map(|material| {
            let side = material.finest_lattice().into_iter().fold(sheet.detail() as u32, u32::max);
            let side = side.min(graph.size().width).next_power_of_two();
            Size::new(side, side)
        });
        self.options.size.or(enough).unwrap_or(graph.size())
    }

    fn swatch(&self, origin: &Origin, graph: &Graph, size: Size, detail: usize) -> Result<Swatch, Failure> {
        let (planes, warnings) = self.planes(graph, size, None).map_err(|error| origin.failure(&error))?;
        warnings.iter().for_each(|warning| console::note(format_args!("warning: {origin}: {warning}")));
        Ok(Swatch::new(graph, &planes, Finish::default(), detail))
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
        let (planes, report) = self.baker.prepare(graph, &options)?.with_cache(self.cache).planes()?;
        Ok((planes, report.warnings))
    }
}

fn label(origin: &Origin) -> String {
    origin.key.clone().unwrap_or_else(|| origin.name())
}

/// The size, the tile and the parameters.
fn detail(graph: &Graph, size: Size) -> String {
    let mut facts = vec![size.to_string()];
    if let Some(material) = graph.material() {
        facts.extend(material.graph().tile_metres.map(|[width, height]| format!("{width} x {height} m")));
        facts.extend(material.params().iter().map(|param| format!("{}={}", param.name, report_param(param.value))));
    }
    facts.join("  ")
}
