//! Writes KTX2 files.

use std::io::{self, Write};

use ktx2::{Header, Index, LevelIndex, SupercompressionScheme, dfd};

use super::{Supercompression, alignment};
use crate::Image;

/// With no version in it, so that a release changes no file.
const WRITER: &[u8] = b"KTXwriter\0matbake\0";

/// Gathers a file's levels, largest first. The file has them smallest first and after their
/// lengths, so nothing can be written until the end.
pub struct Writer {
    image: Image,
    zstd_level: Option<i32>,
    done: Vec<Vec<u8>>,
    /// The level under way, and the bytes that it still lacks.
    open: Option<(Store, u64)>,
}

enum Store {
    Plain(Vec<u8>),
    #[cfg(feature = "zstd")]
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Writer {
    /// Starts a file.
    pub fn new(image: Image, supercompression: Supercompression) -> io::Result<Self> {
        let zstd_level = supercompression.zstd_level().map_err(io::Error::other)?;
        Ok(Self { image, zstd_level, done: Vec::new(), open: None })
    }

    /// About the most memory that a writer takes.
    pub fn memory(image: Image, supercompression: Supercompression) -> u64 {
        let tables = match supercompression.zstd_level() {
            Ok(Some(..=9)) => 16 << 20,
            Ok(Some(_)) => 96 << 20,
            _ => 0,
        };
        image.bytes() + (16 * image.level_bytes(0)).min(tables)
    }

    /// Takes the next bytes of a level. How a level is cut into calls changes nothing.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let (mut store, lacking) = self.open.take().map_or_else(|| self.begin_level(), Ok)?;
        match &mut store {
            Store::Plain(level) => level.extend(bytes),
            #[cfg(feature = "zstd")]
            Store::Zstd(encoder) => encoder.write_all(bytes)?,
        }
        match (lacking.checked_sub(bytes.len() as u64).ok_or_else(misfit)?, store) {
            (0, Store::Plain(level)) => self.done.push(level),
            #[cfg(feature = "zstd")]
            (0, Store::Zstd(encoder)) => self.done.push(encoder.finish()?),
            (lacking, store) => self.open = Some((store, lacking)),
        }
        Ok(())
    }

    fn begin_level(&self) -> io::Result<(Store, u64)> {
        let level = Some(self.done.len() as u32).filter(|&level| level < self.image.levels).ok_or_else(misfit)?;
        let bytes = self.image.level_bytes(level);
        #[cfg(feature = "zstd")]
        if let Some(zstd_level) = self.zstd_level {
            let mut encoder = zstd::Encoder::new(Vec::new(), zstd_level)?;
            encoder.set_pledged_src_size(Some(bytes))?;
            encoder.include_checksum(true)?;
            return Ok((Store::Zstd(encoder), bytes));
        }
        Ok((Store::Plain(Vec::with_capacity(bytes as usize)), bytes))
    }

    /// Writes the file, once it has had every level.
    pub fn finish(self, mut writer: impl Write) -> io::Result<()> {
        let Image { size: [pixel_width, pixel_height], levels, .. } = self.image;
        if self.done.len() != levels as usize || levels > Image::whole_chain(self.image.size) {
            return Err(misfit());
        }
        let format = ktx2::Format::new(self.image.gpu_numbers()?.0).ok_or_else(misfit)?;
        let (basic, type_size) = dfd::Basic::from_format(format).map_err(io::Error::other)?;
        let descriptor = dfd::Block::Basic(basic).to_vec();
        let descriptor = [&(4 + descriptor.len() as u32).to_le_bytes()[..], &descriptor].concat();
        let mut keys = [&(WRITER.len() as u32).to_le_bytes()[..], WRITER].concat();
        keys.resize(keys.len().next_multiple_of(4), 0);

        let dfd_byte_offset = (Header::LENGTH + LevelIndex::LENGTH * self.done.len()) as u32;
        let index = Index {
            dfd_byte_offset,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: dfd_byte_offset + descriptor.len() as u32,
            kvd_byte_length: keys.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        };
        let header = Header {
            format: Some(format),
            type_size,
            pixel_width,
            pixel_height,
            pixel_depth: 0,
            layer_count: 0,
            face_count: 1,
            level_count: levels,
            supercompression_scheme: self.zstd_level.map(|_| SupercompressionScheme::Zstandard),
            index,
        };

        let multiple = if self.zstd_level.is_some() { 1 } else { alignment(self.image.format.texel_bytes() as u64) };
        let mut end = u64::from(index.kvd_byte_offset + index.kvd_byte_length);
        let (mut entries, mut body) = (vec![[0; LevelIndex::LENGTH]; self.done.len()], Vec::new());
        for (level, bytes) in self.done.iter().enumerate().rev() {
            let (byte_offset, byte_length) = (end.next_multiple_of(multiple), bytes.len() as u64);
            let uncompressed_byte_length = self.image.level_bytes(level as u32);
            entries[level] = LevelIndex { byte_offset, byte_length, uncompressed_byte_length }.as_bytes();
            body.extend([&[0; 16][..(byte_offset - end) as usize], bytes]);
            end = byte_offset + byte_length;
        }
        writer.write_all(&[&header.as_bytes()[..], entries.as_flattened(), &descriptor, &keys].concat())?;
        body.into_iter().try_for_each(|bytes| writer.write_all(bytes))?;
        writer.flush()
    }
}

fn misfit() -> io::Error {
    io::Error::other("the texture's levels do not have the bytes that its size and format need")
}
