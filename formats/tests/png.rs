//! Files read back with an independent decoder, which checks every CRC and the Adler-32.

use matbake_formats::png::{Band, Color, Stream};

fn round_trip(texels: &[u32], width: usize, band_rows: usize, color: Color) {
    let mut file = Vec::new();
    let mut stream =
        Stream::begin(&mut file, width as u32, (texels.len() / width) as u32, color).expect("a write to memory");
    let mut largest = 100;
    for rows in texels.chunks(width * band_rows) {
        stream.append(&Band::encode(rows, width, color).expect("a write to memory")).expect("a write to memory");
        largest += Band::largest(rows.len(), rows.len() / width, color);
    }
    stream.finish().expect("a write to memory");
    assert!(file.len() <= largest);

    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let mut reader = png::Decoder::new_with_options(std::io::Cursor::new(file), options).read_info().expect("a header");
    let expected: Vec<u8> = match color {
        Color::Rgba8 => texels.iter().flat_map(|texel| texel.to_le_bytes()).collect(),
        Color::Grey16 => texels.iter().flat_map(|&texel| (texel as u16).to_be_bytes()).collect(),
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
        round_trip(&texels, width, rng.usize(1..9), Color::Rgba8);
        round_trip(&texels, width, rng.usize(1..9), Color::Grey16);
    }
}

#[test]
fn the_checksum_holds_over_long_bands() {
    let mut rng = fastrand::Rng::with_seed(5);
    round_trip(&(0..3000 * 70).map(|_| rng.u32(..)).collect::<Vec<_>>(), 3000, 32, Color::Rgba8);
}
