//! The sink that encodes each band on the thread that baked it, and writes the bands in order.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

use matbake_formats::png;
use matbake_ir::{Band, OutputInfo, Sink};

use crate::BakeError;

pub(crate) struct PngSink<'a, W> {
    outputs: &'a [OutputInfo],
    files: Vec<Mutex<File<W>>>,
    failure: OnceLock<BakeError>,
}

struct File<W> {
    stream: png::Stream<W>,
    next: u32,
    /// Bands that were finished before one above them.
    early: BTreeMap<u32, png::Band>,
}

/// The encoded bands that this many threads hold: each one's own, and those that came early.
pub(crate) fn peak_memory(outputs: &[OutputInfo], threads: usize) -> u64 {
    let held = outputs.iter().map(|OutputInfo { size, .. }| {
        let rows = size.band_rows().min(size.height) as usize;
        png::Band::largest(rows * size.width as usize, rows) as u64 * (2 * threads as u64 - 1).min(size.bands().into())
    });
    held.sum()
}

fn write_error(output: &OutputInfo, source: io::Error) -> BakeError {
    BakeError::Write { map: output.name.clone(), source }
}

impl<'a, W: Write> PngSink<'a, W> {
    pub fn begin(outputs: &'a [OutputInfo], mut open: impl FnMut(&str) -> io::Result<W>) -> Result<Self, BakeError> {
        let begin = |output: &OutputInfo| {
            let stream =
                open(&output.name).and_then(|writer| png::Stream::begin(writer, output.size.width, output.size.height));
            let stream = stream.map_err(|source| write_error(output, source))?;
            Ok(Mutex::new(File { stream, next: 0, early: BTreeMap::new() }))
        };
        Ok(Self {
            outputs,
            files: outputs.iter().map(begin).collect::<Result<_, BakeError>>()?,
            failure: OnceLock::new(),
        })
    }

    /// Ends the files if the run succeeded. A failed write is the reason for a run that stopped.
    pub fn finish(self, run: Result<(), BakeError>) -> Result<(), BakeError> {
        self.failure.into_inner().map_or(run, Err)?;
        self.files.into_iter().zip(self.outputs).try_for_each(|(file, output)| {
            let file = file.into_inner().unwrap_or_else(PoisonError::into_inner);
            file.stream.finish().map_err(|source| write_error(output, source))
        })
    }

    fn write(&self, band: Band<'_>) -> io::Result<()> {
        let encoded = png::Band::encode(band.texels, self.outputs[band.output].size.width as usize)?;
        let file = &mut *self.files[band.output].lock().unwrap_or_else(PoisonError::into_inner);
        file.early.insert(band.index, encoded);
        while let Some(ready) = file.early.remove(&file.next) {
            file.stream.append(&ready)?;
            file.next += 1;
        }
        Ok(())
    }
}

impl<W: Write + Send> Sink for PngSink<'_, W> {
    fn accept(&self, band: Band<'_>) {
        if let Err(source) = self.write(band) {
            self.failure.get_or_init(|| write_error(&self.outputs[band.output], source));
        }
    }

    fn should_stop(&self) -> bool {
        self.failure.get().is_some()
    }
}
