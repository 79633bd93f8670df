//! Bakes off the main thread, and gives each entity its material when that is done.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use matbake::bake::{BakeError, BakeRequest, bake, encode_bound};
use matbake::partition::partition;
use matbake::{Baker, Format, MaterialGraph, Resources, Texture, stdlib, wgsl};

use crate::live::{Live, LiveMaterial};

const RESOLUTION: u32 = 512;
/// The task pool spreads the bakes over the cores, so each keeps to the thread that it is given.
const THREADS: Option<NonZeroUsize> = Some(NonZeroUsize::MIN);

/// A material that is on its way. The entity has none until then.
#[derive(Component)]
pub struct Baking {
    base: StandardMaterial,
    /// The textures, and the shader that reads them. With none, they are `base`, `normal` and `orm`.
    task: Task<Result<(Vec<Texture>, Option<wgsl::Shader>), BakeError>>,
}

impl Baking {
    /// The graph as a texture set, for the standard material.
    pub fn baked(graph: MaterialGraph, base: StandardMaterial) -> Self {
        let task = AsyncComputeTaskPool::get().spawn(async move {
            let (graph, library, params) = (&graph, &stdlib::graphs(), &BTreeMap::new());
            let set =
                bake(&BakeRequest { graph, library, params, resolution: RESOLUTION, mips: true, threads: THREADS })?;
            Ok((vec![set.base_color, set.normal, set.orm], None))
        });
        Self { base, task }
    }

    /// The graph as a shader over bound textures.
    pub fn live(graph: MaterialGraph, base: StandardMaterial) -> Self {
        let task = AsyncComputeTaskPool::get().spawn(async move {
            let partition = partition(&graph.build_in(&stdlib::graphs())?, &[], RESOLUTION)?;
            info!("{}: {}", graph.id, partition.report());
            let mut resources = Resources::default();
            resources.threads = THREADS;
            Ok((encode_bound(&Baker::new(&resources)?, &partition)?, Some(wgsl::emit(&partition)?)))
        });
        Self { base, task }
    }
}

pub fn finish(
    mut commands: Commands,
    mut waiting: Query<(Entity, &mut Baking)>,
    mut images: ResMut<Assets<Image>>,
    mut shaders: ResMut<Assets<Shader>>,
    mut standard: ResMut<Assets<StandardMaterial>>,
    mut live: ResMut<Assets<LiveMaterial>>,
) -> Result {
    for (entity, mut baking) in &mut waiting {
        let Some(result) = check_ready(&mut baking.task) else { continue };
        let ((textures, shader), base) = (result?, baking.base.clone());
        let maps = textures.iter().map(|texture| Ok(images.add(image(texture)?))).collect::<Result<Vec<_>>>()?;
        let mut entity = commands.entity(entity);
        entity.remove::<Baking>();
        match shader {
            Some(shader) => {
                let extension = Live::new(shader, &maps, &mut shaders)?;
                entity.insert(MeshMaterial3d(live.add(LiveMaterial { base, extension })))
            }
            None => entity.insert(MeshMaterial3d(standard.add(with_maps(base, &maps)))),
        };
    }
    Ok(())
}

/// A standard material that reads a bake's `base`, `normal` and `orm`.
pub fn with_maps(material: StandardMaterial, maps: &[Handle<Image>]) -> StandardMaterial {
    StandardMaterial {
        base_color_texture: Some(maps[0].clone()),
        normal_map_texture: Some(maps[1].clone()),
        // The bake's green points down the image, unless it was made with `--preset bevy`.
        flip_normal_map_y: true,
        metallic_roughness_texture: Some(maps[2].clone()),
        occlusion_texture: Some(maps[2].clone()),
        ..material
    }
}

fn image(texture: &Texture) -> Result<Image> {
    let format = match texture.format {
        Format::Rgba8Srgb => TextureFormat::Rgba8UnormSrgb,
        Format::Rgba8Unorm => TextureFormat::Rgba8Unorm,
        Format::R16Unorm => TextureFormat::R16Unorm,
        Format::Rgba16Float => TextureFormat::Rgba16Float,
        other => return Err(format!("this example does not upload {other:?}").into()),
    };
    let size = Extent3d { width: texture.size.width, height: texture.size.height, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    image.texture_descriptor.mip_level_count = texture.levels().count() as u32;
    image.data = Some(texture.levels().map(|(_, bytes)| bytes).collect::<Vec<_>>().concat());
    Ok(image)
}
