//! A Bevy material that draws any shader from `matbake::wgsl`.

use std::collections::BTreeMap;

use bevy::asset::uuid::Uuid;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use matbake::ParamValue;
use matbake::wgsl::{self, UniformLayout};

pub type LiveMaterial = ExtendedMaterial<StandardMaterial, Live>;

/// Bevy binds a white texel for each image that a shader lacks.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
#[bind_group_data(ShaderKey)]
pub struct Live {
    #[uniform(100)]
    params: [Vec4; 16],
    #[texture(101)]
    #[sampler(102)]
    image0: Option<Handle<Image>>,
    #[texture(103)]
    #[sampler(104)]
    image1: Option<Handle<Image>>,
    #[texture(105)]
    #[sampler(106)]
    image2: Option<Handle<Image>>,
    #[texture(107)]
    #[sampler(108)]
    image3: Option<Handle<Image>>,
    #[texture(109)]
    #[sampler(110)]
    image4: Option<Handle<Image>>,
    #[texture(111)]
    #[sampler(112)]
    image5: Option<Handle<Image>>,
    #[texture(113)]
    #[sampler(114)]
    image6: Option<Handle<Image>>,
    #[texture(115)]
    #[sampler(116)]
    image7: Option<Handle<Image>>,
    shader: Uuid,
    uniforms: UniformLayout,
}

/// A material type has one shader in Bevy, so each material names its own in the pipeline's key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShaderKey(Uuid);

impl From<&Live> for ShaderKey {
    fn from(live: &Live) -> Self {
        Self(live.shader)
    }
}

impl MaterialExtension for Live {
    /// This runs for the main pass, the prepass and the shadow passes.
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader = key.bind_group_data.0.into();
        }
        Ok(())
    }
}

impl Live {
    pub fn new(source: wgsl::Shader, images: &[Handle<Image>], shaders: &mut Assets<Shader>) -> Result<Self> {
        let (shader, uniforms) = (Uuid::new_v4(), source.uniforms);
        shaders.insert(shader, Shader::from_wgsl(source.bevy, format!("matbake/{shader}.wgsl")))?;
        let params = rows(&uniforms.bytes(&BTreeMap::new())?)?;
        let [image0, image1, image2, image3, image4, image5, image6, image7] =
            std::array::from_fn(|number| images.get(number).cloned());
        Ok(Self { params, image0, image1, image2, image3, image4, image5, image6, image7, shader, uniforms })
    }

    /// The other parameters go back to the graph's values.
    pub fn set(&mut self, values: &BTreeMap<String, ParamValue>) -> Result {
        self.params = rows(&self.uniforms.bytes(values)?)?;
        Ok(())
    }
}

fn rows(bytes: &[u8]) -> Result<[Vec4; 16]> {
    let mut floats = bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float));
    let rows = std::array::from_fn(|_| Vec4::from_array(std::array::from_fn(|_| floats.next().unwrap_or(0.0))));
    floats.next().map_or(Ok(rows), |_| Err("the live parameters take more than 256 bytes".into()))
}

/// The parameter `rain` of this entity's material comes and goes.
#[derive(Component)]
pub struct Rain;

pub fn move_rain(
    time: Res<Time>,
    rained_on: Query<&MeshMaterial3d<LiveMaterial>, With<Rain>>,
    mut materials: ResMut<Assets<LiveMaterial>>,
) -> Result {
    let values = BTreeMap::from([("rain".into(), ParamValue::Float(0.5 - 0.5 * (2.0 * time.elapsed_secs()).cos()))]);
    for handle in &rained_on {
        if let Some(mut material) = materials.get_mut(handle) {
            material.extension.set(&values)?;
        }
    }
    Ok(())
}
