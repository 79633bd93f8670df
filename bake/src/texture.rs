//! Encoded maps in memory.

use std::sync::{Mutex, PoisonError};

use matbake_ir::Size;

use crate::run::MapSink;

/// How a map's texels are stored. Channels of more than a byte are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A byte each of red, green and blue in the sRGB encoding, and one of linear alpha.
    Rgba8Srgb,
    /// A byte each of red, green, blue and alpha, all linear.
    Rgba8Unorm,
    /// One channel, from 0 to 65535.
    R16Unorm,
    /// A half float each of red, green, blue and alpha.
    Rgba16Float,
}

impl Format {
    /// The bytes in a texel.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::R16Unorm => 2,
            Self::Rgba8Srgb | Self::Rgba8Unorm => 4,
            Self::Rgba16Float => 8,
        }
    }

    /// The extension of the file that [`write_files`](crate::PreparedBake::write_files) writes, with no dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Rgba8Srgb | Self::Rgba8Unorm | Self::R16Unorm => "png",
            Self::Rgba16Float => "exr",
        }
    }

    /// How many outputs of a program make up a texel.
    pub(crate) fn words(self) -> usize {
        self.texel_bytes().div_ceil(4)
    }
}

/// One map, in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The map's name, such as `normal`.
    pub map: String,
    /// Its size.
    pub size: Size,
    /// How its texels are stored.
    pub format: Format,
    /// Its texels, row by row from the top.
    pub bytes: Vec<u8>,
}

/// The sink that keeps every map whole.
pub(crate) struct TextureSink(Vec<Mutex<Texture>>);

impl TextureSink {
    pub fn memory(maps: &[(String, Format)], size: Size) -> u64 {
        maps.iter().map(|(_, format)| format.texel_bytes() as u64 * size.texels() as u64).sum()
    }

    pub fn new(maps: &[(String, Format)], size: Size) -> Self {
        let blank = |(map, format): (String, Format)| {
            Mutex::new(Texture { map, size, format, bytes: vec![0; format.texel_bytes() * size.texels()] })
        };
        Self(maps.iter().cloned().map(blank).collect())
    }

    pub fn finish(self) -> Vec<Texture> {
        self.0.into_iter().map(|texture| texture.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
    }
}

impl MapSink for TextureSink {
    fn accept(&self, map: usize, band: u32, words: &[&[u32]]) {
        let Texture { size, format, bytes, .. } = &mut *self.0[map].lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = &mut bytes[(band * size.band_rows() * size.width) as usize * format.texel_bytes()..];
        match format {
            Format::R16Unorm => fill(bytes, words[0].iter().map(|&word| (word as u16).to_le_bytes())),
            Format::Rgba8Srgb | Format::Rgba8Unorm => fill(bytes, words[0].iter().map(|word| word.to_le_bytes())),
            Format::Rgba16Float => {
                let join = |(&low, &high): (&u32, &u32)| (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
                fill(bytes, words[0].iter().zip(words[1]).map(join));
            }
        }
    }
}

fn fill<const N: usize>(bytes: &mut [u8], texels: impl Iterator<Item = [u8; N]>) {
    bytes.as_chunks_mut().0.iter_mut().zip(texels).for_each(|(place, texel)| *place = texel);
}
