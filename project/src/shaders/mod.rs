//! Writes a material as a shader, with its textures, its layout and its cost. See [`Context::shaders`].

mod compiled;
mod spec;

use std::path::Path;

use self::compiled::Compiled;
pub use self::spec::{AntiTilingMode, BoundTexture, Flavor, Layout, ShaderFile, ShaderReport, ShaderSpec};
use crate::context::{Context, Threads};
use crate::error::{Error, OptionKey, Result, message};
use crate::input::SetNames;
use crate::job::{JobSpec, Loaded};
use crate::sets::SetWriter;

impl Context {
    /// Compiles each material of a job to a shader, and writes it to `output/NAME` as a set. Those of the job's options
    /// that say how maps are packed and stored play no part.
    ///
    /// Every graph is compiled first, and one that is refused stops them all.
    pub fn shaders(&self, job: &JobSpec, spec: &ShaderSpec, output: impl AsRef<Path>) -> Result<Vec<ShaderReport>> {
        if !job.only.is_empty() || job.node.is_some() {
            let why = " cannot apply: a shader gives the whole surface";
            return Err(Error::invalid(message![OptionKey::Only, " and ", OptionKey::Node, why]));
        }
        if spec.anti_tiling.is_some() && spec.flavor == Flavor::Compute {
            let (compute, why) = ((OptionKey::Flavor, "compute"), ": it needs a fragment's derivatives");
            return Err(Error::invalid(message![OptionKey::AntiTiling, " cannot apply to ", compute, why]));
        }
        let (options, baker) = (job.texel_options(), self.baker(job.backend, Threads::Own)?);

        let loaded = job.without_preset().load(&job.inputs, false)?;
        let materials = || loaded.iter().flat_map(|loaded| &loaded.graph).filter_map(|graph| graph.material());
        let is_known = |name: &str| materials().flat_map(|material| material.params()).any(|param| param.name == name);
        let strays: Vec<&str> = spec.live.iter().map(String::as_str).filter(|name| !is_known(name)).collect();
        let (mut names, mut shaders, mut errors) = (SetNames::default(), Vec::new(), Vec::new());
        for Loaded { origin, graph, .. } in loaded {
            self.cancel.check()?;
            let compiled = graph.and_then(|graph| {
                names.claim(&origin)?;
                let mut shader = Compiled::new(origin, graph, spec, &strays, &options)?;
                shader.add_warnings(self.warnings_of(job, &shader.origin, &shader.graph)?);
                self.warn_all(&shader.origin, &shader.warnings, job.deny_warnings).map(|()| shader)
            });
            match compiled {
                Ok(shader) => shaders.push(shader),
                Err(error) => errors.push(error),
            }
        }
        Error::gather(errors)?;

        let writer = SetWriter::new(output.as_ref(), &self.cancel);
        shaders.into_iter().map(|shader| shader.write(&baker, &options, &writer)).collect()
    }
}
