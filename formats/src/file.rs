//! A map's file in any container, encoded a band of rows at a time.
//!
//! Each [`Piece`] is made on its own, on any thread, and a [`Stream`] takes them in order: level
//! by level, from the top.

use std::io::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::ktx2::{self, Supercompression};
use crate::{Format, Image, dds, exr, png};

/// A kind of texture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Container {
    /// 8 or 16 bits a channel.
    Png,
    /// Any format of a GPU, with mip levels and zstd.
    Ktx2,
    /// Any format of a GPU, with mip levels.
    Dds,
    /// Half floats or floats, in linear light.
    Exr,
}

impl Container {
    /// Its files' extension, with no dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Ktx2 => "ktx2",
            Self::Dds => "dds",
            Self::Exr => "exr",
        }
    }

    /// Whether it carries mip levels and compressed blocks.
    pub fn is_for_gpus(self) -> bool {
        matches!(self, Self::Ktx2 | Self::Dds)
    }

    /// Whether it can store this format.
    pub fn holds(self, format: Format) -> bool {
        match self {
            Self::Ktx2 | Self::Dds => format != Format::Rgba16Srgb,
            Self::Png | Self::Exr => !format.is_compressed() && format.texel().is_float == (self == Self::Exr),
        }
    }
}

impl FromStr for Container {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::IntoDeserializer::into_deserializer(name))
    }
}

/// All that decides a file's bytes, but for its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// What is in it.
    pub image: Image,
    /// Its kind.
    pub container: Container,
    /// For KTX2.
    pub supercompression: Supercompression,
    /// For PNG.
    pub space: png::Space,
}

/// Rows of a level, encoded as far as they can be alone.
pub struct Piece(Encoded);

enum Encoded {
    Png(png::Band),
    Exr(exr::Band),
    Stored(Vec<u8>),
}

/// A file being written.
pub struct Stream<W>(Open<W>);

enum Open<W> {
    Png(png::Stream<W>),
    Dds(W),
    Ktx2(W, Box<ktx2::Writer>),
    /// The file begins with the offset of every block.
    Exr(W, Image, Vec<exr::Band>),
}

impl Encoding {
    /// How many of the image's levels the file has.
    pub fn levels(&self) -> u32 {
        if self.container.is_for_gpus() { self.image.levels } else { 1 }
    }

    /// The most bytes held at once, when this many threads each encode a band of so many rows.
    pub fn memory(&self, rows: u32, threads: u64) -> u64 {
        let (image, [width, height]) = (self.image, self.image.size);
        // Each thread has its own piece, and those that must wait.
        let pieces = (2 * threads - 1).min(height.div_ceil(rows).into());
        let (rows, texels) = (rows.min(height), (rows.min(height) * width) as usize);
        match self.container {
            Container::Png => pieces * png::Band::largest(texels, rows as usize, image.format.texel()) as u64,
            Container::Dds => pieces * image.rows_bytes(width, rows),
            Container::Ktx2 => pieces * image.rows_bytes(width, rows) + ktx2::Writer::memory(image, self.supercompression),
            Container::Exr => pieces * image.rows_bytes(width, rows) + exr::largest(image),
        }
    }

    /// Encodes the words of whole rows of a level, from row `top`, which is a multiple of 16.
    pub fn piece(&self, level: u32, top: u32, words: &[u32]) -> io::Result<Piece> {
        let image = self.image;
        Ok(Piece(match self.container {
            Container::Png => Encoded::Png(png::Band::encode(words, image.size[0] as usize, image.format.texel())?),
            Container::Exr => Encoded::Exr(exr::Band::encode(image, top as usize, words)?),
            Container::Ktx2 | Container::Dds => Encoded::Stored(image.stored(level, words)),
        }))
    }

    /// Starts the file.
    pub fn begin<W: Write>(&self, mut writer: W) -> io::Result<Stream<W>> {
        let image = self.image;
        Ok(Stream(match self.container {
            Container::Png => Open::Png(png::Stream::begin(writer, image.size, image.format.texel(), self.space)?),
            Container::Dds => Open::Dds(writer.write_all(&dds::header(image)?).map(|()| writer)?),
            Container::Ktx2 => Open::Ktx2(writer, Box::new(ktx2::Writer::new(image, self.supercompression)?)),
            Container::Exr => Open::Exr(writer, image, Vec::new()),
        }))
    }
}

impl<W: Write> Stream<W> {
    /// Takes the next piece.
    pub fn append(&mut self, piece: Piece) -> io::Result<()> {
        match (&mut self.0, piece.0) {
            (Open::Png(stream), Encoded::Png(band)) => stream.append(&band)?,
            (Open::Dds(writer), Encoded::Stored(bytes)) => writer.write_all(&bytes)?,
            (Open::Ktx2(_, levels), Encoded::Stored(bytes)) => levels.append(&bytes)?,
            (Open::Exr(.., bands), Encoded::Exr(band)) => bands.push(band),
            _ => return Err(io::Error::other("the piece is of another kind of file")),
        }
        Ok(())
    }

    /// Ends the file, once it has had every piece.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Open::Png(stream) => stream.finish(),
            Open::Dds(mut writer) => writer.flush(),
            Open::Ktx2(writer, levels) => levels.finish(writer),
            Open::Exr(writer, image, bands) => exr::write(writer, image, &bands),
        }
    }
}
