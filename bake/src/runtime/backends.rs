//! The backends that a baker can open.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use matbake_interp::Interpreter;
use matbake_ir::{BackendError, Verified};
#[cfg(feature = "jit")]
use matbake_jit::{Cranelift, Isa, Wide};

use crate::runtime::estimate;
use crate::runtime::resources::Resources;

/// What computes the texels. All give the same bytes. [`Resources::custom_backend`] takes one of your own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The quickest for the bake, compile time included. If that one fails, the next takes over.
    /// It considers a GPU only with [`Resources::auto_gpu`], and never a software driver.
    #[default]
    Auto,
    /// The interpreter, which runs anywhere.
    Interp,
    /// Machine code from Cranelift. It needs the `jit` feature.
    Cranelift,
    /// Machine code with AVX2. It needs the `jit` feature, and an x86-64 processor that has AVX2.
    Avx2,
    /// Machine code with AVX-512. It needs the `jit` feature, and an x86-64 processor that has AVX-512.
    Avx512,
    /// Compute shaders, on a device that passes the self-test. It needs the `gpu` feature.
    Gpu,
}

impl Backend {
    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Interp => "interp",
            Self::Cranelift => "cranelift",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Gpu => "gpu",
        }
    }
}

/// The generator with the widest vectors that this processor runs.
pub(crate) fn widest_generator() -> Backend {
    #[cfg(feature = "jit")]
    if let Some(isa) = Isa::widest() {
        return if isa == Isa::Avx512 { Backend::Avx512 } else { Backend::Avx2 };
    }
    Backend::Cranelift
}

/// A backend that a bake can try. Equal ones compile a program to the same code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Candidate {
    Processor(Backend),
    /// With the adapter that was asked for.
    Gpu(Option<String>),
    Custom(CustomBackend),
}

impl Candidate {
    pub fn name(&self) -> &str {
        match self {
            Self::Processor(backend) => backend.name(),
            Self::Gpu(_) => Backend::Gpu.name(),
            Self::Custom(CustomBackend(backend)) => backend.name(),
        }
    }
}

/// A caller's backend. It is known by its address, since two of one name may differ.
#[derive(Clone)]
pub(crate) struct CustomBackend(Arc<dyn matbake_ir::Backend>);

impl PartialEq for CustomBackend {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CustomBackend {}

impl Hash for CustomBackend {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).cast::<()>().hash(state);
    }
}

impl fmt::Debug for CustomBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

/// Programs, each with the most times that it runs.
type Runs<'a> = &'a [(Verified, u64)];

/// The backends of one [`Baker`](crate::Baker).
#[derive(Debug)]
pub(crate) struct Backends {
    asked: Backend,
    adapter: Option<String>,
    custom: Option<CustomBackend>,
    /// Whether `Auto` tries the GPU before this backend, for these programs on this many threads.
    pub gpu_pays: fn(Backend, Runs<'_>, usize) -> bool,
    #[cfg(feature = "gpu")]
    pub gpu: crate::runtime::gpu::LazyGpu,
}

impl Backends {
    pub fn new(resources: &Resources) -> Self {
        Self {
            asked: resources.backend,
            adapter: resources.adapter.clone(),
            custom: resources.custom_backend.clone().map(CustomBackend),
            gpu_pays: if resources.auto_gpu { estimate::gpu_pays } else { |_, _, _| false },
            #[cfg(feature = "gpu")]
            gpu: crate::runtime::gpu::LazyGpu::new(resources),
        }
    }

    /// The backends to try, best first.
    pub fn candidates(&self, programs: Runs<'_>, threads: usize) -> Vec<Candidate> {
        if let Some(custom) = &self.custom {
            return vec![Candidate::Custom(custom.clone())];
        }
        let candidate = |backend| match backend {
            Backend::Gpu => Candidate::Gpu(self.adapter.clone()),
            _ => Candidate::Processor(backend),
        };
        self.built_in(programs, threads).into_iter().map(candidate).collect()
    }

    fn built_in(&self, programs: Runs<'_>, threads: usize) -> Vec<Backend> {
        if self.asked != Backend::Auto {
            return vec![self.asked];
        }
        let generator = widest_generator();
        let compiles = cfg!(feature = "jit") && estimate::compiling_pays(generator, programs, threads);
        let rival = if compiles { generator } else { Backend::Interp };
        let gpu = (self.gpu_pays)(rival, programs, threads) && self.has_gpu();
        let all = [(Backend::Gpu, gpu), (generator, compiles), (Backend::Interp, true)];
        all.into_iter().filter_map(|(backend, pays)| pays.then_some(backend)).collect()
    }

    /// What compiles the small kernels that encode mip levels on the host, in a bake on this backend.
    ///
    /// Cranelift's narrow vectors gain little over the interpreter there, and a bake that is kept from
    /// generating code stays so.
    pub fn for_mips(&self, candidate: &Candidate) -> Option<Arc<dyn matbake_ir::Backend>> {
        let generator = match candidate {
            Candidate::Processor(backend) => *backend,
            Candidate::Gpu(_) => widest_generator(),
            Candidate::Custom(_) => return None,
        };
        matches!(generator, Backend::Avx2 | Backend::Avx512)
            .then(|| self.open(&Candidate::Processor(generator)).ok())?
    }

    fn has_gpu(&self) -> bool {
        #[cfg(feature = "gpu")]
        return self.gpu.is_present();
        #[cfg(not(feature = "gpu"))]
        false
    }

    pub fn open(&self, candidate: &Candidate) -> Result<Arc<dyn matbake_ir::Backend>, BackendError> {
        let backend = match candidate {
            Candidate::Processor(backend) => *backend,
            Candidate::Gpu(_) => Backend::Gpu,
            Candidate::Custom(CustomBackend(backend)) => return Ok(backend.clone()),
        };
        match backend {
            Backend::Auto | Backend::Interp => Ok(Arc::new(Interpreter)),
            #[cfg(feature = "jit")]
            Backend::Cranelift => Ok(Arc::new(Cranelift::default())),
            #[cfg(feature = "jit")]
            Backend::Avx2 => Ok(Arc::new(Wide::new(Isa::Avx2))),
            #[cfg(feature = "jit")]
            Backend::Avx512 => Ok(Arc::new(Wide::new(Isa::Avx512))),
            #[cfg(feature = "gpu")]
            Backend::Gpu => Ok(self.gpu.get()?),
            #[allow(unreachable_patterns, reason = "it is reached when a feature is off")]
            _ => Err(BackendError::Unavailable("matbake was built without it".into())),
        }
    }
}
