//! Runs bakes.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Instant;

use matbake_graph::Graph;
use matbake_ir::{BackendError, Collector, Parallelism, Sink, Size, Verified};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::backends::Backends;
use crate::delivery::Delivery;
use crate::png::{self, PngSink};
use crate::{Backend, BakeError, Options, Progress, Report, Timings, lower};

/// No image has more bands than this, so more threads would have nothing to do.
const MOST_THREADS: usize = Size::new(1, Size::MAX_SIDE).bands() as usize;

/// What a [`Baker`] may use. None of it changes a byte of the result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Resources {
    /// The backend. One that is named and cannot run is an error.
    pub backend: Backend,
    /// Whether [`Backend::Auto`] may open a GPU for a long bake. The default is that it may not.
    pub auto_gpu: bool,
    /// Which GPU: its index among the machine's adapters, or part of its name. The default is the best.
    pub adapter: Option<String>,
    /// The number of threads. With 1, all work is done on the calling thread. The default is the
    /// current rayon pool.
    pub threads: Option<NonZeroUsize>,
    /// A bake that needs more bytes than this is refused before it runs. The default is no limit.
    pub max_memory: Option<u64>,
}

/// Bakes graphs. It keeps its threads and its GPU from one bake to the next.
#[derive(Debug)]
pub struct Baker {
    pub(crate) backends: Backends,
    parallelism: Parallelism,
    pool: Option<ThreadPool>,
    max_memory: u64,
}

impl Baker {
    /// A baker that uses these resources.
    pub fn new(resources: &Resources) -> Result<Self, BakeError> {
        let threads = resources.threads.map(|threads| threads.get().min(MOST_THREADS));
        let pool =
            threads.filter(|&threads| threads > 1).map(|threads| ThreadPoolBuilder::new().num_threads(threads).build());
        Ok(Self {
            backends: Backends::new(resources),
            parallelism: if threads == Some(1) { Parallelism::Inline } else { Parallelism::Pool },
            pool: pool.transpose().map_err(|error| BakeError::Threads(error.to_string()))?,
            max_memory: resources.max_memory.unwrap_or(u64::MAX),
        })
    }

    /// Lowers a graph, ready to be baked.
    pub fn prepare(&self, graph: &Graph, options: &Options) -> Result<Bake<'_>, BakeError> {
        let start = Instant::now();
        let program = lower(graph, options)?;
        let report = Report {
            backend: String::new(),
            size: options.size.unwrap_or(graph.size()),
            ops: program.program().ops(),
            planes: program.planes().len(),
            timings: Timings { lower: start.elapsed(), ..Timings::default() },
            warnings: graph.warnings().iter().map(ToString::to_string).collect(),
        };
        Ok(Bake { baker: self, program, report, progress: None })
    }

    fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn threads(&self) -> usize {
        self.pool.as_ref().map_or_else(|| self.parallelism.threads(), ThreadPool::current_num_threads)
    }

    fn check_memory(&self, needed: u64) -> Result<(), BakeError> {
        if needed > self.max_memory { Err(BakeError::Memory { needed, limit: self.max_memory }) } else { Ok(()) }
    }
}

/// One map, in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The map's name, such as `baseColor`.
    pub map: String,
    /// Its size.
    pub size: Size,
    /// Its texels, row by row from the top: a byte each of red, green, blue and alpha.
    pub bytes: Vec<u8>,
}

/// A graph that is ready to be baked.
#[must_use = "nothing is baked until its textures are asked for"]
pub struct Bake<'a> {
    baker: &'a Baker,
    program: Verified,
    report: Report,
    progress: Option<Progress<'a>>,
}

impl<'a> Bake<'a> {
    /// Follows the bake, and can cancel it.
    pub fn on_progress(self, progress: Progress<'a>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Bakes every map into memory.
    pub fn textures(mut self) -> Result<(Vec<Texture>, Report), BakeError> {
        let sizes = self.program.outputs().iter().map(|output| 4 * output.size.texels() as u64);
        // One map at a time exists twice, as words and as bytes.
        let memory = sizes.clone().sum::<u64>() + sizes.max().unwrap_or(0);
        self.baker.check_memory(memory)?;
        let collector = Collector::new(&self.program);
        self.run(&collector, memory)?;

        let textures = self.program.outputs().iter().zip(collector.into_outputs()).map(|(output, texels)| Texture {
            map: output.name.clone(),
            size: output.size,
            bytes: texels.into_iter().flat_map(u32::to_le_bytes).collect(),
        });
        Ok((textures.collect(), self.report))
    }

    /// Bakes every map as a PNG file, into the writer that `open` gives for the map's name.
    ///
    /// Bands are written as they are baked, so no whole image is ever in memory.
    pub fn write_png<W: Write + Send>(mut self, open: impl FnMut(&str) -> io::Result<W>) -> Result<Report, BakeError> {
        let program = self.program.clone();
        let sink = PngSink::begin(program.outputs(), open)?;
        let run = self.run(&sink, png::peak_memory(program.outputs(), self.baker.threads()));
        sink.finish(run)?;
        Ok(self.report)
    }

    /// Tries each candidate backend until one finishes.
    fn run(&mut self, sink: &dyn Sink, sink_memory: u64) -> Result<(), BakeError> {
        let (baker, delivery) = (self.baker, Delivery::new(&self.program, sink, self.progress));
        let mut candidates = baker.backends.candidates(&self.program, baker.threads()).into_iter().peekable();
        while let Some(backend) = candidates.next() {
            match (baker.on_own_threads(|| self.attempt(backend, &delivery, sink_memory)), candidates.peek()) {
                (Err(error @ BakeError::Backend { .. }), Some(next)) => {
                    self.report.warnings.push(format!("{error}; using the {} backend instead", next.name()));
                }
                (Err(BakeError::Memory { .. }), Some(_)) => {}
                (result, _) => return result,
            }
        }
        Err(BakeError::Internal("there was no backend to try".into()))
    }

    fn attempt(&mut self, backend: Backend, delivery: &Delivery<'_>, sink_memory: u64) -> Result<(), BakeError> {
        let (baker, timings) = (self.baker, &mut self.report.timings);
        let failed = |error: BackendError| match error {
            BackendError::Stopped => BakeError::Cancelled,
            other => BakeError::Backend { backend: backend.name().to_owned(), cause: other.to_string() },
        };
        baker.check_memory(sink_memory)?;

        let start = Instant::now();
        let executable =
            baker.backends.open(backend).and_then(|opened| opened.compile(&self.program, baker.parallelism));
        timings.compile += start.elapsed();
        let executable = executable.map_err(failed)?;
        baker.check_memory(sink_memory + executable.peak_memory(baker.threads()))?;

        let (start, before) = (Instant::now(), delivery.time_in_sink());
        let result = executable.run(&[], delivery, baker.parallelism);
        let encode = (delivery.time_in_sink() - before) / self.report.size.bands().min(baker.threads() as u32);
        timings.encode += encode;
        timings.run += start.elapsed().saturating_sub(encode);
        self.report.backend = backend.name().to_owned();
        result.map_err(failed)
    }
}
