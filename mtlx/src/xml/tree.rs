//! The elements of a document and of the files that it reads, each with its place.

use std::ops::Range;
use std::sync::Arc;

use matbake_graph::{GraphError, GraphWarning, Place, printable};

/// An element's position in its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) u32);

/// The elements are in one list, so that neither cloning nor dropping them recurses.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub(super) elements: Vec<Data>,
    pub(super) sources: Vec<Source>,
    /// The root's children, after those of the files that it includes.
    pub(super) top: Vec<Id>,
    /// The same for the files of the libraries.
    pub(super) library: Vec<Id>,
}

#[derive(Clone, Debug)]
pub(super) struct Data {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// That of an included file's root is the root of the file that includes it.
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    pub source: usize,
    /// The bytes of its start tag.
    pub start: Range<usize>,
    /// The byte after its end tag.
    pub end: usize,
}

/// One file.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: Arc<str>,
    /// From the document's folder, with a slash at the end unless it is empty.
    pub folder: String,
    /// The 38 of version 1.38.
    pub version: u32,
    pub is_library: bool,
}

/// Something that is wrong or odd at an element. Its line is counted only if it is reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: Id,
    pub reason: String,
}

/// An element, with the tree that it is in.
#[derive(Clone, Copy)]
pub struct Element<'t> {
    tree: &'t Tree,
    pub id: Id,
}

impl Tree {
    pub fn get(&self, id: Id) -> Element<'_> {
        Element { tree: self, id }
    }

    /// The document's own root.
    pub fn root(&self) -> Element<'_> {
        self.get(Id(0))
    }

    pub fn top(&self) -> impl Iterator<Item = Element<'_>> {
        self.top.iter().map(|&id| self.get(id))
    }

    pub fn library(&self) -> impl Iterator<Item = Element<'_>> {
        self.library.iter().map(|&id| self.get(id))
    }

    pub fn error(&self, fault: &Fault) -> GraphError {
        let at = self.get(fault.at);
        GraphError::new(at.shown_path(), &*fault.reason).at(at.place())
    }

    pub fn warning(&self, fault: &Fault) -> GraphWarning {
        let at = self.get(fault.at);
        GraphWarning::new(at.shown_path(), &*fault.reason).at(at.place())
    }

    pub fn set(&mut self, id: Id, name: &str, value: &str) {
        self.remove(id, name);
        self.data(id).attributes.push((name.to_owned(), value.to_owned()));
    }

    pub fn remove(&mut self, id: Id, name: &str) {
        self.data(id).attributes.retain(|(key, _)| key != name);
    }

    /// Adds a child that no file has. Its faults are reported at `place`.
    pub fn add(&mut self, parent: Id, place: Id, tag: &str, attributes: &[(&str, &str)]) -> Id {
        let (id, &mut Data { source, ref start, end, .. }) = (Id(self.elements.len() as u32), self.data(place));
        let attributes = attributes.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (tag, start) = (tag.to_owned(), start.clone());
        self.elements.push(Data { tag, attributes, parent: Some(parent), children: Vec::new(), source, start, end });
        self.data(parent).children.push(id);
        id
    }

    pub(super) fn data(&mut self, id: Id) -> &mut Data {
        &mut self.elements[id.0 as usize]
    }
}

impl<'t> Element<'t> {
    fn data(self) -> &'t Data {
        &self.tree.elements[self.id.0 as usize]
    }

    fn source(self) -> &'t Source {
        &self.tree.sources[self.data().source]
    }

    pub fn tag(self) -> &'t str {
        &self.data().tag
    }

    /// An attribute, even if it is empty.
    pub fn raw(self, name: &str) -> Option<&'t str> {
        self.data().attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// An attribute. Editors write an empty one for none.
    pub fn get(self, name: &str) -> Option<&'t str> {
        self.raw(name).filter(|value| !value.is_empty())
    }

    /// The attribute of itself, or of its nearest ancestor that has it.
    pub fn inherited(self, name: &str) -> Option<&'t str> {
        self.ancestors().find_map(|element| element.raw(name)).filter(|value| !value.is_empty())
    }

    pub fn name(self) -> &'t str {
        self.raw("name").unwrap_or_default()
    }

    pub fn parent(self) -> Option<Self> {
        self.data().parent.map(|id| self.tree.get(id))
    }

    /// Itself, its parent, and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |element| element.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.data().children.iter().map(move |&id| self.tree.get(id))
    }

    pub fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn input(self, name: &str) -> Option<Self> {
        self.all("input").find(|input| input.name() == name)
    }

    /// Whether it is the root of a file.
    pub fn is_root(self) -> bool {
        self.parent().is_none_or(|parent| parent.data().source != self.data().source)
    }

    /// Whether it is an instance of a nodedef, given that it is a child of a root or a graph.
    pub fn is_node(self) -> bool {
        const OTHERS: &str = "input output token nodegraph nodedef implementation typedef unitdef unittypedef \
            geompropdef geominfo attributedef targetdef look lookgroup collection propertyset variantset backdrop";
        !OTHERS.split(' ').any(|tag| tag == self.tag())
    }

    pub fn version(self) -> u32 {
        self.source().version
    }

    pub fn is_of_library(self) -> bool {
        self.source().is_library
    }

    /// The folder of its file, from the document's.
    pub fn folder(self) -> &'t str {
        &self.source().folder
    }

    /// Its text as the file has it.
    pub fn text(self) -> &'t str {
        self.source().text.get(self.data().start.start..self.data().end).unwrap_or_default()
    }

    /// A name with the namespace that holds here before it, unless it has one already.
    pub fn qualified(self, name: &str) -> String {
        let in_file = self.ancestors().take_while(|element| element.data().source == self.data().source);
        match in_file.filter_map(|element| element.get("namespace")).next() {
            Some(namespace) if !name.contains(':') => format!("{namespace}:{name}"),
            _ => name.to_owned(),
        }
    }

    /// The names from the root down to it, such as `GRAPH/NODE/INPUT`.
    pub fn path(self) -> String {
        let mut chain = Vec::from_iter(self.ancestors().take_while(|element| !element.is_root()));
        let first = chain.pop().map(|first| first.qualified(first.name())).unwrap_or_default();
        chain.iter().rev().fold(first, |path, element| path + "/" + element.name())
    }

    pub fn shown_path(self) -> String {
        Some(printable(&self.path())).filter(|path| !path.is_empty()).unwrap_or_else(|| "document".into())
    }

    pub fn place(self) -> Place {
        Place::new(&*self.source().name, self.source().text.clone(), self.data().start.clone())
    }

    pub fn fault(self, reason: impl Into<String>) -> Fault {
        Fault { at: self.id, reason: reason.into() }
    }
}

/// A user's text, made safe for a message of one line, between backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", printable(text))
}
