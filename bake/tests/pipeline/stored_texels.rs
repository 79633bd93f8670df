//! Images that a front end reads as their files store them.

use std::sync::Mutex;

use matbake_bake::{Backend, Options, Size};
use matbake_graph::plan::{MipLevels, Picture};
use matbake_graph::{File, Graph};
use matbake_images::{Channels, Pixels, Samples};

use crate::front_end::{lanes, written};
use crate::support::baker;

fn picture(size: Size, channels: Channels, samples: impl Into<Samples>) -> Picture {
    Picture::new(&File::from_pixels("a.png", Pixels::new(size, channels, samples).unwrap())).unwrap()
}

/// The first `count` lanes of the whole plane.
fn showing(picture: &Picture, levels: MipLevels, count: usize) -> Graph {
    let picture = picture.clone();
    written(levels.layout(picture.stored_size()).0, count, move |writer| {
        let texels = writer.plan.stored_texels(&picture, "image", levels);
        writer.output("out", |pass| texels.load(pass, [pass.x(), pass.y()])[..count].to_vec());
    })
}

#[test]
fn every_layout_and_depth_gives_its_codes() {
    let codes = |channels, samples: Samples| {
        lanes(&showing(&picture(Size::new(1, 1), channels, samples), MipLevels::One(0), 4)).concat()
    };
    assert_eq!(codes(Channels::Grey, vec![7_u8].into()), [7.0, 7.0, 7.0, 255.0]);
    assert_eq!(codes(Channels::GreyAlpha, vec![65535_u16, 3].into()), [65535.0, 65535.0, 65535.0, 3.0]);
    assert_eq!(codes(Channels::Rgba, vec![255_u8, 1, 254, 0].into()), [255.0, 1.0, 254.0, 0.0]);
    assert_eq!(codes(Channels::Rgb, vec![1_u16, 2, 40000].into()), [1.0, 2.0, 40000.0, 65535.0]);
    assert_eq!(codes(Channels::Rgb, vec![-1.5_f32, 0.25, 900.0].into()), [-1.5, 0.25, 900.0, 1.0]);
}

#[test]
fn each_level_is_a_bilinear_read_of_the_last_and_the_atlas_holds_them_all() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in [Size::new(16, 8), Size::new(13, 6), Size::new(3, 37), Size::new(1, 1)] {
        let samples = Vec::from_iter((0..3 * size.texels()).map(|_| random.u8(..)));
        let picture = picture(size, Channels::Rgb, samples);
        let (atlas, (atlas_size, places)) =
            (lanes(&showing(&picture, MipLevels::Atlas, 3)), MipLevels::Atlas.layout(size));
        assert_eq!(places.len() as u32, MipLevels::count(size));
        let mut finer: Option<(Size, Vec<f32>)> = None;
        for (number, place) in places.iter().enumerate() {
            let blue = lanes(&showing(&picture, MipLevels::One(number as u32), 3)).remove(2);
            for (at, &code) in blue.iter().enumerate() {
                let [x, y] = [at as u32 % place.size.width, at as u32 / place.size.width];
                assert_eq!(code, atlas[2][((y + place.corner[1]) * atlas_size.width + x + place.corner[0]) as usize]);
                let Some((from, texels)) = &finer else { continue };
                let weight = |of: u32, from: u32, at: u32, to: u32| {
                    (1.0 - ((at as f32 + 0.5) * from as f32 / to as f32 - 0.5 - of as f32).abs()).max(0.0)
                };
                let shares = (0..).zip(texels).map(|(of, texel)| {
                    texel
                        * weight(of % from.width, from.width, x, place.size.width)
                        * weight(of / from.width, from.height, y, place.size.height)
                });
                assert!((shares.sum::<f32>() - code).abs() < 0.501, "{size}, level {number}");
            }
            finer = Some((place.size, blue));
        }
        assert_eq!(lanes(&showing(&picture, MipLevels::One(99), 3))[2], finer.unwrap().1);
    }
}

#[test]
fn an_atlas_too_large_for_a_plane_starts_at_level_1() {
    let numbers = |width, height| {
        let (size, levels) = MipLevels::Atlas.layout(Size::new(width, height));
        assert!(size.is_valid());
        [levels[0].number, levels[1].number, levels[2].number]
    };
    assert_eq!([numbers(16384, 8192), numbers(16384, 16384)], [[0, 1, 2], [1, 1, 2]]);
}

#[test]
fn only_what_is_read_is_made_and_counted() {
    let of = |code: u16| picture(Size::new(64, 64), Channels::Rgba, vec![code; 4 * 64 * 64]);
    let bake = |code, count| {
        baker(Backend::Interp, 1).prepare(&showing(&of(code), MipLevels::One(0), count), &Options::default()).unwrap()
    };
    let [(one, less), (four, more)] = [1, 4].map(|count| {
        let memory = Mutex::new(0);
        let note = |bytes| *memory.lock().unwrap() = bytes;
        let (_, report) = bake(1, count).before_allocating(&note).textures().unwrap();
        (report.planes_computed, memory.into_inner().unwrap())
    });
    assert!((one, four) == (1, 4) && more >= less + 3 * 4 * 64 * 64);
    assert_eq!(bake(1, 1).identity(), bake(1, 1).identity());
    assert_ne!(bake(1, 1).identity(), bake(2, 1).identity());
}

#[test]
fn an_exif_orientation_is_not_followed() {
    for orientation in 1..=8 {
        let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation, 0, 0, 0, 0, 0, 0][..]].concat();
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, 3, 2).write_header().unwrap();
        writer.write_chunk(png::chunk::eXIf, &exif).unwrap();
        writer.write_image_data(&[1, 2, 3, 4, 5, 6]).unwrap();
        writer.finish().unwrap();
        let picture = Picture::new(&File::from_bytes("a.png", bytes)).unwrap();
        assert_eq!(picture.size().width, if orientation > 4 { 2 } else { 3 });
        assert_eq!(lanes(&showing(&picture, MipLevels::One(0), 1)), [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]);
    }
}
