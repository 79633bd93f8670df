//! Bakes a layer's outputs as floats.

use std::num::NonZeroUsize;

use matbake::nodes::StrandOutput;
use matbake::{Backend, Baker, Graph, MaterialGraphBuilder, Options, PbrOutput, Resources, Size, StrandLayer};

use crate::{lawn, relief};

/// The texels of each lane.
pub type Lanes = Vec<Vec<f32>>;

pub struct Job {
    pub size: Size,
    pub seed: u64,
    pub backend: Backend,
    pub threads: usize,
    pub max_memory: Option<u64>,
}

impl Job {
    pub fn new(size: Size) -> Self {
        Self { size, seed: 0, backend: Backend::Interp, threads: 1, max_memory: None }
    }

    pub fn baker(&self) -> Baker {
        let mut resources = Resources::default();
        (resources.backend, resources.max_memory) = (self.backend, self.max_memory);
        resources.threads = NonZeroUsize::new(self.threads);
        Baker::new(&resources).expect("the threads start")
    }

    pub fn prepare<'a>(&self, baker: &'a Baker, graph: MaterialGraphBuilder) -> matbake::PreparedBake<'a> {
        let mut options = Options::default();
        (options.size, options.seed) = (Some(self.size), self.seed);
        baker.prepare(&Graph::from(graph.build().expect("it builds")), &options).expect("it lowers")
    }

    /// Each of [`crate::OUTPUTS`], from one bake in which each has a channel.
    pub fn outputs(&self, layer: &StrandLayer, repeat_metres: f32) -> Vec<Lanes> {
        let of = |output: StrandOutput| relief(output).repeat_metres(repeat_metres);
        let output = PbrOutput::new()
            .opacity(of(StrandOutput::Coverage))
            .height(of(StrandOutput::Height))
            .roughness(of(StrandOutput::Id))
            .metallic(of(StrandOutput::Along))
            .base_color(of(StrandOutput::Color))
            .occlusion(of(StrandOutput::Mass))
            .emissive(of(StrandOutput::Occlusion));
        let baker = self.baker();
        let (planes, _) = self.prepare(&baker, lawn(layer.clone()).output(output)).planes().expect("it bakes");
        let channels = [
            ("opacity", 1),
            ("height", 1),
            ("roughness", 1),
            ("metallic", 1),
            ("base_color", 3),
            ("occlusion", 1),
            ("emissive", 1),
        ];
        Vec::from(
            channels.map(|(name, lanes)| planes[name].lanes()[..lanes].iter().map(|lane| lane.to_vec()).collect()),
        )
    }
}
