//! Lowers a network to a plan. Each buffer is a pass, and so are the maps.
//!
//! A pass is the GLSL of every node between it and the buffers that it reads, compiled to one routine.

mod host;
mod pictures;
mod planes;
mod sampling;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use matbake_glsl::{Compiler, Options, Parser, Place, Unit, Value};
use matbake_graph::plan::{Plan, PlanBuilder};
use matbake_graph::{File, GraphError, Request, refusal};
use matbake_ir::PlaneId;
use matbake_ir::build::{Float, PassBuilder};
use matbake_ir::expr::{BuildError, Builder};
use rustc_hash::FxHashMap;

use self::host::Externals;
use self::planes::{Failure, Planes, Unbounded};
use self::sampling::Texture;
use crate::code::{Code, Function, PRELUDE, PRELUDE_LABEL};
use crate::network::{Feed, Loaded, Network, NodeId, TOP};
use crate::read::PortType;

/// What each piece of a pass counts for against the limit of ops.
const PIECE_OPS: usize = 4;

/// The file of each image node, or why it has none.
pub(crate) type Images = BTreeMap<NodeId, Result<File, String>>;

/// Some lanes of a value, as a port of the plan.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub port: String,
    /// The node that is blamed if the value has the wrong type.
    pub node: NodeId,
    pub feed: Feed,
    /// Of its red, green, blue and alpha. With none, it has those of its own type.
    pub lanes: Option<std::ops::Range<usize>>,
    /// Whether green is taken from 1.
    pub flips_green: bool,
}

/// The picture of a buffer or an image.
#[derive(Clone, Copy, Debug)]
struct Rendered {
    /// Or else the number of its refusal.
    texture: Result<Texture, usize>,
    /// That of an iterate buffer.
    round: Round,
    /// A bit for each loop that it lies in, with the outermost in the lowest.
    loops: u64,
}

#[derive(Clone, Copy, Debug)]
enum Round {
    Known(u32),
    InPlane(PlaneId),
}

struct Lowering<'n, 'b> {
    network: &'n Network,
    images: &'n Images,
    code: Code<'n>,
    parser: Parser,
    prelude: Unit,
    max_ops: usize,
    planes: Planes<'b>,
    /// What has been rendered outside every loop, and then within each loop that is open, in its present round.
    rendered: Vec<FxHashMap<NodeId, Rendered>>,
    /// The iterate buffers whose loops are being written, each with its previous picture.
    open: Vec<(NodeId, Rendered)>,
}

pub(crate) fn lower(
    (network, loaded, images): (&Network, &Loaded, &Images),
    outputs: &[Output],
    request: &Request<'_>,
) -> Result<Plan, GraphError> {
    let builder = Builder::new(request.max_ops);
    let (mut parser, mut prelude) = (Parser::default(), Unit::default());
    prelude.add(&mut parser, PRELUDE_LABEL, PRELUDE).map_err(|error| network.error(TOP, error.to_string()))?;
    let mut lowering = Lowering {
        network,
        images,
        code: Code::new(network, loaded, request.seed, request.time),
        parser,
        prelude,
        max_ops: request.max_ops,
        planes: Planes::new(&builder, PlanBuilder::new(&builder, request)),
        rendered: vec![FxHashMap::default()],
        open: Vec::new(),
    };
    if let Some(first) = outputs.first() {
        lowering.maps(first.node, outputs, &PassBuilder::new(request.size))?;
    }
    lowering.planes.plan.finish().map_err(|error| refusal("document", &error))
}

impl Lowering<'_, '_> {
    fn maps(&mut self, node: NodeId, outputs: &[Output], pass: &PassBuilder) -> Result<(), GraphError> {
        let mut entry = |output: &Output| {
            let own = self.code.type_fed(output.feed);
            let is_own = output.lanes.is_none() && own.coordinate == 2;
            self.code.entry(output.node, output.feed, if is_own { own } else { PortType::RGBA })
        };
        let entries = Vec::from_iter(outputs.iter().map(&mut entry));
        let (mut values, unbounded) = self.shade(node, pass, &entries, &mut 0)?;
        for (output, value) in outputs.iter().zip(&mut values) {
            if let Some(lanes) = output.lanes.clone() {
                *value = value[lanes].to_vec();
            }
            if output.flips_green {
                value[1] = 1.0 - value[1];
            }
        }
        let (terms, check) =
            self.planes.terms(pass, &values.concat(), unbounded).map_err(|failure| self.error(node, failure))?;
        let mut terms = terms.into_iter();
        for (output, value) in outputs.iter().zip(&values) {
            self.planes.plan.output(&output.port, &Vec::from_iter(terms.by_ref().take(value.len())));
        }
        if let Some(check) = check {
            self.planes.plan.check(check);
        }
        Ok(())
    }

    /// Writes the pass of `node`: the value of each function at the texel's centre. It adds the loops that those lie in.
    fn shade<'p>(
        &mut self,
        node: NodeId,
        pass: &'p PassBuilder,
        entries: &[Function],
        loops: &mut u64,
    ) -> Result<(Vec<Vec<Float<'p>>>, Option<Unbounded<'p>>), GraphError> {
        self.planes.check().map_err(|failure| self.error(node, failure))?;
        let (pieces, ports) = self.code.closure(entries);
        let pictures = FxHashMap::from_iter(ports.into_iter().map(|port| (port, self.picture(port))));
        *loops |= pictures.values().fold(0, |all, picture| all | picture.loops);

        let (code, mut unit) = (&self.code, self.prelude.clone());
        for &piece in &pieces {
            let added = unit.add(&mut self.parser, &piece.to_string(), &code.pieces[piece].text);
            added.map_err(|error| code.compiler_error(&error))?;
        }
        let (network, externals, planes) = (self.network, &code.externals[..], RefCell::new(&mut self.planes));
        let host = Externals { pass, network, externals, pictures: &pictures, planes, refusal: Cell::new(None) };
        let options = Options { max_ops: self.max_ops, ..Options::default() };
        let mut compiler = Compiler::new(&unit, pass, &host, options);
        let mut call = |entry: &Function| match compiler.call(&entry.name, &[Value::Floats(pass.uv().into())]) {
            Ok(value) => Ok(value.floats().to_vec()),
            Err(_) if let Some(refusal) = host.refusal.get() => Err(code.refusals[refusal].clone()),
            Err(_) if pass.ops() > options.max_ops => {
                Err(refusal(&network.path(node), &BuildError::TooManyOps { limit: options.max_ops }))
            }
            Err(error) => Err(code.compiler_error(&error)),
        };
        let values = entries.iter().map(&mut call).collect::<Result<_, _>>();
        // Passes that fold away or fail leave no routine, and there must be a limit to them too.
        let work = if pass.ops() > options.max_ops { pass.ops() } else { pass.ops() / 8 + PIECE_OPS * pieces.len() };
        host.planes.borrow().charge(work);
        let values = values?;
        let unbounded = compiler.unfinished().map(|found| {
            let error = |(place, rounds): (&Place, &u32)| {
                let message =
                    format!("this loop has no bound that can be proved, and had not ended after {rounds} rounds");
                code.error_at(Code::piece_labelled(&place.label).unwrap_or(entries[0].piece), place, &message)
            };
            Unbounded { unfinished: found.which, errors: found.loops.iter().zip(&found.rounds).map(error).collect() }
        });
        Ok((values, unbounded))
    }

    fn error(&self, node: NodeId, failure: Failure) -> GraphError {
        match failure {
            Failure::Refused(number) => self.code.refusals[number].clone(),
            Failure::Build(error) => refusal(&self.network.path(node), &error),
        }
    }
}
