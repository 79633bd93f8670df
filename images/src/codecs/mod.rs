//! Tells the formats apart by their first bytes, whatever a file is called, and reads each.
//!
//! TGA, WebP, BMP, GIF and HDR are read through `image`. For the others it hides what is needed here, so they go straight
//! to the crates that it wraps: PNG's colour chunks, a JPEG decoder that refuses a file which is cut short, and the grey
//! floats of TIFF and EXR, in which heights come.

mod exr;
mod jpeg;
mod plain;
mod png;
mod tiff;
mod tiff_palette;

use std::io::{BufRead, Cursor, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::ImageError;
use crate::header::Header;
use crate::pixels::{Pixels, Samples, Turn};

/// A file that is being read. Each decoder is compiled once, for this.
pub trait Stream: BufRead + Seek {}

impl<T: BufRead + Seek> Stream for T {}

/// A file whose header has been read. The header's size is the stored one, and is within the limit.
struct Opened<'a> {
    header: Header,
    read: Box<ReadSamples<'a>>,
}

type ReadSamples<'a> = dyn FnOnce(&Header) -> Result<Samples, ImageError> + 'a;

/// Reads the header of an image file, and little more.
pub fn probe(mut file: impl BufRead + Seek) -> Result<Header, ImageError> {
    let header = guarded(|| Ok(open(&mut file)?.header))?;
    Ok(Header { size: Turn::of(header.orientation).size(header.size), ..header })
}

/// Decodes an image file, on the calling thread, and turns it upright. Of several frames or layers it gives the first.
pub fn decode(bytes: &[u8]) -> Result<Pixels, ImageError> {
    guarded(|| {
        let mut file = Cursor::new(bytes);
        let Opened { header, read } = open(&mut file)?;
        Ok(Pixels::new(header.size, header.channels, read(&header)?)?.upright(header.orientation))
    })
}

/// The decoders are not ours, and one that meets a file which its authors did not foresee must not end the program.
fn guarded<T>(work: impl FnOnce() -> Result<T, ImageError>) -> Result<T, ImageError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(ImageError::damaged("its decoder failed")))
}

fn open(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    let mut start = Vec::new();
    (&mut *file).take(64).read_to_end(&mut start).and_then(|_| file.rewind()).map_err(ImageError::unsupported)?;
    let other = |what| Err(ImageError::UnknownFormat(what));
    match start[..] {
        [0x89, b'P', b'N', b'G', ..] => png::open(file),
        [0xff, 0xd8, 0xff, ..] => jpeg::open(file),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::open(file),
        [0x76, 0x2f, 0x31, 0x01, ..] => exr::open(file),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => plain::open_webp(file),
        [b'#', b'?', ..] => plain::open_hdr(file),
        [b'G', b'I', b'F', b'8', ..] => plain::open_gif(file),
        [b'B', b'M', ..] => plain::open_bmp(file),
        // A TGA has no mark of its own. These are its kinds of palette and of image.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => plain::open_tga(file),
        [] => other("empty"),
        _ if start.starts_with(b"version https://git-lfs") => other("a Git LFS pointer, so run `git lfs pull`"),
        [b'<', ..] | [0xef, 0xbb, 0xbf, b'<', ..] => other("SVG or other markup"),
        [b'8', b'B', b'P', b'S', ..] => other("a Photoshop document"),
        [b'D', b'D', b'S', ..] | [0xab, b'K', b'T', b'X', ..] => other("a DDS or KTX texture"),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => other("HEIF or AVIF"),
        _ => other("not an image"),
    }
}
