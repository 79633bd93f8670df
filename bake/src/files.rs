//! The sink that compresses each band on the thread that baked it, and writes the bands in order.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use matbake_formats::{exr, png};
use matbake_ir::Size;

use crate::run::MapSink;
use crate::{BakeError, Format};

pub(crate) struct FileSink<'a, W> {
    maps: &'a [(String, Format)],
    size: Size,
    files: Vec<File<W>>,
    failure: OnceLock<BakeError>,
}

enum File<W> {
    Png(png::Color, Mutex<PngFile<W>>),
    /// Nothing can be written until the last band is compressed.
    Exr(Mutex<(W, BTreeMap<u32, exr::Band>)>),
}

struct PngFile<W> {
    stream: png::Stream<W>,
    next: u32,
    /// Bands that were finished before one above them.
    early: BTreeMap<u32, png::Band>,
}

/// `None` for a format that PNG cannot hold.
fn png_color(format: Format) -> Option<png::Color> {
    match format {
        Format::Rgba8Srgb | Format::Rgba8Unorm => Some(png::Color::Rgba8),
        Format::R16Unorm => Some(png::Color::Grey16),
        Format::Rgba16Float => None,
    }
}

/// The compressed bands that this many threads hold: each one's own, and those that must wait.
pub(crate) fn peak_memory(maps: &[(String, Format)], size: Size, threads: usize) -> u64 {
    let rows = size.band_rows().min(size.height) as usize;
    let (texels, bands, threads) = (rows * size.width as usize, u64::from(size.bands()), threads as u64);
    let held = maps.iter().map(|&(_, format)| match png_color(format) {
        Some(color) => png::Band::largest(texels, rows, color) as u64 * (2 * threads - 1).min(bands),
        None => exr::Band::largest(texels, rows) as u64 * (bands + threads.min(bands)),
    });
    held.sum()
}

fn write_error(map: &str, source: io::Error) -> BakeError {
    BakeError::Write { map: map.to_owned(), source }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<W: Write> File<W> {
    fn begin(writer: W, size: Size, format: Format) -> io::Result<Self> {
        let Some(color) = png_color(format) else { return Ok(Self::Exr(Mutex::new((writer, BTreeMap::new())))) };
        let stream = png::Stream::begin(writer, size.width, size.height, color)?;
        Ok(Self::Png(color, Mutex::new(PngFile { stream, next: 0, early: BTreeMap::new() })))
    }

    fn write(&self, size: Size, band: u32, words: &[&[u32]]) -> io::Result<()> {
        match self {
            Self::Png(color, file) => {
                let encoded = png::Band::encode(words[0], size.width as usize, *color)?;
                let file = &mut *lock(file);
                file.early.insert(band, encoded);
                while let Some(ready) = file.early.remove(&file.next) {
                    file.stream.append(&ready)?;
                    file.next += 1;
                }
            }
            Self::Exr(file) => {
                let encoded = exr::Band::encode(sides(size), (band * size.band_rows()) as usize, words[0], words[1])?;
                lock(file).1.insert(band, encoded);
            }
        }
        Ok(())
    }

    fn finish(self, size: Size) -> io::Result<()> {
        match self {
            Self::Png(_, file) => file.into_inner().unwrap_or_else(PoisonError::into_inner).stream.finish(),
            Self::Exr(file) => {
                let (writer, bands) = file.into_inner().unwrap_or_else(PoisonError::into_inner);
                exr::write(writer, sides(size), &bands.into_values().collect::<Vec<_>>())
            }
        }
    }
}

fn sides(size: Size) -> [usize; 2] {
    [size.width as usize, size.height as usize]
}

impl<'a, W: Write> FileSink<'a, W> {
    pub fn begin(
        maps: &'a [(String, Format)],
        size: Size,
        mut open: impl FnMut(&str) -> io::Result<W>,
    ) -> Result<Self, BakeError> {
        let begin = |(map, format): &(String, Format)| {
            open(map).and_then(|writer| File::begin(writer, size, *format)).map_err(|source| write_error(map, source))
        };
        Ok(Self { maps, size, files: maps.iter().map(begin).collect::<Result<_, _>>()?, failure: OnceLock::new() })
    }

    /// Ends the files if the run succeeded. A failed write is the reason for a run that stopped.
    pub fn finish(self, run: Result<(), BakeError>) -> Result<(), BakeError> {
        self.failure.into_inner().map_or(run, Err)?;
        let mut files = self.files.into_iter().zip(self.maps);
        files.try_for_each(|(file, (map, _))| file.finish(self.size).map_err(|source| write_error(map, source)))
    }
}

impl<W: Write + Send> MapSink for FileSink<'_, W> {
    fn accept(&self, map: usize, band: u32, words: &[&[u32]]) {
        if let Err(source) = self.files[map].write(self.size, band, words) {
            self.failure.get_or_init(|| write_error(&self.maps[map].0, source));
        }
    }

    fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }
}
