//! Draws to an image with no display, saves it once every material is there, and exits.

use std::path::PathBuf;
use std::time::Duration;

use bevy::app::{PluginGroupBuilder, ScheduleRunnerPlugin};
use bevy::asset::LoadState;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

use crate::baking::Baking;
use crate::scene::Files;

/// The clock and the camera run for this many frames, by the end of which it rains hard.
const FRAMES: u32 = 6;
const FRAME: Duration = Duration::from_millis(250);

#[derive(Resource)]
struct Destination(PathBuf);

pub fn add(app: &mut App, plugins: PluginGroupBuilder, path: PathBuf) {
    let plugins = plugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    #[cfg(feature = "window")]
    let plugins = plugins.disable::<bevy::winit::WinitPlugin>();
    app.add_plugins((plugins, ScheduleRunnerPlugin::run_loop(FRAME)))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
        .insert_resource(Destination(path))
        .add_systems(Update, advance);
}

fn advance(
    mut commands: Commands,
    (server, files): (Res<AssetServer>, Res<Files>),
    baking: Query<(), With<Baking>>,
    camera: Single<(Entity, &RenderTarget), With<Camera3d>>,
    mut images: ResMut<Assets<Image>>,
    mut frames: Local<u32>,
) -> Result {
    for file in &files.0 {
        match server.load_state(file) {
            LoadState::Loaded => {}
            LoadState::Failed(error) => return Err(error.into()),
            _ => return Ok(()),
        }
    }
    if !baking.is_empty() {
        return Ok(());
    }
    *frames += 1;
    match camera.1.as_image() {
        None => {
            let image = images.add(Image::new_target_texture(1024, 576, TextureFormat::Rgba8UnormSrgb, None));
            commands.entity(camera.0).insert(RenderTarget::from(image));
            commands.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        }
        Some(image) if *frames == FRAMES => drop(commands.spawn(Screenshot::image(image.clone())).observe(save)),
        Some(_) => {}
    }
    Ok(())
}

fn save(shot: On<ScreenshotCaptured>, destination: Res<Destination>, mut exit: MessageWriter<AppExit>) -> Result {
    shot.image.clone().try_into_dynamic()?.to_rgb8().save(&destination.0)?;
    exit.write(AppExit::Success);
    Ok(())
}
