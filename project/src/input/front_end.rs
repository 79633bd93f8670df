//! The languages that an input can be written in.
//!
//! A new one is a [`Document`] and a row of [`FRONT_ENDS`]. The names of sets, patterns, library folders and watching all
//! take their suffixes from that table.

use matbake_graph::{
    Graph, GraphError, GraphFile, GraphText, MaterialGraph, MaterialGraphLibrary, MaterialLibrary, Span, Syntax,
};
use matbake_language::Source as SourceText;

use super::imported::ImportFile;
use super::language;
use super::text::Input;
use crate::error::{OptionKey, Result, message};

type Open = fn(&Input, &[u8]) -> Result<Box<dyn Document>>;

struct FrontEnd {
    /// The ends of its files' names, in lower case and longest first.
    suffixes: &'static [&'static str],
    /// Whether a text is in this language. It is asked, in the table's order, of a file whose name does not say.
    recognises: fn(&str) -> bool,
    open: Open,
    /// Whether its files are [imports](super::imported).
    is_import: bool,
}

const JSON: FrontEnd = FrontEnd {
    suffixes: &[".matgraph.json", ".json"],
    recognises: |text| Syntax::of(text) == Syntax::Json,
    open: |input, bytes| Ok(Box::new(GraphText::new(input.decode(bytes)?, Syntax::Json))),
    is_import: false,
};

const RON: FrontEnd = FrontEnd {
    suffixes: &[".ron"],
    recognises: |text| Syntax::of(text) == Syntax::Ron,
    open: |input, bytes| Ok(Box::new(GraphText::new(input.decode(bytes)?, Syntax::Ron))),
    is_import: false,
};

const MBK: FrontEnd = FrontEnd {
    suffixes: &[".mbk"],
    recognises: language::recognises,
    // A material with no key of its own takes the stem of this name, so a file's name must stay as it is.
    open: |input, bytes| {
        let name = match input {
            Input::Bytes { name, .. } if input.has_extension("mbk") => name.clone(),
            _ => input.to_string(),
        };
        Ok(Box::new(SourceText::new(name, input.decode(bytes)?)))
    },
    is_import: false,
};

const PTEX: FrontEnd = FrontEnd {
    suffixes: &[".ptex"],
    recognises: matbake_ptex::Ptex::is_ptex,
    open: |input, bytes| {
        // Disney's per-face textures have the same suffix.
        if bytes.starts_with(b"Ptex") {
            return Err(input.refusal("it is a per-face Ptex texture, and not a Material Maker file"));
        }
        Ok(Box::new(ImportFile::ptex(input.decode(bytes)?)))
    },
    is_import: true,
};

const MATERIALX: FrontEnd = FrontEnd {
    suffixes: &[".mtlx"],
    recognises: matbake_mtlx::Document::is_mtlx,
    open: |_, bytes| Ok(Box::new(ImportFile::MaterialX(bytes.into()))),
    is_import: true,
};

const FRONT_ENDS: &[FrontEnd] = &[MBK, MATERIALX, PTEX, JSON, RON];

/// What a file holds.
pub enum Contents {
    /// A graph that has been checked, and takes no parameters or subgraphs.
    Graph(Graph),
    /// A graph that is yet to be given its parameters and checked.
    Material(Box<MaterialGraph>),
    /// A material or a module in the language, which is yet to be compiled.
    Source(SourceText),
    Library(MaterialGraphLibrary),
    Definitions(MaterialLibrary),
    Import(ImportFile),
}

/// The text of a file, in the hands of its front end.
pub trait Document: Send + Sync {
    fn text(&self) -> &str;

    fn read(&self) -> Result<Contents, GraphError>;

    /// Every error of a file that cannot be read whole, with those that building its graphs would find.
    fn check(&self, graphs: &MaterialGraphLibrary) -> Result<(), GraphError>;

    /// Where an error is in the text. `key` is that of the graph that was built, if the file holds several.
    fn locate(&self, error: &GraphError, key: Option<&str>) -> Option<Span>;

    /// Whether a file that cannot be read was meant to hold graphs, and is not some other program's data.
    fn resembles_graphs(&self) -> bool;

    /// Whether it has the syntax of its language, whatever it holds.
    fn is_well_formed(&self) -> bool;
}

/// A text that nothing recognises gets the errors of RON.
pub fn open(input: &Input) -> Result<Box<dyn Document>> {
    if input.has_extension("mmg") {
        let advice = "it defines a node of Material Maker; bake a .ptex file, and give this with ";
        return Err(input.refusal(message![advice, OptionKey::Libraries]));
    }
    let bytes = input.bytes_of_text()?;
    (of(input, &bytes).open)(input, &bytes)
}

fn of(input: &Input, bytes: &[u8]) -> &'static FrontEnd {
    let recognised = || {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        FRONT_ENDS.iter().find(|front_end| (front_end.recognises)(&text))
    };
    by_suffix(&input.file_name()).map(|(front_end, _)| front_end).or_else(recognised).unwrap_or(&RON)
}

/// Whether an input is an import, as far as that shows without opening a file.
pub fn is_import(input: &Input) -> bool {
    of(input, if let Input::Bytes { bytes, .. } = input { bytes } else { &[] }).is_import
}

/// A file's name without the suffix of its language, if it has one.
pub fn stem(file_name: &str) -> Option<&str> {
    by_suffix(file_name).map(|(_, stem)| stem)
}

fn by_suffix(file_name: &str) -> Option<(&'static FrontEnd, &str)> {
    let stem = |suffix: &&str| {
        let (stem, end) = file_name.split_at_checked(file_name.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(stem)
    };
    FRONT_ENDS.iter().find_map(|front_end| Some((front_end, front_end.suffixes.iter().find_map(stem)?)))
}

impl Document for GraphText {
    fn text(&self) -> &str {
        self.as_str()
    }

    fn read(&self) -> Result<Contents, GraphError> {
        match self.read()? {
            GraphFile::Molen(graph) => Ok(Contents::Graph(graph)),
            GraphFile::Material(graph) => Ok(Contents::Material(graph)),
            GraphFile::Library(library) => Ok(Contents::Library(library)),
            GraphFile::Definitions(library) => Ok(Contents::Definitions(library)),
            _ => Err(GraphError::new("document", "it holds neither graphs nor definitions")),
        }
    }

    fn check(&self, graphs: &MaterialGraphLibrary) -> Result<(), GraphError> {
        self.check(graphs)
    }

    fn locate(&self, error: &GraphError, key: Option<&str>) -> Option<Span> {
        self.locate(error, key)
    }

    fn resembles_graphs(&self) -> bool {
        self.resembles_graphs()
    }

    fn is_well_formed(&self) -> bool {
        // Other programs' RON may have what no graph has, such as a character or a tuple for a key.
        let is_ron = || self.syntax() == Syntax::Ron && ron::from_str::<ron::Value>(self.as_str()).is_ok();
        self.is_well_formed() || is_ron()
    }
}
