//! A yard with one of each kind of material.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::image::ImageLoaderSettings;
use bevy::light::{CascadeShadowConfigBuilder, GlobalAmbientLight};
use bevy::math::Affine2;
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use matbake::nodes::{BrickOutput, Math, TilePattern, Tiles};
use matbake::{AntiTiling, GraphFile, Input, MaterialGraph, MathOp, Param, PbrOutput, stdlib, wgsl};

use crate::baking::{Baking, with_maps};
use crate::live::{Live, LiveMaterial, Rain};

const TILE_METRES: f32 = 2.0;

/// The images that are read from files.
#[derive(Resource)]
pub struct Files(pub Vec<Handle<Image>>);

pub fn spawn(
    mut commands: Commands,
    server: Res<AssetServer>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut shaders: ResMut<Assets<Shader>>,
    mut standard: ResMut<Assets<StandardMaterial>>,
    mut live: ResMut<Assets<LiveMaterial>>,
) -> Result {
    let mut place = |size: Vec3, x: f32, floor: f32, z: f32| -> Result<_> {
        Ok((Mesh3d(meshes.add(block(size)?)), Transform::from_xyz(x, floor + size.y / 2.0, z)))
    };

    // KTX2 sets from `matbake bake`: the ground, and a long wall whose upper half hides its repeat.
    let [paving, rubble] = ["paving-slabs", "rubble"].map(|name| load_set(&server, name));
    let ground = standard.add(with_maps(neutral(), &paving));
    commands.spawn((place(vec3(80.0, 0.2, 20.0), 20.0, -0.2, 2.0)?, MeshMaterial3d(ground)));
    let wall = vec3(60.0, 3.0, 0.4);
    commands.spawn((place(wall, 20.0, 0.0, -6.0)?, MeshMaterial3d(standard.add(with_maps(neutral(), &rubble)))));
    let extension =
        Live::new(wgsl::emit_anti_tiling(&AntiTiling::default(), [TILE_METRES; 2])?, &rubble, &mut shaders)?;
    commands
        .spawn((place(wall, 20.0, 3.1, -6.0)?, MeshMaterial3d(live.add(LiveMaterial { base: neutral(), extension }))));
    commands.insert_resource(Files([paving, rubble].concat()));

    // The brick, baked now, and its live twin.
    let GraphFile::Material(twin) = GraphFile::from_ron(include_str!("../../weathered_brick.ron"))? else {
        return Err("the weathered brick is not a material graph".into());
    };
    let (brick, cube) = (stdlib::graphs().find("library:brick")?.clone(), Vec3::splat(1.25));
    commands.spawn((place(cube, -1.9, 0.0, 1.0)?, Baking::baked(brick, neutral())));
    commands.spawn((place(cube, -0.1, 0.0, 1.0)?, Baking::live(*twin, neutral()), Rain));

    let cut_out =
        StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), double_sided: true, cull_mode: None, ..neutral() };
    let panel = Mesh3d(meshes.add(face(vec2(1.6, 1.6)).with_generated_tangents()?));
    commands.spawn((
        panel,
        Transform::from_xyz(1.9, 0.8, 1.6).with_rotation(Quat::from_rotation_y(-0.9)),
        Baking::live(grille(), cut_out),
    ));

    light_and_camera(&mut commands);
    Ok(())
}

/// The standard material's constants multiply the maps, so these leave them as they are.
fn neutral() -> StandardMaterial {
    let uv_transform = Affine2::from_scale(Vec2::splat(1.0 / TILE_METRES));
    StandardMaterial { perceptual_roughness: 1.0, metallic: 1.0, uv_transform, ..default() }
}

fn load_set(server: &AssetServer, name: &str) -> [Handle<Image>; 3] {
    ["base", "normal", "orm"].map(|map| {
        // Bevy takes the colour space from this setting, whatever the file says.
        let settings = move |settings: &mut ImageLoaderSettings| settings.is_srgb = map == "base";
        server.load_builder().with_settings(settings).load(format!("library/{name}/{map}.ktx2"))
    })
}

/// A live cut-out.
fn grille() -> MaterialGraph {
    MaterialGraph::builder("example:grille")
        .param(Param::float("bar", 0.5).range(0.0, 1.0).live())
        .node("cells", Tiles::new().pattern(TilePattern::Hex).rows(8).columns(8).bevel(0.03).output(BrickOutput::Bevel))
        .output(PbrOutput::new().base_color([0.05, 0.3, 0.2]).roughness(0.4).opacity(Math::new(
            MathOp::Step,
            Input::param("bar"),
            "cells",
        )))
        .into_graph()
}

fn light_and_camera(commands: &mut Commands) {
    commands.insert_resource(ClearColor(Color::srgb(0.6, 0.72, 0.88)));
    commands.insert_resource(GlobalAmbientLight { brightness: 700.0, ..default() });
    commands.spawn((
        DirectionalLight { illuminance: 7000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 16.0, ..default() }.build(),
        Transform::from_xyz(-6.0, 4.5, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        (DepthPrepass, NormalPrepass, MotionVectorPrepass),
        // Only without multisampling does the main pass take its normals from the prepass.
        Msaa::Off,
        // The default needs a lookup table, which is a feature of its own.
        Tonemapping::AcesFitted,
        Transform::from_xyz(-1.6, 3.0, 7.0).looking_at(vec3(0.8, 1.6, 0.0), Vec3::Y),
    ));
}

/// A rectangle that faces +z, with its UVs in metres from the top left.
fn face(size: Vec2) -> Mesh {
    let mut mesh = Mesh::from(Rectangle::from_size(size));
    if let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute_mut(Mesh::ATTRIBUTE_UV_0) {
        uvs.iter_mut().for_each(|uv| *uv = (Vec2::from(*uv) * size).into());
    }
    mesh
}

/// A box with no bottom, whose sides all have the top of the image up.
fn block(size: Vec3) -> Result<Mesh> {
    let turned = |turn: Quat| {
        let seen = (turn.inverse() * size).abs();
        face(seen.truncate()).translated_by(Vec3::Z * seen.z / 2.0).rotated_by(turn)
    };
    let mut mesh = turned(Quat::from_rotation_x(-FRAC_PI_2));
    for angle in [0.0, FRAC_PI_2, PI, -FRAC_PI_2] {
        mesh.merge(&turned(Quat::from_rotation_y(angle)))?;
    }
    Ok(mesh.with_generated_tangents()?)
}
