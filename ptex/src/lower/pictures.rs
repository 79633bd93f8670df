//! Renders the nodes that hold a picture: buffers, iterate buffers and images.

use matbake_graph::GraphError;
use matbake_graph::plan::{MAX_ROUNDS, MipLevels, Picture, PlanePlan};
use matbake_ir::Size;
use matbake_ir::build::{Float, PassBuilder};
use serde_json::Value;

use super::planes::{Precision, Unbounded};
use super::sampling::{Lane, Texture};
use super::{Lowering, Rendered, Round};
use crate::code::deeper;
use crate::network::{Feed, Kind, NodeId, Port};
use crate::read::PortType;

/// A buffer that shrinks stops at this side.
const LEAST_SIDE: u32 = 4;
/// A buffer that stops by itself does so once no lane moves this far.
const SETTLED: f32 = 1.0 / 65536.0;
/// How deep the loops of iterate buffers may nest.
const MAX_NESTING: usize = 8;

/// How an iterate buffer holds each round's picture.
#[derive(Clone, Copy)]
struct Format {
    node: NodeId,
    lanes: usize,
    precision: Precision,
}

impl Format {
    fn texture(self, plane: usize, size: Size) -> Texture {
        let lane = |lane: usize| match lane {
            _ if lane < self.lanes => Lane::Plane(PlanePlan::lane_id(plane, lane)),
            _ => Lane::Constant(f32::from(lane == 3).to_bits()),
        };
        Texture { size, lanes: [0, 1, 2, 3].map(lane), mean: None }
    }
}

impl Lowering<'_, '_> {
    /// The picture at an output. Outside its loop, an iterate buffer's previous picture is its last.
    pub(super) fn picture(&mut self, Port { node, index }: Port) -> Rendered {
        let previous = self.open.iter().find(|open| open.0 == node && index == 1).map(|open| &open.1);
        if let Some(&known) = previous.or_else(|| self.rendered.iter().find_map(|known| known.get(&node))) {
            return known;
        }
        let mut loops = 0;
        let outcome = deeper(|| match self.network.nodes[node].kind {
            Kind::IterateBuffer => self.iterate(node, &mut loops),
            Kind::Buffer { has_options } => Ok((self.buffer(node, has_options, &mut loops)?, 0)),
            _ => Ok((self.image(node)?, 0)),
        });
        let round = Round::Known(outcome.as_ref().map_or(0, |&(_, rounds)| rounds));
        let texture = outcome.map(|(texture, _)| texture).map_err(|error| {
            self.code.refusals.push(error);
            self.code.refusals.len() - 1
        });
        let rendered = Rendered { texture, round, loops };
        self.rendered[(u64::BITS - loops.leading_zeros()) as usize].insert(node, rendered);
        rendered
    }

    fn side(&self, node: NodeId) -> Result<u32, GraphError> {
        self.network.nodes[node].side().map_err(|reason| self.network.error(node, reason))
    }

    fn precision(&self, node: NodeId, has_options: bool) -> Precision {
        if has_options && self.network.nodes[node].flag("f32") == Some(true) {
            Precision::Full
        } else {
            Precision::Half
        }
    }

    /// An input at each texel of a pass, as a grey or as a colour.
    fn input<'p>(
        &mut self,
        (node, input): (NodeId, usize),
        is_grey: bool,
        pass: &'p PassBuilder,
        loops: &mut u64,
    ) -> Result<([Float<'p>; 4], Option<Unbounded<'p>>), GraphError> {
        let entry = self.code.entry(
            node,
            self.network.feed(node, input),
            if is_grey { PortType::GREY } else { PortType::RGBA },
        );
        let (values, unbounded) = self.shade(node, pass, &[entry], loops)?;
        let lane = |lane: usize| values[0].get(lane).copied().unwrap_or_else(|| pass.float(f32::from(lane == 3)));
        Ok(([0, 1, 2, 3].map(lane), unbounded))
    }

    fn is_grey(&mut self, node: NodeId) -> bool {
        self.code.type_fed(Feed::From(Port { node, index: 0 })) == PortType::GREY
    }

    fn buffer(&mut self, node: NodeId, has_options: bool, loops: &mut u64) -> Result<Texture, GraphError> {
        let (side, is_grey) = (self.side(node)?, self.is_grey(node));
        let pass = PassBuilder::new(Size::new(side, side));
        let (values, unbounded) = self.input((node, 0), is_grey, &pass, loops)?;
        self.planes
            .store(&pass, values, unbounded, self.precision(node, has_options))
            .map_err(|failure| self.error(node, failure))
    }

    fn image(&mut self, node: NodeId) -> Result<Texture, GraphError> {
        let file = self.images.get(&node).cloned().unwrap_or_else(|| Err("it is not an image".to_owned()));
        let picture = file.and_then(|file| Picture::new(&file)).map_err(|reason| self.network.error(node, reason))?;
        let texels = self.planes.plan.stored_texels(&picture, &self.network.path(node), MipLevels::One(0));
        let pass = PassBuilder::new(texels.size());
        let values = texels.tap(&pass, [0, 0]).map(|code| code / texels.greatest());
        self.planes.store(&pass, values, None, Precision::Half).map_err(|failure| self.error(node, failure))
    }

    fn rounds(&mut self, node: NodeId) -> Result<u32, GraphError> {
        let rounds = match self.network.nodes[node].value("iterations") {
            Some(Value::String(expression)) => {
                let (entry, pass) = (self.code.iterations(node, expression)?, PassBuilder::new(Size::new(2, 2)));
                let value =
                    self.shade(node, &pass, &[entry], &mut 0)?.0.concat().first().and_then(|value| value.constant());
                value
                    .ok_or_else(|| self.network.error(node, "its `iterations` must be the same at every texel"))?
                    .into()
            }
            _ => self.network.nodes[node].number("iterations").unwrap_or(5.0),
        };
        if rounds > f64::from(MAX_ROUNDS) {
            return Err(self
                .network
                .error(node, format!("its `iterations`, {rounds}, are over the limit of {MAX_ROUNDS}")));
        }
        Ok(rounds as u32)
    }

    /// The last picture of an iterate buffer, and how many rounds it has.
    fn iterate(&mut self, node: NodeId, loops: &mut u64) -> Result<(Texture, u32), GraphError> {
        if self.open.len() == MAX_NESTING {
            let reason = format!("the loops of iterate buffers are nested deeper than the limit of {MAX_NESTING}");
            return Err(self.network.error(node, reason));
        }
        let network = self.network;
        let (side, rounds, is_set) =
            (self.side(node)?, self.rounds(node)?, |name| network.nodes[node].flag(name) == Some(true));
        let size_in = |round: u32| {
            let side = if is_set("shrink") { side.checked_shr(round).unwrap_or(0).max(LEAST_SIDE) } else { side };
            Size::new(side, side)
        };
        let has_alpha = [0, 1].iter().any(|&input| self.code.type_fed(network.feed(node, input)).lanes == 4);
        let lanes = if self.is_grey(node) { 1 } else { 3 + usize::from(has_alpha) };
        let format = Format { node, lanes, precision: self.precision(node, true) };

        let (mut plane, mut round) = (self.render(format, 0, size_in(0), loops)?, 0);
        // The rounds of one iteration have one size, so those that shrink are written out.
        while round < rounds && size_in(round + 1) != size_in(round) {
            let previous = format.texture(plane, size_in(round));
            round += 1;
            plane = self.round(format, (previous, Round::Known(round)), size_in(round), loops)?;
        }
        let size = size_in(round);
        if round < rounds {
            let open = self.planes.plan.open_iteration(plane, round + 1..=rounds);
            self.planes.note(open.previous(), lanes, format.precision);
            let before = (format.texture(open.previous(), size), Round::InPlane(PlanePlan::lane_id(open.round(), 0)));
            let (next, unchanged) = (self.round(format, before, size, loops), open.previous());
            let threshold = is_set("autostop").then_some(SETTLED);
            plane = self.planes.plan.close_iteration(open, *next.as_ref().unwrap_or(&unchanged), threshold);
            self.planes.note(plane, lanes, format.precision);
            next?;
        }
        Ok((format.texture(plane, size), rounds))
    }

    /// Renders the loop's input, given the picture before and the round.
    fn round(
        &mut self,
        format: Format,
        (previous, round): (Texture, Round),
        size: Size,
        loops: &mut u64,
    ) -> Result<usize, GraphError> {
        // The previous picture comes from the first, so it lies in every loop that that does.
        let own = 1 << self.open.len();
        self.open.push((format.node, Rendered { texture: Ok(previous), round, loops: *loops | own }));
        self.rendered.push(Default::default());
        let plane = self.render(format, 1, size, loops);
        self.rendered.pop();
        self.open.pop();
        *loops &= !own;
        plane
    }

    fn render(&mut self, format: Format, input: usize, size: Size, loops: &mut u64) -> Result<usize, GraphError> {
        let pass = PassBuilder::new(size);
        let (values, unbounded) = self.input((format.node, input), format.lanes == 1, &pass, loops)?;
        let plane = self.planes.rasterise(&pass, &values[..format.lanes], unbounded, format.precision);
        plane.map_err(|failure| self.error(format.node, failure))
    }
}
