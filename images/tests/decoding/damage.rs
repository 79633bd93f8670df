//! Files that are cut short, scrambled, too large or not images.

use std::io::Cursor;

use matbake_images::{ImageError, decode, probe};

use crate::support::*;

#[test]
fn a_file_that_is_cut_short_is_refused_or_has_lost_nothing() {
    for (name, file) in every_format() {
        let whole = samples(&file);
        // A progressive JPEG makes sense up to the end of any scan.
        let scans =
            (1..file.len()).filter(|&at| file[at - 1] == 0xff && [0xc4, 0xda].contains(&file[at])).map(|at| at - 1);
        for length in (0..file.len()).step_by(file.len() / 40).chain(scans).chain(file.len() - 4..file.len()) {
            let read = decode(&file[..length]);
            assert!(read.iter().all(|pixels| *pixels.samples() == whole), "{name}, with {length} of {}", file.len());
            assert!(read.is_err() || length + 32 > file.len(), "{name}, with {length} of {}", file.len());
        }
    }
}

#[test]
fn scrambled_files_end_in_pixels_or_in_one_line() {
    let mut random = fastrand::Rng::with_seed(7);
    for (name, mut file) in every_format().into_iter().take(12).flat_map(|file| vec![file; 40]) {
        let reach = if random.bool() { 200 } else { file.len() };
        let at = random.usize(..reach.min(file.len()));
        file[at] ^= 1 << random.u8(0..8);
        if let Err(error) = decode(&file).map_err(|error| error.to_string()) {
            assert!(!error.contains('\n') && !error.contains("its decoder failed"), "{name} at {at}: {error}");
        }
    }
}

#[test]
fn a_size_past_the_limit_is_refused_from_the_header() {
    let mut file = Vec::new();
    drop(png::Encoder::new(&mut file, 100_000, 70_000).write_header().unwrap());
    assert_eq!(probe(Cursor::new(&file[..33])).unwrap_err(), ImageError::Size(100_000, 70_000));
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 1, 0, 24, 0];
    assert_eq!(decode(&tga).unwrap_err(), ImageError::Size(65535, 1));
    assert_eq!(decode(b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 3\n").unwrap_err(), ImageError::Size(3, 20000));
}

#[test]
fn what_is_no_image_is_named() {
    let said = |file: &[u8]| decode(file).unwrap_err().to_string();
    assert!(said(b"").starts_with("is empty"));
    assert!(said(b"version https://git-lfs.github.com/spec/v1\noid sha256:").contains("git lfs pull"));
    assert!(
        said(b"<svg/>").contains("SVG")
            && said(b"8BPS").contains("Photoshop")
            && said(b"hello").contains("not an image")
    );
}

#[test]
fn a_tiff_in_planes_of_tiles_is_read_or_refused_by_name() {
    // One tile of 16x16 in each of three planes. The tiles' places and lengths lie before the directory.
    let file = |height: u32| {
        let mut file = b"II*\0".to_vec();
        file.extend([800u32, 32, 288, 544, 256, 256, 256].into_iter().flat_map(u32::to_le_bytes));
        file.extend([[10u8; 256], [20; 256], [30; 256]].concat());
        let shorts = [(256, 16), (257, height), (258, 8), (262, 2), (277, 3), (284, 2), (322, 16), (323, 16)];
        let mut entries: Vec<(u16, u16, u32, u32)> = shorts.map(|(field, value)| (field, 3, 1, value)).into();
        entries.extend([(324, 4, 3, 8), (325, 4, 3, 20)]);
        file.extend((entries.len() as u16).to_le_bytes());
        for (field, kind, count, value) in entries {
            file.extend([field, kind].into_iter().flat_map(u16::to_le_bytes));
            file.extend([count, value].into_iter().flat_map(u32::to_le_bytes));
        }
        file.extend([0; 4]);
        file
    };
    assert_eq!(decode(&file(16)).unwrap().samples().as_bytes(), [10u8, 20, 30].repeat(256));
    assert!(probe(Cursor::new(file(9))).unwrap_err().to_string().contains("save it in strips"));
}
