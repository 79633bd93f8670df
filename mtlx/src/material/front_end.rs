//! One bake of a document, as a front end.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use matbake_graph::plan::{Channel, ColorSpace, Declaration, DefaultMap, Meaning, NODE, Plan, PlanBuilder, Request};
use matbake_graph::{File, FrontEnd, Graph, GraphError, GraphWarning, ParamValue, Tiling};
use matbake_ir::expr::{Builder, Term};

use super::channels::Channels;
use super::description::{Describer, Description};
use super::document::Document;
use super::resolved::{Resolved, Subject};
use super::surface::{RESERVED, Surface};
use crate::lower::{self, Failure, Quantity, survey};
use crate::xml::{Fault, quoted};

/// One material of a [`Document`] at one UDIM tile, or its outputs. Cloning it is cheap.
///
/// Its channels are those that engines know, and one for each other input of its shader that varies. A request for a node
/// takes the path of any input, output or node of the document.
#[derive(Clone, Debug)]
pub struct Mtlx {
    bake: Arc<Bake>,
    is_by_input: bool,
}

/// Each part is worked out when it is first needed, so listing a document's bakes costs little.
#[derive(Debug)]
struct Bake {
    document: Document,
    subject: Subject,
    udim: Option<u32>,
    resolved: OnceLock<Result<Resolved, Fault>>,
    as_surface: OnceLock<Channels>,
    by_input: OnceLock<(Channels, Description)>,
}

impl Mtlx {
    pub(super) fn new(document: &Document, subject: Subject, udim: Option<u32>) -> Self {
        let (resolved, as_surface, by_input) = Default::default();
        let bake = Bake { document: document.clone(), subject, udim, resolved, as_surface, by_input };
        Self { bake: Arc::new(bake), is_by_input: false }
    }

    /// The document that it is of.
    pub fn document(&self) -> &Document {
        &self.bake.document
    }

    /// The name of its material, if it is of one.
    pub fn name(&self) -> Option<&str> {
        if let Subject::Material(_, name) = &self.bake.subject { Some(name) } else { None }
    }

    /// Its tile, if the document has a `udimset`.
    pub fn udim(&self) -> Option<u32> {
        self.bake.udim
    }

    /// The image files that it names, each once.
    pub fn images(&self) -> Vec<File> {
        let mut seen = HashSet::new();
        let pictures = self.resolved().ok().into_iter().flat_map(|resolved| resolved.network.pictures());
        pictures.filter(|picture| seen.insert(picture.id())).map(|picture| picture.file().clone()).collect()
    }

    /// The same material with other channels: one for each input of its shaders that varies, holding just that input.
    #[must_use]
    pub fn by_input(&self) -> Self {
        Self { is_by_input: true, ..self.clone() }
    }

    /// Each input's constant value, or the channel of [`by_input`](Self::by_input) that holds it.
    pub fn describe(&self) -> Result<Description, GraphError> {
        let (channels, description) = self.described(self.resolved()?);
        channels.failure.as_ref().map_or_else(|| Ok(description.clone()), |failure| Err(self.error(failure)))
    }

    /// Refuses it if any of its channels cannot be computed.
    pub fn check(&self) -> Result<(), GraphError> {
        self.channels(self.resolved()?).failure.as_ref().map_or(Ok(()), |failure| Err(self.error(failure)))
    }

    /// The lanes of each of these channels, for a plan that may have other things in it.
    pub(crate) fn terms<'e>(
        &self,
        names: &[&str],
        builders: (&'e Builder, &mut PlanBuilder<'e>),
        request: &Request<'_>,
    ) -> Result<Vec<Vec<Term<'e>>>, GraphError> {
        let resolved = self.resolved()?;
        let all: BTreeMap<&str, &Quantity> =
            self.channels(resolved).quantities.iter().map(|(name, held)| (&**name, held)).collect();
        let quantity = |name: &&str| {
            all.get(name)
                .copied()
                .ok_or_else(|| GraphError::new("outputs", format!("there is no channel {}", quoted(name))))
        };
        let quantities = names.iter().map(quantity).collect::<Result<Vec<_>, _>>()?;
        let source = (&*self.document().tree, &resolved.network);
        lower::terms(source, &quantities, builders, request).map_err(|failure| self.error(&failure))
    }

    fn resolved(&self) -> Result<&Resolved, GraphError> {
        let Bake { document, subject, udim, resolved, .. } = &*self.bake;
        let resolved = resolved.get_or_init(|| Resolved::new(document, subject, *udim));
        resolved.as_ref().map_err(|fault| document.tree.error(fault))
    }

    fn error(&self, failure: &Failure) -> GraphError {
        match failure {
            Failure::Fault(fault) => self.document().tree.error(fault),
            Failure::Build(error) => error.clone().into(),
        }
    }

    fn warnings<'f>(&self, faults: impl IntoIterator<Item = &'f Fault>) -> Vec<GraphWarning> {
        faults.into_iter().take(GraphError::MOST).map(|fault| self.document().tree.warning(fault)).collect()
    }

    fn described(&self, resolved: &Resolved) -> &(Channels, Description) {
        self.bake.by_input.get_or_init(|| {
            let (mut channels, document) = (Channels::new(""), self.document());
            let description = survey(&resolved.network, |survey| {
                Describer { document, resolved, survey, channels: &mut channels }.describe(self.name())
            });
            (self.with_tiling(channels, resolved), description)
        })
    }

    fn channels(&self, resolved: &Resolved) -> &Channels {
        if self.is_by_input {
            return &self.described(resolved).0;
        }
        self.bake.as_surface.get_or_init(|| {
            let mut channels = Channels::new(if self.name().is_some() { RESERVED } else { "material node" });
            survey(&resolved.network, |survey| match &self.bake.subject {
                Subject::Material(..) => Surface::declare(resolved, survey, &mut channels),
                Subject::Node(_) => {}
                Subject::Outputs => {
                    for output in &resolved.outputs {
                        let quantity = Quantity::Plain(resolved.before_normal_map(output.link).unwrap_or(output.link));
                        channels.bounds(survey, &quantity);
                        channels.own([&output.name, "output"], output.link.ty, quantity, (0.0, 1.0));
                    }
                }
            });
            self.with_tiling(channels, resolved)
        })
    }

    fn with_tiling(&self, mut channels: Channels, resolved: &Resolved) -> Channels {
        let quantities = Vec::from_iter(channels.quantities.iter().map(|(_, quantity)| quantity));
        let may_repeat =
            self.udim().is_none() && channels.failure.is_none() && !matches!(self.bake.subject, Subject::Node(_));
        channels.declaration.tiling =
            if may_repeat { lower::tiling(&resolved.network, &quantities) } else { Tiling::None };
        channels
    }

    /// The bake that has only what is at a path.
    fn of_node(&self, path: &str) -> Self {
        match &self.bake.subject {
            Subject::Node(own) if own == path => self.clone(),
            _ => Self::new(self.document(), Subject::Node(path.to_owned()), self.udim()),
        }
    }

    /// As MaterialX's baker does, it stops before a last `normalmap`.
    fn node_terms<'e>(
        &self,
        path: &str,
        builders: (&'e Builder, &mut PlanBuilder<'e>),
        request: &Request<'_>,
    ) -> Result<Vec<Term<'e>>, GraphError> {
        let (resolved, tree) = (self.resolved()?, &*self.document().tree);
        let port = resolved.outputs.first().ok_or_else(|| self.document().unknown_path(path))?;
        let quantity = Quantity::Plain(resolved.before_normal_map(port.link).unwrap_or(port.link));
        let terms = lower::terms((tree, &resolved.network), &[&quantity], builders, request);
        let lanes = terms.map_err(|failure| self.error(&failure))?.concat();
        if !port.link.ty.fits_a_texel() {
            let reason = format!("no image can hold a {}", quoted(port.link.ty.name()));
            return Err(tree.error(&Fault { at: port.at, reason }));
        }
        Ok(lanes)
    }
}

impl FrontEnd for Mtlx {
    fn declare(&self) -> Declaration {
        let Ok(resolved) = self.resolved() else {
            // Any bake then asks for a channel, and gets the error.
            let channel = Channel::new("base_color", Meaning::BaseColor, ColorSpace::Linear);
            let mut declaration = Declaration::new(vec![channel.clone()]);
            declaration.maps = vec![DefaultMap::new("base", DefaultMap::of_channel(&channel).packing)];
            return declaration;
        };
        let channels = self.channels(resolved);
        let mut declaration = channels.declaration.clone();
        // A node's own warnings come with its plan.
        let of_nodes = resolved.network.warnings.iter().filter(|_| !matches!(self.bake.subject, Subject::Node(_)));
        declaration.warnings =
            self.warnings(self.document().shared.warnings.iter().chain(of_nodes).chain(&channels.warnings));
        declaration
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let builder = Builder::new(request.max_ops);
        let mut plan = PlanBuilder::new(&builder, request);
        let Some(path) = request.node else {
            let terms = self.terms(request.channels, (&builder, &mut plan), request)?;
            request.channels.iter().zip(terms).for_each(|(name, lanes)| plan.output(name, &lanes));
            return Ok(plan.finish()?);
        };
        let node = self.of_node(path);
        let lanes = node.node_terms(path, (&builder, &mut plan), request)?;
        plan.output(NODE, &lanes);
        let mut plan = plan.finish()?;
        plan.warnings = self.warnings(&node.resolved()?.network.warnings);
        Ok(plan)
    }

    fn with_params(&self, values: &BTreeMap<String, ParamValue>) -> Result<Graph, GraphError> {
        let changed = Self::new(&self.document().with_params(values)?, self.bake.subject.clone(), self.udim());
        Ok(Self { is_by_input: self.is_by_input, ..changed }.into())
    }

    fn nodes(&self) -> Vec<(&str, &'static str)> {
        self.document().ports().iter().map(|(path, kind)| (path.as_str(), *kind)).collect()
    }

    fn is_linear_color(&self, node: &str) -> bool {
        let node = self.of_node(node);
        node.resolved().is_ok_and(|resolved| resolved.outputs.iter().any(|port| port.link.ty.is_color()))
    }
}

impl From<Mtlx> for Graph {
    fn from(mtlx: Mtlx) -> Self {
        Self::new(mtlx)
    }
}
