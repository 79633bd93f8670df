//! From a graph and its options to the files of a set, and its report.
//!
//! A *set* is the files that one bake writes in its folder: a file for each map, and a preset's material file. A
//! [`SetSpec`] says what one is to be, and a [`SetWriter`] bakes it into staged files and commits them.

mod baked_document;
mod entry;
mod import_settings;
mod kept;
mod material;
mod scope;
mod spec;
mod writer;

pub use self::material::KeptMap;
pub use self::spec::SetSpec;
pub use self::writer::{SetWriter, write_maps};
