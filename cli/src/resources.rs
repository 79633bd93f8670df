//! The options that say what bakes run on.

use std::ffi::OsString;

use matbake::{Backend, Resources};

use crate::args::{BackendName, MachineArgs, parse_bytes};
use crate::failure::Failure;
use crate::memory;

#[derive(clap::Args)]
pub struct ResourceArgs {
    /// What computes the texels. A named backend that cannot run is an error
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    backend: BackendName,
    #[command(flatten)]
    pub machine: MachineArgs,
    /// Refuse a bake that needs more, such as 512M [default: the memory that is free]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    max_memory: Option<u64>,
}

impl ResourceArgs {
    pub fn resources(&self) -> Result<Resources, Failure> {
        let mut resources = Resources::default();
        resources.backend = self.backend.into();
        resources.auto_gpu = true;
        resources.adapter = self.machine.adapter(self.backend)?;
        resources.threads = Some(self.machine.threads());
        resources.max_memory = self.max_memory.or_else(memory::available);
        Ok(resources)
    }

    /// What gives another process the same backend and limit. Its threads are its own affair.
    pub fn words(&self) -> impl Iterator<Item = OsString> {
        let backend = format!("--backend={}", Backend::from(self.backend).name());
        let adapter = self.machine.adapter.as_ref().map(|adapter| format!("--adapter={adapter}"));
        let memory = self.max_memory.map(|bytes| format!("--max-memory={bytes}"));
        [backend].into_iter().chain(adapter).chain(memory).map(OsString::from)
    }
}
