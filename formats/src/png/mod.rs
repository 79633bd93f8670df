//! PNG files of grey or RGBA in 8 or 16 bits, encoded a band of rows at a time.
//!
//! Each [`Band`] is filtered and compressed on its own, on any thread, and a [`Stream`] joins them
//! in order. The file's bytes depend only on the texels and on where the bands are cut.

mod deflate;
mod filter;
mod huffman;

use std::io::{self, Write};

use self::deflate::{Adler, Piece};
use crate::Texel;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// What a file says of its colour space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// An `sRGB` chunk, and the `gAMA` that stands for it.
    Srgb,
    /// A `gAMA` of 1.
    Linear,
    /// Only a comment, for a reader that would convert data by its `gAMA`.
    LinearByComment,
}

/// Rows of an image, compressed.
#[derive(Clone, Debug)]
pub struct Band {
    chunk: Vec<u8>,
    checksum: Adler,
}

impl Band {
    /// Compresses the words of whole rows of `width` texels.
    pub fn encode(words: &[u32], width: usize, texel: Texel) -> Self {
        let mut chunk = start_chunk(b"IDAT");
        chunk.reserve(words.len() * 2);
        let mut piece = Piece::new(&mut chunk);
        match texel.bytes() {
            1 => filter::rows(words, width, 1, |grey| [grey as u8], &mut piece),
            2 => filter::rows(words, width, 1, |grey| (grey as u16).to_be_bytes(), &mut piece),
            4 => filter::rows(words, width, 1, u32::to_le_bytes, &mut piece),
            _ => filter::rows(words, width, 2, |pair| pair.rotate_left(16).to_be_bytes(), &mut piece),
        }
        let checksum = piece.finish();
        Self { chunk: end_chunk(chunk), checksum }
    }

    /// The most bytes that a band of this many texels and rows can take.
    pub fn largest(texels: usize, rows: usize, texel: Texel) -> usize {
        const CHUNK_FRAME: usize = 12;
        deflate::largest(texel.bytes() * texels + rows) + CHUNK_FRAME
    }
}

/// A file being written.
#[derive(Debug)]
pub struct Stream<W> {
    writer: W,
    checksum: Adler,
}

impl<W: Write> Stream<W> {
    /// Writes the header.
    pub fn begin(mut writer: W, [width, height]: [u32; 2], texel: Texel, space: Space) -> io::Result<Self> {
        const NOT_INTERLACED: [u8; 3] = [0; 3];
        const PERCEPTUAL: [u8; 1] = [0];
        let depth_and_type = [texel.bits, if texel.channels == 1 { 0 } else { 6 }];
        let header = chunk(b"IHDR", &[&width.to_be_bytes(), &height.to_be_bytes(), &depth_and_type, &NOT_INTERLACED]);
        let gamma = |hundred_thousandths: u32| chunk(b"gAMA", &[&hundred_thousandths.to_be_bytes()]);
        let space = match space {
            Space::Srgb => [chunk(b"sRGB", &[&PERCEPTUAL]), gamma(45_455)].concat(),
            Space::Linear => gamma(100_000),
            Space::LinearByComment => chunk(b"tEXt", &[b"Comment\0Colour space: linear"]),
        };
        writer.write_all(&[SIGNATURE, &header, &space, &chunk(b"IDAT", &[&deflate::HEADER])].concat())?;
        Ok(Self { writer, checksum: Adler::EMPTY })
    }

    /// Writes the next rows.
    pub fn append(&mut self, band: &Band) -> io::Result<()> {
        self.checksum = self.checksum.followed_by(band.checksum);
        self.writer.write_all(&band.chunk)
    }

    /// Ends the file, once all its rows have been appended.
    pub fn finish(mut self) -> io::Result<()> {
        let end = chunk(b"IDAT", &[&deflate::LAST_BLOCK, &self.checksum.to_be_bytes()]);
        self.writer.write_all(&[end, chunk(b"IEND", &[])].concat())?;
        self.writer.flush()
    }
}

fn chunk(kind: &[u8; 4], data: &[&[u8]]) -> Vec<u8> {
    end_chunk([start_chunk(kind), data.concat()].concat())
}

fn start_chunk(kind: &[u8; 4]) -> Vec<u8> {
    [[0; 4], *kind].concat()
}

/// Fills in the length and appends the CRC.
fn end_chunk(mut chunk: Vec<u8>) -> Vec<u8> {
    let length = (chunk.len() - 8) as u32;
    chunk[..4].copy_from_slice(&length.to_be_bytes());
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}
