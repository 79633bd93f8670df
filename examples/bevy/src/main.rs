//! Baked, live and anti-tiled materials in Bevy. `scripts/bevy-example` bakes its assets and runs it.
//!
//! Given the path of a PNG, it draws there and needs no display. Given none, it opens a window,
//! which takes the `window` feature.

mod baking;
mod live;
mod scene;
mod screenshot;

use bevy::image::{ImageAddressMode, ImageSamplerDescriptor};
use bevy::log::{DEFAULT_FILTER, LogPlugin};
use bevy::prelude::*;

fn main() -> AppExit {
    // A shader does not wrap its coordinate, so every sampler has to.
    let mut default_sampler = ImageSamplerDescriptor::linear();
    default_sampler.set_address_mode(ImageAddressMode::Repeat).set_anisotropic_filter(8);
    let log = LogPlugin { filter: format!("{DEFAULT_FILTER},cranelift_jit=warn"), ..default() };
    let plugins = DefaultPlugins.set(ImagePlugin { default_sampler }).set(log);

    let mut app = App::new();
    match std::env::args_os().nth(1) {
        Some(path) => screenshot::add(&mut app, plugins, path.into()),
        None if cfg!(feature = "window") => drop(app.add_plugins(plugins)),
        None => {
            eprintln!("give the path of a screenshot, or build with `--features window`");
            return AppExit::from_code(2);
        }
    }
    app.add_plugins(MaterialPlugin::<live::LiveMaterial>::default())
        .add_systems(Startup, scene::spawn)
        .add_systems(Update, (baking::finish, live::move_rain))
        .run()
}
