//! Files in the material language, and what they `use`.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use matbake_graph::{GraphError, MaterialGraph, MaterialGraphLibrary, Span};
use matbake_language::{Loaded, Loader, Severity, Source as SourceText};

use super::file::InputFile;
use super::front_end::{Contents, Document};
use super::libraries::Libraries;
use super::reads::Reads;
use super::text::Input;
use crate::display::portable;
use crate::error::{Diagnostic, Error, Result};

/// The words that a statement can begin with, but for an assignment.
const STATEMENTS: [&str; 9] = ["material", "use", "param", "input", "let", "fn", "out", "extra", "strands"];

/// Whether a text with no file name to tell is in the language. RON and JSON open with a bracket or a type's name.
pub fn recognises(text: &str) -> bool {
    let mut rest = text.trim_start();
    while let Some((opening, closing)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(at, _)| rest.starts_with(at)) {
        rest = rest[opening.len()..].split_once(closing).map_or("", |(_, after)| after.trim_start());
    }
    let is_statement = |line: &str| line.split_whitespace().next().is_some_and(|word| STATEMENTS.contains(&word));
    rest.starts_with(|c: char| c.is_ascii_lowercase()) && rest.split(['\n', ';']).any(is_statement)
}

/// Reading only hands the text over, since compiling it takes the job's libraries.
impl Document for SourceText {
    fn text(&self) -> &str {
        &self.text
    }

    fn read(&self) -> Result<Contents, GraphError> {
        Ok(Contents::Source(self.clone()))
    }

    fn check(&self, _: &MaterialGraphLibrary) -> Result<(), GraphError> {
        Ok(())
    }

    /// The errors of a compiled graph bring their places with them.
    fn locate(&self, _: &GraphError, _: Option<&str>) -> Option<Span> {
        None
    }

    fn resembles_graphs(&self) -> bool {
        true
    }

    fn is_well_formed(&self) -> bool {
        check_syntax(self).is_ok()
    }
}

pub fn check_syntax(source: &SourceText) -> Result<()> {
    let errors = matbake_language::syntax::parse(&source.text).errors;
    refuse(errors.iter().map(|error| matbake_language::Diagnostic::of_syntax(source, error)))
}

/// Whether an input is a module: a file of the language that holds no material.
pub fn is_module(input: &Input) -> bool {
    module_in(input).is_some()
}

pub fn module_in(input: &Input) -> Option<SourceText> {
    // A pipe cannot be read twice.
    let may_be_one = if let Input::Path(path) = input { path.is_file() && input.has_extension("mbk") } else { true };
    let Ok(Contents::Source(source)) = may_be_one.then(|| InputFile::open(input))?.ok()?.document.read() else {
        return None;
    };
    source.summary().is_module.then_some(source)
}

/// A material that has been compiled.
#[derive(Clone)]
pub struct Compiled {
    pub graph: Arc<MaterialGraph>,
    /// The files that it uses, however indirectly.
    pub reads: Reads,
}

/// Compiles the material that `input` holds.
pub fn compile(input: &Input, source: &SourceText, libraries: &Libraries) -> Result<Compiled> {
    let loader = FileLoader::new(input.folder(), libraries);
    let compiled = matbake_language::compile(source, &loader);
    libraries.reads.include(&loader.reads);
    match compiled {
        Ok(compiled) => Ok(Compiled { graph: libraries.in_folder_of(input, compiled.graph), reads: loader.reads }),
        Err(diagnostics) => Err(refuse(diagnostics.0).err().unwrap_or_else(|| input.refusal("it holds no material"))),
    }
}

/// Checks the module that `input` holds, as far as that can be done without calling its functions.
pub fn check_module(input: &Input, source: &SourceText, libraries: &Libraries) -> Result<()> {
    let loader = FileLoader { folder: input.folder(), libraries, reads: libraries.reads.clone() };
    refuse(matbake_language::analyze(source, &loader).diagnostics)
}

pub fn refuse(diagnostics: impl IntoIterator<Item = matbake_language::Diagnostic>) -> Result<()> {
    let errors = diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    Error::gather(errors.map(|error| Diagnostic::of_source(error).into()))
}

/// Finds files from the folder of the one that is being compiled, and keys in the job's libraries.
pub struct FileLoader<'a> {
    folder: &'a Path,
    libraries: &'a Libraries,
    reads: Reads,
}

impl<'a> FileLoader<'a> {
    pub fn new(folder: &'a Path, libraries: &'a Libraries) -> Self {
        Self { folder, libraries, reads: Reads::default() }
    }
}

impl Loader for FileLoader<'_> {
    fn file(&self, path: &str) -> Result<Loaded, String> {
        let path = self.folder.join(path);
        let input = Input::from(&path);
        // A pipe or a device might never end.
        let is_special = path.exists() && !path.is_file();
        let opened = if is_special { Err(input.refusal("it is not a file")) } else { InputFile::open(&input) };
        self.reads.note(&path, opened.as_ref().ok().map(|file| file.digest()));
        let first = |error: Error| error.diagnostics().take(1).map(Diagnostic::headline).collect::<String>();
        match opened.and_then(|file| file.document.read().map_err(|errors| file.refusal(&errors))).map_err(first)? {
            Contents::Source(source) => Ok(Loaded::Source(source)),
            Contents::Material(graph) => Ok(Loaded::Graph(graph.into())),
            Contents::Library(_) => Err(format!("{input} is a library; give it as one, and use its graphs by key")),
            Contents::Definitions(_) => Err(format!("{input} holds definitions, and no graph")),
            Contents::Import(file) => Err(format!("{input} is {}, which no other graph can use", file.title())),
            Contents::Graph(_) => Err(format!("{input} is a molen document, which no other graph can use")),
        }
    }

    fn key(&self, key: &str) -> Result<Loaded, String> {
        self.libraries.load(key)
    }

    fn is_link(&self, path: &str) -> bool {
        self.folder.join(path).is_symlink()
    }

    fn folder_of(&self, key: &str) -> Option<String> {
        let file = self.libraries.file_of(key)?;
        let [from, to] = [self.folder, file.input.folder()].map(|folder| Path::new(".").join(folder).canonicalize());
        Some(portable(&route(&from.ok()?, &to.ok()?)))
    }
}

/// The relative path from one absolute folder to another, or else the other itself, as on another drive.
fn route(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { to.to_owned() } else { up.chain(to.components().skip(shared)).collect() }
}
