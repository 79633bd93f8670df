//! Puts files into the standard layout.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use matbake_language::Source;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::input::language::refuse;
use crate::input::{Input, has_extension, is_import};
use crate::staging::copy_attributes;

/// A file's text in the standard layout, which has not been saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Formatted {
    /// The text.
    pub text: String,
    /// Whether the file has another.
    pub is_changed: bool,
}

impl Formatted {
    /// Reads a file and lays it out. The error has every mistake in its syntax.
    pub fn of(input: &Input) -> Result<Self> {
        if is_import(input) || input.has_extension("mmg") {
            return Err(input.refusal("only files in the material language have a standard layout"));
        }
        let source = Source::new(input.to_string(), input.text()?);
        let text = matbake_language::format(&source.text).map_err(|errors| {
            let diagnostics = errors.iter().map(|error| matbake_language::Diagnostic::of_syntax(&source, error));
            refuse(diagnostics).err().unwrap_or_else(|| input.refusal("it cannot be laid out"))
        })?;
        Ok(Self { is_changed: text != *source.text, text })
    }

    /// Replaces a file with the text, as UTF-8. The file is never seen half written, and keeps its permissions. A link
    /// stays a link.
    pub fn save(&self, path: &Path) -> Result<()> {
        let replace = || -> io::Result<()> {
            let target = path.canonicalize()?;
            // Renaming over a file does not ask whether it may be written.
            let metadata = fs::File::options().write(true).open(&target)?.metadata()?;
            let mut file = NamedTempFile::with_prefix_in(".matbake-", target.parent().unwrap_or(&target))?;
            file.write_all(self.text.as_bytes())?;
            copy_attributes(&target, file.path(), &metadata);
            file.as_file().set_permissions(metadata.permissions())?;
            file.as_file().sync_all()?;
            file.persist(&target).map(drop).map_err(|failure| failure.error)
        };
        replace().map_err(|error| Error::cannot_write(path, error))
    }
}

/// The `.mbk` files in a folder and in those below it, in order. Links and what is hidden are passed over.
pub fn source_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let mut list = || -> io::Result<()> {
            for entry in folder.read_dir()? {
                let entry = entry?;
                match entry.file_type()? {
                    _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                    kind if kind.is_dir() => folders.push(entry.path()),
                    kind if kind.is_file() && has_extension(&entry.path(), "mbk") => files.push(entry.path()),
                    _ => {}
                }
            }
            Ok(())
        };
        list().map_err(|error| Error::cannot_read(&folder, error))?;
    }
    files.sort();
    Ok(files)
}
