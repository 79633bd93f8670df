//! From files, keys and text to graphs.
//!
//! An [`Input`] is opened by the *front end* for its language, and may hold several graphs. Each is a `Source` until
//! it is built: given the job's parameters, and checked against the `Libraries` that its subgraphs are found in.
//! A file in the material language is compiled when it becomes a `Source`, and `Reads` records the files that it uses.
//! Material Maker's files and MaterialX documents are read by `imported`.

mod definitions;
mod file;
mod front_end;
mod imported;
pub(crate) mod language;
mod libraries;
mod origin;
mod params;
pub(crate) mod patterns;
mod reads;
mod source;
mod text;

pub(crate) use self::definitions::Definitions;
pub(crate) use self::file::InputFile;
pub(crate) use self::front_end::{Contents, is_import};
pub(crate) use self::imported::{ImportFile, Purpose};
pub(crate) use self::libraries::Libraries;
pub use self::libraries::graph_files;
pub use self::origin::Origin;
pub(crate) use self::origin::SetNames;
pub use self::params::ParamSetting;
pub(crate) use self::source::Source;
pub(crate) use self::text::has_extension;
pub use self::text::{Input, LARGEST_TEXT};
