//! TGA, WebP, BMP, GIF and Radiance HDR, which the `image` crate reads whole.

use std::io::SeekFrom;

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::hdr::HdrDecoder;
use image::codecs::tga::TgaDecoder;
use image::codecs::webp::WebPDecoder;

use super::{Opened, Stream};
use crate::color::{ColorSpace, Tag, from_profile};
use crate::error::{ImageError, checked_size};
use crate::header::Header;
use crate::pixels::{Channels, Depth, Samples};

/// No colour profile or EXIF block is larger.
const MOST_METADATA: u64 = 64 << 20;

pub(super) fn open_tga(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    open(TgaDecoder::new(file).map_err(refusal)?)
}

pub(super) fn open_bmp(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    open(BmpDecoder::new(file).map_err(refusal)?)
}

pub(super) fn open_gif(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    // A frame that does not span the image is decoded apart from it.
    let mut opened = open(GifDecoder::new(file).map_err(refusal)?)?;
    opened.header.scratch = 8;
    Ok(opened)
}

pub(super) fn open_webp(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    // The lossy decoder reads zeros past the end of its data, so the length that the file states is checked here.
    let mut start = [0; 8];
    let length = file.read_exact(&mut start).and_then(|()| file.seek(SeekFrom::End(0))).map_err(ImageError::damaged)?;
    let stated = 8 + u64::from(u32::from_le_bytes([start[4], start[5], start[6], start[7]]));
    if length + 1 < stated {
        return Err(ImageError::damaged(format_args!("it has {length} of its {stated} bytes")));
    }
    file.rewind().map_err(ImageError::damaged)?;
    let mut opened = open(WebPDecoder::new(file).map_err(refusal)?)?;
    opened.header.scratch = 8;
    Ok(opened)
}

pub(super) fn open_hdr(file: &mut dyn Stream) -> Result<Opened<'_>, ImageError> {
    // The strict reader refuses `#?RGBE`, with which many programs begin the file.
    let mut opened = open(HdrDecoder::new_nonstrict(file).map_err(refusal)?)?;
    (opened.header.tag, opened.header.scratch) = (Tag::Space(ColorSpace::LINEAR), 12);
    Ok(opened)
}

fn open<'a>(mut decoder: impl ImageDecoder + 'a) -> Result<Opened<'a>, ImageError> {
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let size = checked_size(width.into(), height.into())?;
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MOST_METADATA + 2 * decoder.total_bytes());
    decoder.set_limits(limits).map_err(refusal)?;

    let channels = Channels::of(!color.has_color(), color.has_alpha());
    let depth = match color.bytes_per_pixel() / color.channel_count() {
        1 => Depth::U8,
        2 => Depth::U16,
        _ => Depth::F32,
    };
    let mut header = Header::new(size, channels, depth).with_exif(decoder.exif_metadata().map_err(refusal)?.as_deref());
    if let Some(profile) = decoder.icc_profile().map_err(refusal)? {
        header.tag = from_profile(&profile, channels.is_grey());
    }
    let read = move |header: &Header| {
        let mut samples = Samples::zeros(header.depth, header.samples());
        decoder.read_image(samples.as_bytes_mut()).map_err(refusal).map(|()| samples)
    };
    Ok(Opened { header, read: Box::new(read) })
}

fn refusal(error: image::ImageError) -> ImageError {
    match error {
        image::ImageError::Unsupported(_) => ImageError::unsupported(error),
        _ => ImageError::damaged(error),
    }
}
