//! Files read back with an independent decoder, which checks every CRC and the Adler-32.

use matbake_formats::Format;
use matbake_formats::png::{Band, Space, Stream};

fn round_trip(texels: &[u32], width: usize, band_rows: usize, format: Format) {
    let (texel, row) = (format.texel(), width * format.texel().words());
    let mut file = Vec::new();
    let mut stream = Stream::begin(&mut file, [width as u32, (texels.len() / row) as u32], texel, Space::Srgb)
        .expect("a write to memory");
    let mut largest = 130;
    for rows in texels.chunks(row * band_rows) {
        stream.append(&Band::encode(rows, width, texel)).expect("a write to memory");
        largest += Band::largest(rows.len() / texel.words(), rows.len() / row, texel);
    }
    stream.finish().expect("a write to memory");
    assert!(file.len() <= largest);

    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let mut reader = png::Decoder::new_with_options(std::io::Cursor::new(file), options).read_info().expect("a header");
    let samples = |&word: &u32| [word as u16, (word >> 16) as u16].map(u16::to_be_bytes).concat();
    let expected: Vec<u8> = match texel.bits {
        8 => texels.iter().flat_map(|word| word.to_le_bytes().into_iter().take(texel.bytes())).collect(),
        _ => texels.iter().flat_map(|word| samples(word).into_iter().take(texel.bytes())).collect(),
    };
    let mut bytes = vec![0; expected.len()];
    reader.next_frame(&mut bytes).expect("valid image data");
    reader.finish().expect("a valid end");
    assert!(bytes == expected, "{width} wide");
}

/// Enough bands that their ends fall on every bit of a byte.
#[test]
fn bands_join_into_one_valid_stream() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let (width, height) = (rng.usize(1..40), rng.usize(1..40));
        let bits = [0, 0x0101_0101, 0x8000_00ff, u32::MAX][rng.usize(..4)];
        let texels: Vec<u32> = (0..width * height).map(|_| rng.u32(..) & bits).collect();
        for format in [Format::Rgba8Unorm, Format::R16Unorm, Format::R8Unorm] {
            round_trip(&texels, width, rng.usize(1..9), format);
        }
        round_trip(&texels.repeat(2), width, rng.usize(1..9), Format::Rgba16Unorm);
    }
}

/// Runs of every length up to several matches, and a block that is nothing but a run.
#[test]
fn runs_of_zeros_are_coded_as_matches() {
    for width in (1..1200).step_by(7).chain([8300, 16384]) {
        round_trip(&vec![0x1234_5678; width * 9], width, 9, Format::Rgba8Unorm);
        round_trip(&vec![0; width * 2], width, 2, Format::R8Unorm);
    }
    let mut file = Vec::new();
    let texel = Format::Rgba8Unorm.texel();
    let mut stream = Stream::begin(&mut file, [1024, 64], texel, Space::Srgb).unwrap();
    stream.append(&Band::encode(&vec![0xff80_8080; 1024 * 64], 1024, texel)).unwrap();
    assert!(file.len() < 4 * 1024 * 64 / 100, "{}", file.len());
}

#[test]
fn the_checksum_holds_over_long_bands() {
    let mut rng = fastrand::Rng::with_seed(5);
    round_trip(&(0..3000 * 70).map(|_| rng.u32(..)).collect::<Vec<_>>(), 3000, 32, Format::Rgba8Unorm);
}
