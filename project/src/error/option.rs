//! The options that an error can be about, and what callers call them.

use matbake_bake::{Depth, OptionId, OptionRef, OptionValue};

/// Writes an option, or an option with a value, as some caller's users would: `--format ktx2`, for instance.
/// A value may be for one map or parameter, as in `base=png`.
pub type OptionNames = fn(OptionKey, Option<&str>) -> String;

/// Each row is a variant, its field in Rust, and its key in text.
macro_rules! options {
    (job: {$($job:ident $job_field:literal $job_key:literal,)+} other: {$($id:ident $field:literal $key:literal,)+}) => {
        /// An option of a [`JobSpec`](crate::JobSpec), of another request, or of the resources. It covers those that a
        /// bake itself names by an [`OptionId`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OptionKey {
            $(#[doc = concat!("A job's `", $job_field, "`.")] $job,)+
            $(#[doc = concat!("`", $field, "`.")] $id,)+
        }

        impl OptionKey {
            /// Those of a job, which a manifest can give.
            pub const OF_A_JOB: &[Self] = &[$(Self::$job),+];

            /// The name of its field in Rust.
            pub fn field(self) -> &'static str {
                match self { $(Self::$job => $job_field,)+ $(Self::$id => $field,)+ }
            }

            /// Its name in text, such as a manifest. That of a switch which is on by default turns it off.
            pub fn key(self) -> &'static str {
                match self { $(Self::$job => $job_key,)+ $(Self::$id => $key,)+ }
            }
        }
    };
}

options! {
    job: {
        Size "size" "size",
        Only "only" "only",
        Node "node" "node",
        Seed "seed" "seed",
        Time "time" "time",
        Frames "frames" "frames",
        Duration "duration" "duration",
        Volume "volume" "volume",
        Params "params" "set",
        Graph "graph" "graph",
        Libraries "libraries" "library",
        MaxOps "max_ops" "max_ops",
        Format "format" "format",
        Depth "depth" "depth",
        Compress "compress" "compress",
        Effort "effort" "effort",
        Dither "dither" "no_dither",
        Preset "preset" "preset",
        Pack "pack" "pack",
        NamePattern "name_pattern" "name_pattern",
        Mips "mips" "no_mips",
        Supersample "supersample" "supersample",
        Zstd "zstd" "zstd",
        Backend "backend" "backend",
        DenyWarnings "deny_warnings" "deny_warnings",
        Average "average" "average",
    }
    other: {
        Threads "threads" "threads",
        MaxMemory "max_memory" "max_memory",
        Output "output" "output",
        Assets "assets" "assets",
        Directory "directory" "directory",
        Flavor "flavor" "flavor",
        AntiTiling "anti_tiling" "anti_tiling",
        Nodes "nodes" "nodes",
        Width "width" "width",
        Columns "columns" "columns",
        Zoom "zoom" "zoom",
        At "at" "at",
        Light "light" "light",
    }
}

impl OptionKey {
    /// The option of a job that has this key, written with `_` or `-`.
    pub fn of_key(key: &str) -> Option<Self> {
        let key = key.replace('-', "_");
        Self::OF_A_JOB.iter().copied().find(|option| option.key() == key)
    }

    /// The option that sets one of a bake's.
    pub(super) fn of_bake(id: OptionId) -> Option<Self> {
        Some(match id {
            OptionId::Size => Self::Size,
            OptionId::Only => Self::Only,
            OptionId::Node => Self::Node,
            OptionId::MaxOps => Self::MaxOps,
            OptionId::Time => Self::Time,
            OptionId::Frames => Self::Frames,
            OptionId::Duration => Self::Duration,
            OptionId::Preset => Self::Preset,
            OptionId::Packings => Self::Pack,
            OptionId::Container => Self::Format,
            OptionId::Depth => Self::Depth,
            OptionId::Compress => Self::Compress,
            OptionId::Supersample => Self::Supersample,
            OptionId::Supercompression => Self::Zstd,
            OptionId::Backend => Self::Backend,
            OptionId::Threads => Self::Threads,
            OptionId::MaxMemory => Self::MaxMemory,
            _ => return None,
        })
    }

    pub(super) fn is_of_a_job(self) -> bool {
        Self::OF_A_JOB.contains(&self)
    }

    /// For a Rust caller: `` `format` `` or `` `format: ktx2` ``.
    pub fn as_field(self, value: Option<&str>) -> String {
        value.map_or_else(|| format!("`{}`", self.field()), |value| format!("`{}: {value}`", self.field()))
    }

    /// As a manifest has it: `` `format` ``, `` `format = "ktx2"` `` or `` `format.base = "png"` ``.
    pub fn as_key(self, value: Option<&str>) -> String {
        match value.map(|value| value.split_once('=').ok_or(value)) {
            None => format!("`{}`", self.key()),
            Some(Ok((entry, value))) => format!("`{}.{entry} = {value:?}`", self.key()),
            Some(Err(value)) => format!("`{} = {value:?}`", self.key()),
        }
    }
}

/// The value that a bake's error gives an option, as the text that would set it.
pub(super) fn value_text(option: OptionRef<'_>) -> Option<String> {
    let value = match option.value? {
        OptionValue::Number(number) => &number.to_string(),
        OptionValue::Container(container) => container.extension(),
        OptionValue::Depth(Depth::Eight) => "8",
        OptionValue::Depth(Depth::Sixteen) => "16",
        OptionValue::Depth(Depth::Half) => "16f",
        OptionValue::Depth(Depth::Float) => "32f",
        OptionValue::Blocks(kind) => kind.name(),
        _ => return None,
    };
    Some(option.map.map_or_else(|| value.to_owned(), |map| format!("{map}={value}")))
}
