//! What a backend implements, and where its texels go.

use parking_lot::Mutex;

use crate::{Kernel, PlaneId, Type, Verified, domain};

/// Something that can run programs.
pub trait Backend: Send + Sync {
    /// A short name for reports, such as `interp`.
    fn name(&self) -> &str;

    /// Prepares a program to be run any number of times.
    fn compile(&self, program: &Verified, parallelism: Parallelism) -> Result<Box<dyn Executable>, BackendError>;

    /// Whether it runs a loop within a loop. If not, bakes and the conformance harness [unroll](Verified::for_backend) inner loops for it.
    fn runs_nested_loops(&self) -> bool {
        false
    }

    /// Compiles and runs a program with no inputs, and returns the texels of each output, row by row.
    fn evaluate(&self, program: &Verified, parallelism: Parallelism) -> Result<Vec<Vec<u32>>, BackendError> {
        self.evaluate_on(program, &[], parallelism)
    }

    /// [`Backend::evaluate`], with the texels of each input.
    fn evaluate_on(
        &self,
        program: &Verified,
        inputs: &[&[u32]],
        parallelism: Parallelism,
    ) -> Result<Vec<Vec<u32>>, BackendError> {
        let collector = Collector::new(program);
        self.compile(&program.for_backend(self)?, parallelism)?.run(inputs, &collector, parallelism)?;
        Ok(collector.into_outputs())
    }
}

/// A compiled program. Dropping it frees its code.
pub trait Executable: Send + Sync {
    /// Runs the passes and hands every band of every output to `sink`, once.
    ///
    /// Bands may arrive from several threads and out of order, but each output's are begun from
    /// the top, so that a sink which restores the order has few to hold.
    ///
    /// `inputs` has the texels of each [`Input`](crate::Input), row by row. The run fails unless they
    /// pass [`Verified::check_inputs`].
    fn run(&self, inputs: &[&[u32]], sink: &dyn Sink, parallelism: Parallelism) -> Result<(), BackendError>;

    /// The most host memory, in bytes, that a run on this many threads holds at once.
    fn peak_memory(&self, threads: usize) -> u64;

    /// About how many bytes it holds between runs, beside its program.
    fn resident_memory(&self) -> u64 {
        0
    }
}

impl Verified {
    /// The program, or one with the same inputs, outputs and bits that the backend can run.
    pub fn for_backend(&self, backend: &(impl Backend + ?Sized)) -> Result<Self, BackendError> {
        const MOST_OPS: usize = 1 << 22;
        let is_nested = |kernel: &Kernel| kernel.loops.iter().any(|span| !span.inner.is_empty());
        if backend.runs_nested_loops() || !self.kernels().iter().any(is_nested) {
            return Ok(self.clone());
        }
        let refusal =
            |cause: String| BackendError::Failed(format!("`{}` runs no nested loops, and {cause}", backend.name()));
        let unnested =
            self.unnested(MOST_OPS).ok_or_else(|| refusal(format!("unrolled they take more than {MOST_OPS} ops")))?;
        unnested.verify().map_err(|error| refusal(format!("unrolling broke the program: {error}")))
    }

    /// Checks what a [run](crate::Executable::run) was given. Every backend must, since guards were
    /// left out on the promise that each float is in the domain, and within any bounds that it has.
    pub fn check_inputs(&self, inputs: &[&[u32]]) -> Result<(), BackendError> {
        let (declared, refuse) = (&self.program().inputs, |reason| Err(BackendError::Failed(reason)));
        if inputs.len() != declared.len() {
            return refuse(format!("the program has {} inputs, and was given {}", declared.len(), inputs.len()));
        }
        for (number, (texels, input)) in inputs.iter().zip(declared).enumerate() {
            if texels.len() != input.size.texels() {
                return refuse(format!("input p{number} is {}, and was given {} texels", input.size, texels.len()));
            }
            match self.program().input_bounds.get(&PlaneId(number as u32)) {
                Some(bounds) if !bounds.admits_all(texels) => {
                    return refuse(format!("input p{number} holds a float that is not {bounds}"));
                }
                None if input.ty == Type::F32 && !domain::contains_all(texels) => {
                    return refuse(format!("input p{number} holds a float outside the number domain"));
                }
                _ => {}
            }
        }
        let values = inputs.last().into_iter().flat_map(|row| row.iter().copied().map(f32::from_bits));
        for (number, (bounds, value)) in self.program().parameters.iter().zip(values).enumerate() {
            if !bounds.admits(value) {
                return refuse(format!("parameter {number} must be {bounds}, and was given {value:?}"));
            }
        }
        Ok(())
    }
}

/// Which threads a backend may use. The bits do not depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parallelism {
    /// The calling thread alone.
    Inline,
    /// The current rayon pool.
    Pool,
}

impl Parallelism {
    /// How many threads that is.
    pub fn threads(self) -> usize {
        match self {
            Self::Inline => 1,
            Self::Pool => rayon::current_num_threads(),
        }
    }

    /// Maps `work` over `items` on these threads, and keeps the order.
    pub fn map<T: Sync, U: Send>(self, items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
        use rayon::prelude::*;
        match self {
            Self::Inline => items.iter().map(work).collect(),
            Self::Pool => items.par_iter().map(work).collect(),
        }
    }
}

/// Why a backend gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BackendError {
    /// It cannot run on this machine at all.
    #[error("{0}")]
    Unavailable(String),
    /// It could not compile or finish this program.
    #[error("{0}")]
    Failed(String),
    /// The sink asked it to stop.
    #[error("the run was stopped")]
    Stopped,
}

/// Whole rows of one output. [`Size::band_rows`](crate::Size::band_rows) says how many.
#[derive(Clone, Copy, Debug)]
pub struct Band<'a> {
    /// The output's number in [`Verified::outputs`].
    pub output: usize,
    /// The band's number, from 0 at the top.
    pub index: u32,
    /// The texels, row by row with no gaps.
    pub texels: &'a [u32],
}

/// Receives the texels of a run.
pub trait Sink: Sync {
    /// Takes one band.
    fn accept(&self, band: Band<'_>);

    /// A backend may leave out a band that is not wanted.
    fn wants(&self, _output: usize, _band: u32) -> bool {
        true
    }

    /// Told that so many more texels of a pass without outputs are done, or on their way.
    fn advance(&self, _pass: usize, _texels: usize) {}

    /// Asked between bands. Once it is true, the run ends with [`BackendError::Stopped`].
    fn should_stop(&self) -> bool {
        false
    }
}

/// A sink that keeps every output whole.
#[derive(Debug)]
pub struct Collector {
    images: Vec<(usize, Mutex<Vec<u32>>)>,
}

impl Collector {
    /// Makes room for the outputs of `program`.
    pub fn new(program: &Verified) -> Self {
        let sizes = program.outputs().iter().map(|output| output.size);
        let images = sizes.map(|size| ((size.width * size.band_rows()) as usize, Mutex::new(vec![0; size.texels()])));
        Self { images: images.collect() }
    }

    /// The texels of each output, row by row.
    pub fn into_outputs(self) -> Vec<Vec<u32>> {
        self.images.into_iter().map(|(_, image)| image.into_inner()).collect()
    }
}

impl Sink for Collector {
    fn accept(&self, band: Band<'_>) {
        let (band_texels, image) = &self.images[band.output];
        let mut image = image.lock();
        image[band.index as usize * band_texels..][..band.texels.len()].copy_from_slice(band.texels);
    }
}
