//! OpenEXR files of half floats or floats, compressed a band of rows at a time.
//!
//! Each [`Band`] is compressed on its own, on any thread. A file begins with the offset of every
//! block, so [`write`] needs all the bands at once. Its bytes depend only on the texels.

use std::io::{self, Write};

use exr::block::{BlockIndex, UncompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, magic_number};

use crate::Image;

/// The rows that are compressed together. Every band must begin at a multiple of this.
const BLOCK_ROWS: usize = 16;

/// Rows of an image, compressed.
#[derive(Clone, Debug)]
pub struct Band {
    blocks: Vec<Vec<u8>>,
}

impl Band {
    /// Compresses the words of whole rows, from row `top`.
    pub fn encode(image: Image, top: usize, words: &[u32]) -> io::Result<Self> {
        let (headers, width, texel) = ([header(image)], image.size[0] as usize, image.format.texel());
        let row_words = width * texel.words();
        let compress = |(rows, top): (&[u32], usize)| {
            let mut data = Vec::with_capacity(4 * rows.len());
            for row in rows.chunks(row_words) {
                for first_bit in (0..texel.channels).rev().map(|channel| channel * usize::from(texel.bits)) {
                    let samples =
                        row.chunks_exact(texel.words()).map(|words| words[first_bit / 32] >> (first_bit % 32));
                    match texel.bits {
                        16 => data.extend(samples.flat_map(|sample| (sample as u16).to_ne_bytes())),
                        _ => data.extend(samples.flat_map(u32::to_ne_bytes)),
                    }
                }
            }
            let pixel_size = Vec2(width, rows.len() / row_words);
            let index = BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size, level: Vec2(0, 0) };
            let mut block = Vec::new();
            UncompressedBlock { index, data }.compress_to_chunk(&headers)?.write(&mut block, 1)?;
            Ok(block)
        };
        let blocks = words.chunks(row_words * BLOCK_ROWS).zip((top..).step_by(BLOCK_ROWS));
        Ok(Self { blocks: blocks.map(compress).collect::<exr::error::Result<_>>().map_err(io::Error::other)? })
    }
}

/// The most bytes that an image's bands can take.
pub fn largest(image: Image) -> u64 {
    // A block that would grow is stored as it is, after its row and its length.
    image.level_bytes(0) + 8 * u64::from(image.size[1]).div_ceil(BLOCK_ROWS as u64)
}

/// Writes a file, given all its bands from the top.
pub fn write(mut writer: impl Write, image: Image, bands: &[Band]) -> io::Result<()> {
    let mut head = preamble(image).map_err(io::Error::other)?;
    let blocks = bands.iter().flat_map(|band| &band.blocks);
    let mut offset = (head.len() + 8 * blocks.clone().count()) as u64;
    for block in blocks.clone() {
        head.extend(offset.to_le_bytes());
        offset += block.len() as u64;
    }
    [&head].into_iter().chain(blocks).try_for_each(|bytes| writer.write_all(bytes))?;
    writer.flush()
}

/// All that comes before the offsets. The crate's own file writer would need to seek.
fn preamble(image: Image) -> exr::error::Result<Vec<u8>> {
    let (headers, mut bytes) = ([header(image)], Vec::new());
    magic_number::write(&mut bytes)?;
    MetaData::validate(&headers, true)?.write(&mut bytes)?;
    Header::write_all(&headers, &mut bytes, false)?;
    Ok(bytes)
}

fn header(image: Image) -> Header {
    let ([width, height], texel) = (image.size.map(|side| side as usize), image.format.texel());
    // The format wants its channels in alphabetical order.
    let names = if texel.channels == 1 { &["Y"][..] } else { &["A", "B", "G", "R"] };
    let sample = if texel.bits == 16 { SampleType::F16 } else { SampleType::F32 };
    let channels = names.iter().map(|&name| ChannelDescription::named(name, sample));
    let mut header = Header::new("image".into(), (width, height), channels.collect());
    // Some readers would prefix a layer's name to its channels.
    header.own_attributes.layer_name = None;
    header.with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
}
