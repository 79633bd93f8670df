//! Writes a set of files so that it replaces the earlier one whole, or not at all.
//!
//! Each process writes in a folder of its own under `DIR/.matbake/`, and holds a lock on a file in
//! it. The system drops the lock however the process ends, which is how others can tell that the
//! folder is left over.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::failure::Failure;
use crate::{digest, signals};

pub const BOOKKEEPING: &str = ".matbake";
const FOLDER_PREFIX: &str = "writer-";
const OWNER_LOCK: &str = "owner.lock";
const NEW: &str = "new";
const OLD: &str = "old";

pub struct Staging {
    folder: PathBuf,
    /// Taken in turn by all writers in the output folder, to set up and to rename.
    shared_lock: Mutex<File>,
    owner_lock: Option<File>,
    files_created: AtomicU64,
}

/// A file under its temporary name.
pub struct Staged {
    pub target: PathBuf,
    path: PathBuf,
    file: File,
    digest: Sha256,
}

impl Staging {
    pub fn open(output: &Path) -> Result<Self, Failure> {
        Self::try_open(output).map_err(|error| Failure::cannot_write(output, error))
    }

    pub fn try_open(output: &Path) -> io::Result<Self> {
        let bookkeeping = &output.join(BOOKKEEPING);
        fs::create_dir_all(bookkeeping)?;
        let shared_lock = open_lock(&bookkeeping.join("lock"))?;
        // Where the file system has no locks, nothing can be known to be left over.
        if shared_lock.lock().is_ok() {
            clear_leftovers(bookkeeping)?;
        }
        let mut on_signal = signals::hold_off();
        let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir_in(bookkeeping)?;
        let owner_lock = open_lock(&folder.path().join(OWNER_LOCK))?;
        let _ = (owner_lock.lock(), shared_lock.unlock());
        let folder = folder.keep();
        let to_clear = folder.clone();
        on_signal.push(Box::new(move || clear(&to_clear)));
        Ok(Self { folder, shared_lock: shared_lock.into(), owner_lock: Some(owner_lock), files_created: 0.into() })
    }

    /// Starts one file for each target.
    pub fn create(&self, targets: impl Iterator<Item = PathBuf>) -> Result<Vec<Staged>, Failure> {
        let _signals = signals::hold_off();
        let create = |target: PathBuf| {
            let number = self.files_created.fetch_add(1, Ordering::Relaxed);
            let path = self.folder.join(format!("{number}.{NEW}"));
            let file = File::create(&path).map_err(|error| Failure::cannot_write(&target, error))?;
            Ok(Staged { target, path, file, digest: Sha256::new() })
        };
        targets.map(create).collect()
    }

    /// Gives the files their final names. If one cannot have its own, the others are put back.
    pub fn commit(&self, files: &[Staged]) -> Result<(), Failure> {
        let shared_lock = self.shared_lock.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = shared_lock.lock();
        let _signals = signals::hold_off();
        let mut renamed = 0;
        let result = files.iter().try_for_each(|file| {
            file.rename().map(|()| renamed += 1).map_err(|error| Failure::cannot_write(&file.target, error))
        });
        if result.is_err() {
            files[..renamed].iter().for_each(Staged::put_back);
        }
        for file in files {
            let _ = fs::remove_file(file.backup());
        }
        let _ = shared_lock.unlock();
        result
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Windows cannot remove a folder in which a file is open.
        self.owner_lock = None;
        clear(&self.folder);
    }
}

impl Staged {
    /// The SHA-256 of what was written, in hex.
    pub fn hash(&self) -> String {
        digest::hex(self.digest.clone())
    }

    pub fn metadata(&self) -> io::Result<fs::Metadata> {
        self.file.metadata()
    }

    /// Reads what was written, before it is committed.
    pub fn reopen(&self) -> io::Result<File> {
        File::open(&self.path)
    }

    fn backup(&self) -> PathBuf {
        self.path.with_extension(OLD)
    }

    fn rename(&self) -> io::Result<()> {
        self.target.parent().map_or(Ok(()), fs::create_dir_all)?;
        // A link keeps the earlier file with no moment at which its name is missing.
        if self.target.is_file() && fs::hard_link(&self.target, self.backup()).is_err() {
            fs::copy(&self.target, self.backup())?;
        }
        fs::rename(&self.path, &self.target)
    }

    fn put_back(&self) {
        let backup = self.backup();
        let _ = if backup.symlink_metadata().is_ok() {
            fs::rename(backup, &self.target)
        } else {
            fs::remove_file(&self.target)
        };
    }
}

/// The files of a bake that failed would otherwise take room until the process ends.
impl Drop for Staged {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|&written| self.digest.update(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Writes one file whole or not at all, and leaves no bookkeeping beside it.
pub fn replace(target: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let _signals = signals::hold_off();
    let write = || {
        let folder = target.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        // A plain temporary file could be read by its owner alone.
        let mut file = tempfile::Builder::new().prefix(BOOKKEEPING).make_in(folder, |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(target).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| Failure::cannot_write(target, error))
}

fn open_lock(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

fn clear_leftovers(bookkeeping: &Path) -> io::Result<()> {
    for entry in fs::read_dir(bookkeeping)?.flatten() {
        let is_writers = entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        let owner = File::options().write(true).open(entry.path().join(OWNER_LOCK));
        if is_writers && owner.is_ok_and(|owner| owner.try_lock().is_ok()) {
            clear(&entry.path());
        } else if is_writers {
            // It is empty only if its writer was killed before it could take its lock.
            let _ = fs::remove_dir(entry.path());
        }
    }
    Ok(())
}

/// Removes a writer's files, and then its folder unless something else is in it.
fn clear(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == NEW || extension == OLD) {
            let _ = fs::remove_file(path);
        }
    }
    let _ = fs::remove_file(folder.join(OWNER_LOCK));
    let _ = fs::remove_dir(folder);
}
