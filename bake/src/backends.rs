//! Which backend runs a program.

use std::sync::Arc;

use matbake_interp::Interpreter;
use matbake_ir::{BackendError, Verified};

use crate::Resources;

/// What computes the texels. All give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// The quickest for the job, compile time included. If that one fails, the next takes over.
    #[default]
    Auto,
    /// The interpreter, which runs anywhere.
    Interp,
    /// Machine code from Cranelift. It needs the `jit` feature.
    Cranelift,
}

impl Backend {
    /// The name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Interp => "interp",
            Self::Cranelift => "cranelift",
        }
    }
}

/// Compiling an op takes as long as interpreting it for about this many texels.
const TEXELS_THAT_REPAY_COMPILING: usize = 16_000;

/// The backends of one [`Baker`](crate::Baker).
#[derive(Debug)]
pub(crate) struct Backends {
    asked: Backend,
}

impl Backends {
    pub fn new(resources: &Resources) -> Self {
        Self { asked: resources.backend }
    }

    /// The backends to try, best first.
    pub fn candidates(&self, program: &Verified) -> Vec<Backend> {
        if self.asked != Backend::Auto {
            return vec![self.asked];
        }
        let work: usize = program.kernels().iter().map(|kernel| kernel.steps.len() * kernel.size.texels()).sum();
        let compiles = cfg!(feature = "jit") && work >= program.program().ops() * TEXELS_THAT_REPAY_COMPILING;
        compiles.then_some(Backend::Cranelift).into_iter().chain([Backend::Interp]).collect()
    }

    pub fn open(&self, backend: Backend) -> Result<Arc<dyn matbake_ir::Backend>, BackendError> {
        match backend {
            Backend::Auto | Backend::Interp => Ok(Arc::new(Interpreter)),
            #[cfg(feature = "jit")]
            Backend::Cranelift => Ok(Arc::new(matbake_jit::Cranelift::default())),
            #[allow(unreachable_patterns, reason = "it is reached when a feature is off")]
            _ => Err(BackendError::Unavailable("matbake was built without it".into())),
        }
    }
}
