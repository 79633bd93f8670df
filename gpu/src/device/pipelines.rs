//! Compiles shaders, and keeps the most recently used.

use std::num::NonZeroU64;
use std::sync::Arc;

use matbake_ir::{BackendError, Parallelism};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::recorder::Tile;
use crate::emit::{Binding, Flaws, Shader};

/// The most WGSL whose pipelines are kept. Even a trivial module is a kilobyte, so this bounds
/// their number as well as their size.
const CACHED_TEXT_BYTES: usize = 2 << 20;

pub(super) struct Pipeline {
    pub handle: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

#[derive(Default)]
pub(super) struct PipelineCache(Mutex<LruCache<Arc<Pipeline>>>);

impl PipelineCache {
    /// The pipeline of each shader. Those not in the cache are compiled side by side, once each.
    pub fn get(
        &self,
        context: &Context,
        shaders: &[&Shader],
        flaws: Flaws,
        parallelism: Parallelism,
    ) -> Result<Vec<Arc<Pipeline>>, BackendError> {
        let modules: Vec<String> = shaders.iter().map(|shader| shader.module(flaws)).collect();
        let distinct: FxHashMap<&str, &Shader> =
            modules.iter().map(String::as_str).zip(shaders.iter().copied()).collect();
        let mut distinct: Vec<(&str, &Shader)> = distinct.into_iter().collect();
        // Starting with the longest keeps the threads busy to the end.
        distinct.sort_unstable_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        let found = parallelism.map(&distinct, |&(text, shader)| {
            if let Some(cached) = self.0.lock().get(text) {
                return Ok((text, cached));
            }
            let pipeline = Arc::new(context.checked(|| compile(&context.device, text, &shader.bindings))?);
            self.0.lock().insert(text, pipeline.clone(), CACHED_TEXT_BYTES);
            Ok((text, pipeline))
        });
        let found = found.into_iter().collect::<Result<FxHashMap<_, _>, BackendError>>()?;
        Ok(modules.iter().map(|text| found[text.as_str()].clone()).collect())
    }
}

fn compile(device: &wgpu::Device, text: &str, bindings: &[Binding]) -> Pipeline {
    let tile = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: NonZeroU64::new(Tile::BYTES),
    };
    let storage = |read_only: bool| wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only },
        has_dynamic_offset: false,
        min_binding_size: NonZeroU64::new(4),
    };
    let pages = bindings.iter().map(|binding| storage(!matches!(binding, Binding::Write(_) | Binding::Flag)));
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    };
    let entries: Vec<_> = [tile, storage(false)].into_iter().chain(pages).zip(0..).map(entry).collect();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    let groups =
        wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
    // wgpu validates the text with naga before a driver sees it.
    let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
    let handle = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&groups)),
        module: &device.create_shader_module(source),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    Pipeline { handle, layout }
}

/// Values by text, each with the time of its last use.
struct LruCache<T> {
    entries: FxHashMap<Arc<str>, (T, u64)>,
    text_bytes: usize,
    clock: u64,
}

impl<T> Default for LruCache<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), text_bytes: 0, clock: 0 }
    }
}

impl<T: Clone> LruCache<T> {
    fn get(&mut self, text: &str) -> Option<T> {
        let (value, used) = self.entries.get_mut(text)?;
        self.clock += 1;
        *used = self.clock;
        Some(value.clone())
    }

    fn insert(&mut self, text: &str, value: T, most_bytes: usize) {
        self.clock += 1;
        if self.entries.insert(text.into(), (value, self.clock)).is_none() {
            self.text_bytes += text.len();
        }
        while self.text_bytes > most_bytes
            && let Some(oldest) = self.entries.iter().min_by_key(|(_, (_, used))| used).map(|(text, _)| text.clone())
        {
            self.entries.remove(&oldest);
            self.text_bytes -= oldest.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let mut cache = LruCache::default();
        cache.insert("aa", 1, 5);
        cache.insert("bb", 2, 5);
        cache.insert("bb", 2, 5);
        assert_eq!(cache.get("aa"), Some(1));
        cache.insert("cc", 3, 5);
        assert_eq!(["aa", "bb", "cc"].map(|text| cache.get(text)), [Some(1), None, Some(3)]);
    }
}
