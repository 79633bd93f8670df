//! Compiles programs through the cache, once for all that differ only in their constants.

use std::sync::Arc;

use matbake_ir::parameters::{Outline, Template};
use matbake_ir::{Backend, BackendError, Executable, Parallelism, Sink, Verified};

use crate::runtime::backends::Candidate;
use crate::runtime::cache::{BakeCache, CachedTemplate, KernelKey, TemplateKey};
use crate::runtime::estimate;
use crate::runtime::threads::Threads;

/// Compiles for one backend.
pub(crate) struct Compiler<'a> {
    pub candidate: &'a Candidate,
    pub backend: Arc<dyn Backend>,
    pub threads: &'a Threads,
    pub cache: Option<&'a BakeCache>,
    /// Whether programs are given their branches before the backend sees them.
    pub forms_branches: bool,
    /// Counts the programs that the backend is given.
    pub compiled: &'a mut usize,
}

impl Compiler<'_> {
    /// Code that takes the program's inputs and gives its outputs. It may be a template's.
    pub fn compile(&mut self, program: &Verified) -> Result<Arc<dyn Executable>, BackendError> {
        match self.find(program).or_else(|| self.through_template(program)) {
            Some(executable) => Ok(executable),
            None => self.compile_and_keep(program),
        }
    }

    /// The code of this very program, which needs no more of the backend than a bake without a cache does.
    pub fn compile_folded(&mut self, program: &Verified) -> Result<Arc<dyn Executable>, BackendError> {
        self.find(program).map_or_else(|| self.compile_and_keep(program), Ok)
    }

    /// The code of this very program, if the cache has it.
    pub fn find(&self, program: &Verified) -> Option<Arc<dyn Executable>> {
        self.cache?.kernel(&self.key(program))
    }

    fn key(&self, program: &Verified) -> KernelKey {
        KernelKey { backend: self.candidate.clone(), program: Arc::new(program.program().clone()) }
    }

    fn compile_and_keep(&mut self, program: &Verified) -> Result<Arc<dyn Executable>, BackendError> {
        let executable = self.compile_afresh(program)?;
        self.cache.inspect(|cache| cache.keep_kernel(&self.key(program), &executable));
        Ok(executable)
    }

    fn compile_afresh(&mut self, program: &Verified) -> Result<Arc<dyn Executable>, BackendError> {
        let broken = |error| BackendError::Failed(format!("forming branches broke the program: {error}"));
        let program = if self.forms_branches { program.with_branches().map_err(broken)? } else { program.clone() };
        let executable = self.backend.compile(&program.for_backend(&*self.backend)?, self.threads.parallelism())?;
        *self.compiled += 1;
        Ok(executable.into())
    }

    /// The code of a template that stands for the program, unless the program is better compiled as it is.
    ///
    /// The first program of an outline is only noted, since nothing shows yet which constants vary.
    fn through_template(&mut self, program: &Verified) -> Option<Arc<dyn Executable>> {
        let cache = self.cache?;
        let (outline, constants) = Outline::of(program);
        let key = TemplateKey { backend: self.candidate.clone(), outline: Arc::new(outline) };
        let Some(mut cached) = cache.template(&key) else {
            let template = Template::new(program.clone(), &constants);
            cache.keep_template(key, Arc::new(CachedTemplate { template, executable: None }));
            return None;
        };
        if cached.template.values_for(&constants).is_none() {
            let template = cached.template.widened(&key.outline, &constants)?;
            let pays = match self.candidate {
                Candidate::Processor(backend) => {
                    estimate::parameters_pay(*backend, template.program(), program, self.threads.count())
                }
                // A GPU takes far longer to compile than to run, and a caller's backend may too.
                Candidate::Gpu(_) | Candidate::Custom(_) => true,
            };
            // A backend that refuses the template may still take each folded program.
            let executable = pays.then(|| self.compile_afresh(template.program()).ok()).flatten();
            cached = Arc::new(CachedTemplate { template, executable });
            cache.keep_template(key, cached.clone());
        }
        let (template, values) = (cached.executable.clone()?, cached.template.values_for(&constants)?);
        Some(Arc::new(WithValues { template, values }))
    }
}

/// A compiled template, and the values of its parameters.
struct WithValues {
    template: Arc<dyn Executable>,
    values: Vec<u32>,
}

impl Executable for WithValues {
    fn run(&self, inputs: &[&[u32]], sink: &dyn Sink, parallelism: Parallelism) -> Result<(), BackendError> {
        self.template.run(&[inputs, &[&self.values[..]]].concat(), sink, parallelism)
    }

    fn peak_memory(&self, threads: usize) -> u64 {
        self.template.peak_memory(threads)
    }

    fn resident_memory(&self) -> u64 {
        self.template.resident_memory()
    }
}
