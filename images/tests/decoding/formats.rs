//! Each format gives the samples that went into it.

use exr::prelude::Compression;
use image::ExtendedColorType as Color;
use image::ImageFormat;
use matbake_images::{Channels, Samples, decode};
use matbake_ir::Size;
use tiff::encoder::colortype;
use tiff::tags::Tag as Field;

use crate::support::*;

#[test]
fn lossless_files_keep_every_code() {
    for (color, channels) in [(Color::L8, 1), (Color::La8, 2), (Color::Rgb8, 3), (Color::Rgba8, 4)] {
        let formats = [ImageFormat::Png, ImageFormat::Tga, ImageFormat::WebP, ImageFormat::Tiff];
        // WebP has no greys, and the encoder of TIFF none with alpha.
        for &format in &formats[..if channels < 3 { 2 } else { 4 }] {
            assert_eq!(samples(&through_image(&codes(channels), color, format)), codes(channels).into(), "{format:?}");
        }
    }
    for (color, channels) in [(Color::L16, 1), (Color::Rgb16, 3), (Color::Rgba16, 4)] {
        for format in [ImageFormat::Png, ImageFormat::Tiff] {
            let file = through_image(bytemuck::cast_slice(&deep_codes(channels)), color, format);
            assert_eq!(samples(&file), deep_codes(channels).into(), "{format:?}");
        }
    }
}

#[test]
fn bmp_and_gif_keep_their_colours() {
    for (color, channels) in [(Color::Rgb8, 3), (Color::Rgba8, 4)] {
        assert_eq!(samples(&through_image(&codes(channels), color, ImageFormat::Bmp)), codes(channels).into());
    }
    let greys = Vec::from_iter(codes(1).into_iter().flat_map(|grey| [grey; 3]));
    assert_eq!(samples(&through_image(&codes(1), Color::L8, ImageFormat::Bmp)), greys.into());
    let paletted = Vec::from_iter(codes(1).into_iter().flat_map(|code| [code, !code, 7, 255]));
    let gif = through_image(&paletted, Color::Rgba8, ImageFormat::Gif);
    assert_eq!(samples(&gif), paletted.into());
    for file in [gif, through_image(&codes(3), Color::Rgb8, ImageFormat::Bmp)] {
        assert!([3, 20, file.len() / 2].iter().all(|&length| decode(&file[..length]).is_err()));
    }
}

#[test]
fn palettes_and_small_depths_are_expanded() {
    let palette = png([3, 1], &[0b1000_0100], &[], |info| {
        (info.color_type, info.bit_depth) = (png::ColorType::Indexed, png::BitDepth::Two);
        (info.palette, info.trns) = (Some(vec![1, 2, 3, 4, 5, 6, 7, 8, 9].into()), Some(vec![0, 128].into()));
    });
    assert_eq!(samples(&palette), vec![7u8, 8, 9, 255, 1, 2, 3, 0, 4, 5, 6, 128].into());
    let bits = png([3, 1], &[0b1010_0000], &[], |info| {
        (info.color_type, info.bit_depth) = (png::ColorType::Grayscale, png::BitDepth::One);
    });
    assert_eq!(samples(&bits), vec![255u8, 0, 255].into());
}

#[test]
fn a_tiff_may_have_a_palette() {
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<colortype::Gray8>(3, 1).unwrap();
    let palette =
        Vec::from_iter([0, 1, 2].into_iter().flat_map(|channel| (0..256u16).map(move |at| (at ^ channel) * 257)));
    image.encoder().write_tag(Field::PhotometricInterpretation, 3u16).unwrap();
    image.encoder().write_tag(Field::ColorMap, &palette[..]).unwrap();
    image.write_data(&[0, 255, 8]).unwrap();
    assert_eq!(samples(file.get_ref()), vec![0u8, 1, 2, 255, 254, 253, 8, 9, 10].into());
}

#[test]
fn heights_come_as_floats_of_one_channel() {
    assert_eq!(samples(&tiff::<colortype::Gray32Float>(&floats(1), &[])), floats(1).into());
    for (name, compression) in [("Y", Compression::PIZ), ("R", Compression::ZIP1), ("depth.Z", Compression::RLE)] {
        assert_eq!(samples(&exr(&[name], &floats(1), compression, false)), floats(1).into());
    }
}

#[test]
fn an_exr_gives_its_colour_whatever_else_it_has() {
    assert_eq!(samples(&exr(&["R", "G", "B", "A"], &floats(4), Compression::ZIP16, true)), floats(4).into());
    let layered = exr(&["Combined.R", "Combined.G", "Combined.B", "Depth.Z"], &floats(4), Compression::ZIP16, false);
    assert_eq!(samples(&layered), Vec::from_iter(floats(4).chunks(4).flat_map(|texel| texel[..3].to_vec())).into());
}

#[test]
fn floats_that_are_no_numbers_are_brought_in() {
    let mut heights = floats(1);
    heights[..2].copy_from_slice(&[f32::NAN, f32::INFINITY]);
    let Samples::F32(read) = samples(&exr(&["Y"], &heights, Compression::RLE, false)) else { panic!() };
    assert_eq!(read[..2], [0.0, matbake_ir::domain::LARGEST]);
}

#[test]
fn premultiplied_colours_are_divided_by_their_alpha() {
    let texels = [0.25, 0.125, 1.0, 0.25].repeat(WIDTH * HEIGHT);
    assert_eq!(linear(&exr(&["R", "G", "B", "A"], &texels, Compression::RLE, true))[0], [1.0, 0.5, 4.0]);
    for (extra, is_premultiplied) in [(1, true), (2, false)] {
        let file = tiff::<colortype::RGBA8>(&codes(4), &[(Field::ExtraSamples, extra)]);
        assert_eq!(matbake_images::probe(std::io::Cursor::new(file)).unwrap().is_premultiplied, is_premultiplied);
    }
}

fn without_ink(inks: &[u8]) -> Vec<u8> {
    let light = |ink: u8, black: u8| (f32::from(255 - ink) * f32::from(255 - black) / 255.0).round() as u8;
    inks.chunks(4).flat_map(|texel| [0, 1, 2].map(|ink| light(texel[ink], texel[3]))).collect()
}

#[test]
fn lossy_files_come_near_and_inks_become_light() {
    assert_eq!(samples(&tiff::<colortype::CMYK8>(&codes(4), &[])), without_ink(&codes(4)).into());
    for (name, file) in jpegs().into_iter().chain([("webp".into(), include_bytes!("files/lossy.webp").to_vec())]) {
        let expected = match () {
            () if name.contains("Luma") => codes(1),
            () if name.contains("Cmyk") => without_ink(&codes(4)),
            () => codes(3),
        };
        let Samples::U8(read) = samples(&file) else { panic!() };
        // Halving the chroma loses the grain, which is 2 codes on average.
        let error: usize = read.iter().zip(&expected).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(read.len() == expected.len() && error < 6 * read.len(), "{name}: {error}");
    }
}

/// An EXIF block with just an orientation.
fn exif(orientation: u8) -> Vec<u8> {
    [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]].concat()
}

#[test]
fn every_orientation_is_turned_upright() {
    let upright: [&[u8; 6]; 8] =
        [b"abcdef", b"cbafed", b"fedcba", b"defabc", b"adbecf", b"daebfc", b"fcebda", b"cfbead"];
    for (orientation, expected) in (1..).zip(upright) {
        let file = png([3, 2], b"abcdef", &[(b"eXIf", &exif(orientation))], |info| {
            info.color_type = png::ColorType::Grayscale
        });
        assert_eq!(samples(&file), expected.to_vec().into(), "{orientation}");
        assert_eq!(decode(&file).unwrap().size().width, if orientation < 5 { 3 } else { 2 });
    }
    let photo = jpeg(&codes(3), jpeg_encoder::ColorType::Rgb, |encoder| encoder.add_exif_metadata(&exif(6)).unwrap());
    for file in [photo, tiff::<colortype::RGB8>(&codes(3), &[(Field::Orientation, 8)])] {
        assert_eq!(decode(&file).unwrap().size(), Size::new(HEIGHT as u32, WIDTH as u32));
    }
}

#[test]
fn a_grey_that_was_saved_in_colour_is_known() {
    let grey = Vec::from_iter(codes(1).into_iter().flat_map(|code| [code; 3]));
    for file in [through_image(&grey, Color::Rgb8, ImageFormat::Png), jpeg(&grey, jpeg_encoder::ColorType::Rgb, |_| ())]
    {
        let pixels = decode(&file).unwrap();
        assert!(pixels.channels() == Channels::Rgb && pixels.looks_grey());
    }
    assert!(!decode(&through_image(&codes(3), Color::Rgb8, ImageFormat::Png)).unwrap().looks_grey());
}
