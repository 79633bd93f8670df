//! A document that has been read, and the bakes that it asks for.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use matbake_graph::{File, Files, GraphError, OptionId, suggestion};

use super::front_end::Mtlx;
use super::resolved::Subject;
use crate::network::{Index, Resolver};
use crate::standard::Type;
use crate::xml::{Element, Fault, Loader, SearchPath, Tree, quoted};

/// Of one document: its materials times its tiles.
const MOST_BAKES: usize = 10_000;
const MOST_OUTPUTS: usize = 256;

/// The attributes by which a port links another.
pub(super) const LINKS: [&str; 4] = ["nodename", "nodegraph", "output", "interfacename"];

/// A MaterialX document, with the files that it includes. Cloning it is cheap.
///
/// ```
/// use matbake_graph::{Files, Graph};
/// use matbake_mtlx::Document;
///
/// let text = r#"<materialx version="1.39">
///   <cellnoise2d name="cells" type="float" />
///   <output name="dirt" type="float" nodename="cells" />
/// </materialx>"#;
/// let document = Document::read("dirt.mtlx", text.as_bytes(), &Files::default(), &[])?;
/// assert_eq!(Graph::from(document.bakes()?.remove(0)).maps(), ["dirt"]);
/// # Ok::<(), matbake_graph::GraphError>(())
/// ```
#[derive(Clone)]
pub struct Document {
    pub(super) tree: Arc<Tree>,
    pub(super) shared: Arc<Shared>,
}

/// What setting a parameter does not change.
pub(super) struct Shared {
    name: String,
    pub index: Index,
    search: SearchPath,
    files: Vec<File>,
    searched_libraries: bool,
    pub warnings: Vec<Fault>,
    ports: OnceLock<Vec<(String, &'static str)>>,
}

impl Document {
    /// Reads a document of version 1.37 to 1.39, in UTF-8, UTF-16 or Latin-1. Messages call it `name`.
    ///
    /// Includes and images are sought in `files`, and then in the folders of `libraries`. If the document uses a node that it
    /// does not define, the `.mtlx` files at or under those paths are read for their definitions.
    ///
    /// Only the XML and the includes are checked here. A mistake in a node fails the bakes that compute it.
    pub fn read(name: &str, bytes: &[u8], files: &Files, libraries: &[PathBuf]) -> Result<Self, GraphError> {
        let search = SearchPath::new(files, libraries);
        let mut loader = Loader::new(name, bytes, &search)?;
        let mut index = Index::new(&loader.tree);
        let searched_libraries = search.has_libraries() && index.lacks_definitions(&loader.tree);
        if searched_libraries {
            loader.read_libraries();
            index = Index::new(&loader.tree);
        }
        let Loader { tree, files, mut warnings, .. } = loader;
        warnings.append(&mut index.warnings);
        let shared =
            Shared { name: name.into(), index, search, files, searched_libraries, warnings, ports: OnceLock::new() };
        Ok(Self { tree: Arc::new(tree), shared: Arc::new(shared) })
    }

    /// Whether a text looks like a MaterialX document.
    pub fn is_mtlx(text: &str) -> bool {
        text.trim_start_matches('\u{feff}').trim_start().starts_with('<') && text.contains("<materialx")
    }

    /// The includes and the files of libraries that were read, in order.
    pub fn files(&self) -> Vec<File> {
        self.shared.files.clone()
    }

    /// Whether the libraries were searched for definitions, so that a new file there could change a bake.
    pub fn searched_libraries(&self) -> bool {
        self.shared.searched_libraries
    }

    /// One bake for each material and UDIM tile.
    ///
    /// Without materials, each surface shader stands for one. Without those, there is one bake for each tile, whose maps are
    /// the document's outputs. Without any, each displacement shader stands for a material.
    pub fn bakes(&self) -> Result<Vec<Mtlx>, GraphError> {
        let elements = self.elements();
        let nodes = || elements.iter().copied().filter(|element| element.is_node());
        let is_material = |node: &Element<'_>| match node.tag() {
            "surfacematerial" => true,
            kind => kind != "volumematerial" && kind != "dot" && node.get("type") == Some("material"),
        };
        let (mut roots, outputs) = (Vec::from_iter(nodes().filter(is_material)), self.outputs());
        if !roots.iter().all(is_placeholder) {
            roots.retain(|material| !is_placeholder(material));
        }
        let shaders = |ty: Type| nodes().filter(move |node| node.tag() != "dot" && node.get("type") == Some(ty.name()));
        if roots.is_empty() {
            roots.extend(shaders(Type::Surface));
        }
        if roots.is_empty() && outputs.is_empty() {
            roots.extend(shaders(Type::Displacement));
        }
        if roots.is_empty() && outputs.is_empty() {
            let reason = "there is nothing to bake: it has no material, no shader and no output that an image can hold";
            return Err(self.tree.error(&self.tree.root().fault(reason)));
        }
        if let Some(output) = outputs.get(MOST_OUTPUTS).filter(|_| roots.is_empty()) {
            let reason =
                format!("there are more outputs than the {MOST_OUTPUTS} that one bake may have; bake each as a node");
            return Err(self.tree.error(&output.fault(reason)));
        }
        let mut names = HashSet::new();
        let are_distinct = roots.iter().all(|root| names.insert(root.name()));
        let name = |root: Element<'_>| {
            if are_distinct { root.name().to_owned() } else { root.path().replace(['/', ':'], "_") }
        };
        let subjects = Vec::from_iter(roots.iter().map(|&root| Subject::Material(root.id, name(root))));
        self.for_each_tile(if roots.is_empty() { &[Subject::Outputs] } else { &subjects })
    }

    /// One bake for each UDIM tile, with no channels, for a request of the node at this path.
    pub fn bakes_of_node(&self, path: &str) -> Result<Vec<Mtlx>, GraphError> {
        self.resolver(None).at_path(path).ok_or_else(|| self.unknown_path(path))?;
        self.for_each_tile(&[Subject::Node(path.to_owned())])
    }

    fn for_each_tile(&self, subjects: &[Subject]) -> Result<Vec<Mtlx>, GraphError> {
        let tiles = self.tiles().map_err(|fault| self.tree.error(&fault))?;
        if subjects.len() * tiles.len() > MOST_BAKES {
            let reason = format!("its materials and tiles make more bakes than the limit of {MOST_BAKES}");
            return Err(self.tree.error(&self.tree.root().fault(reason)));
        }
        let of_subject =
            |subject: &Subject| Vec::from_iter(tiles.iter().map(|&tile| Mtlx::new(self, subject.clone(), tile)));
        Ok(subjects.iter().flat_map(of_subject).collect())
    }

    /// Those of every `udimset`, or else one that is none.
    fn tiles(&self) -> Result<Vec<Option<u32>>, Fault> {
        let properties = self.tree.top().filter(|element| element.tag() == "geominfo").flat_map(Element::children);
        let mut tiles = BTreeSet::new();
        for set in properties.filter(|property| property.name() == "udimset") {
            for word in set.get("value").unwrap_or_default().split([',', ' ']).filter(|word| !word.trim().is_empty()) {
                let tile = word.trim().parse().ok().filter(|tile| (1001..=9999).contains(tile));
                let refusal = || set.fault(format!("a UDIM tile is a number from 1001 to 9999, not {}", quoted(word)));
                tiles.insert(Some(tile.ok_or_else(refusal)?));
            }
        }
        Ok(if tiles.is_empty() { vec![None] } else { tiles.into_iter().collect() })
    }

    pub(super) fn resolver(&self, udim: Option<u32>) -> Resolver<'_> {
        Resolver::new(&self.tree, &self.shared.index, &self.shared.search, udim)
    }

    /// The children of the root and of each graph that implements no nodedef, in the document's order.
    pub(super) fn elements(&self) -> Vec<Element<'_>> {
        let mut pending = Vec::from_iter(self.shared.index.top.iter().rev().map(|&id| self.tree.get(id)));
        let mut elements = Vec::new();
        while let Some(element) = pending.pop() {
            if element.tag() == "nodegraph" && !self.shared.index.is_implementation(element) {
                pending.extend(Vec::from_iter(element.children()).into_iter().rev());
            }
            elements.push(element);
        }
        elements
    }

    /// The outputs that an image can hold.
    pub(super) fn outputs(&self) -> Vec<Element<'_>> {
        let fits = |output: &Element<'_>| Type::named(output.get("type").unwrap_or_default()).fits_a_texel();
        self.elements().into_iter().filter(|element| element.tag() == "output" && fits(element)).collect()
    }

    pub(super) fn shaders(&self) -> Vec<Element<'_>> {
        let is_shader = |node: &Element<'_>| matches!(node.get("type"), Some("surfaceshader" | "displacementshader"));
        self.elements().into_iter().filter(|element| element.is_node() && is_shader(element)).collect()
    }

    /// The paths of the inputs that its shaders give, and of its outputs.
    pub(super) fn ports(&self) -> &[(String, &'static str)] {
        self.shared.ports.get_or_init(|| {
            let inputs =
                self.shaders().into_iter().flat_map(|shader| shader.all("input")).map(|input| (input.path(), "input"));
            inputs.chain(self.outputs().into_iter().map(|output| (output.path(), "output"))).collect()
        })
    }

    pub(super) fn unknown_path(&self, path: &str) -> GraphError {
        let known = Vec::from_iter(self.ports().iter().map(|(path, _)| path.as_str()));
        let reason = format!("there is no input, output or node {}{}", quoted(path), suggestion(path, &known));
        GraphError::new("nodes", reason).about(OptionId::Node)
    }
}

/// Whether a material links nothing, as one does that an editor has just added.
fn is_placeholder(material: &Element<'_>) -> bool {
    let is_linked = |input: Element<'_>| LINKS.iter().any(|link| input.get(link).is_some());
    material.tag() == "surfacematerial" && material.get("inherit").is_none() && !material.all("input").any(is_linked)
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Document({:?})", self.shared.name)
    }
}
