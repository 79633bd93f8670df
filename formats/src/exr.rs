//! OpenEXR files of half-float RGBA, compressed a band of rows at a time.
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

/// The rows that are compressed together. Every band must begin at a multiple of this.
pub const BLOCK_ROWS: usize = 16;

/// Rows of an image, compressed.
#[derive(Clone, Debug)]
pub struct Band {
    blocks: Vec<Vec<u8>>,
}

impl Band {
    /// Compresses whole rows of an image of `size`, from row `top`. Each texel is a word of
    /// `red_green` and one of `blue_alpha`, with the first channel in the low half.
    pub fn encode(size: [usize; 2], top: usize, red_green: &[u32], blue_alpha: &[u32]) -> io::Result<Self> {
        let (headers, width) = ([header(size)], size[0]);
        let blocks = red_green.chunks(width * BLOCK_ROWS).zip(blue_alpha.chunks(width * BLOCK_ROWS));
        let compress = |((red_green, blue_alpha), top): ((&[u32], &[u32]), usize)| {
            let mut data = Vec::with_capacity(8 * red_green.len());
            for (red_green, blue_alpha) in red_green.chunks(width).zip(blue_alpha.chunks(width)) {
                for (words, shift) in [(blue_alpha, 16), (blue_alpha, 0), (red_green, 16), (red_green, 0)] {
                    data.extend(words.iter().flat_map(|word| ((word >> shift) as u16).to_ne_bytes()));
                }
            }
            let pixel_size = Vec2(width, red_green.len() / width);
            let index = BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size, level: Vec2(0, 0) };
            let mut block = Vec::new();
            UncompressedBlock { index, data }.compress_to_chunk(&headers)?.write(&mut block, 1)?;
            Ok(block)
        };
        let blocks = blocks.zip((top..).step_by(BLOCK_ROWS)).map(compress).collect::<exr::error::Result<_>>();
        Ok(Self { blocks: blocks.map_err(io::Error::other)? })
    }

    /// The most bytes that a band of this many texels and rows can take.
    pub fn largest(texels: usize, rows: usize) -> usize {
        // A block that would grow is stored as it is, after its row and its length.
        8 * texels + 8 * rows.div_ceil(BLOCK_ROWS)
    }
}

/// Writes a file of this width and height, given all its bands from the top.
pub fn write(mut writer: impl Write, size: [usize; 2], bands: &[Band]) -> io::Result<()> {
    let mut head = preamble(size).map_err(io::Error::other)?;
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
fn preamble(size: [usize; 2]) -> exr::error::Result<Vec<u8>> {
    let (headers, mut bytes) = ([header(size)], Vec::new());
    magic_number::write(&mut bytes)?;
    MetaData::validate(&headers, true)?.write(&mut bytes)?;
    Header::write_all(&headers, &mut bytes, false)?;
    Ok(bytes)
}

fn header([width, height]: [usize; 2]) -> Header {
    // The format wants its channels in alphabetical order.
    let channels = ["A", "B", "G", "R"].map(|name| ChannelDescription::named(name, SampleType::F16));
    let mut header = Header::new("image".into(), (width, height), channels.into_iter().collect());
    // Some readers would prefix a layer's name to its channels.
    header.own_attributes.layer_name = None;
    header.with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
}
