//! PNG files of 8-bit RGBA or 16-bit grey, encoded a band of rows at a time.
//!
//! Each [`Band`] is filtered and compressed on its own, on any thread, and a [`Stream`] joins them
//! in order. The file's bytes depend only on the texels and on where the bands are cut.

mod deflate;
mod filter;

use std::io::{self, Write};

use self::deflate::Adler;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// What a texel holds. Either way it is given as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    /// Red in the low byte, up to alpha in the high one.
    Rgba8,
    /// Grey in the low 16 bits.
    Grey16,
}

/// Rows of an image, compressed.
#[derive(Clone, Debug)]
pub struct Band {
    chunk: Vec<u8>,
    checksum: Adler,
}

impl Band {
    /// Compresses whole rows of `width` texels.
    pub fn encode(texels: &[u32], width: usize, color: Color) -> io::Result<Self> {
        let mut chunk = start_chunk(b"IDAT");
        chunk.reserve(texels.len() * 2);
        let checksum = deflate::open_ended(&mut chunk, |write| match color {
            Color::Rgba8 => filter::rows(texels, width, u32::to_le_bytes, write),
            Color::Grey16 => filter::rows(texels, width, |grey| (grey as u16).to_be_bytes(), write),
        })?;
        Ok(Self { chunk: end_chunk(chunk), checksum })
    }

    /// The most bytes that a band of this many texels and rows can take.
    pub fn largest(texels: usize, rows: usize, color: Color) -> usize {
        let texel_bytes = if color == Color::Rgba8 { 4 } else { 2 };
        // No code is longer than 12 bits.
        (texel_bytes * texels + rows) * 3 / 2 + 128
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
    pub fn begin(mut writer: W, width: u32, height: u32, color: Color) -> io::Result<Self> {
        const NOT_INTERLACED: [u8; 3] = [0; 3];
        let depth_and_type = match color {
            Color::Rgba8 => [8, 6],
            Color::Grey16 => [16, 0],
        };
        let header = chunk(b"IHDR", &[&width.to_be_bytes(), &height.to_be_bytes(), &depth_and_type, &NOT_INTERLACED]);
        writer.write_all(&[SIGNATURE, &header, &chunk(b"IDAT", &[&deflate::HEADER])].concat())?;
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
