//! An image: one that a file holds, or one that the host paints.

use std::fmt;
use std::sync::Arc;

use matbake_images::{Channels, Depth, Header, ImageError, Pixels};
use matbake_ir::{Parallelism, Size};
use parking_lot::Mutex;

use crate::files::File;

/// An image file whose header has been read. It is decoded when a bake first needs its texels, and every picture of
/// that [`File`] then shares them.
#[derive(Clone)]
pub struct Picture {
    file: File,
    decoding: Arc<Decoding>,
}

struct Decoding {
    header: Header,
    pixels: Mutex<Option<Arc<Pixels>>>,
    origin: Origin,
}

/// Where the pixels come from.
enum Origin {
    File,
    /// They were given, and so are never released.
    Memory,
    Painter(Box<dyn Painter>),
}

/// Computes the pixels of an image that no file holds, such as lettering. They are the same on any threads.
pub(crate) trait Painter: Send + Sync {
    /// The most bytes that painting holds on so many threads, beside the pixels.
    fn working_memory(&self, size: Size, threads: usize) -> u64;

    fn paint(&self, size: Size, parallelism: Parallelism) -> Result<Pixels, ImageError>;
}

impl File {
    /// A file that holds this image, with no colour tag. Messages call it `name`.
    pub fn from_pixels(name: &str, pixels: Pixels) -> Self {
        let (header, pixels) = (Header::of(&pixels), Arc::new(pixels));
        let layout = format!("pixels {} {:?} {:?}", header.size, header.channels, header.depth);
        let decoding = Decoding { header, pixels: Mutex::new(Some(pixels.clone())), origin: Origin::Memory };
        Self::standing_for(name, &[layout.as_bytes(), pixels.samples().as_bytes()], decoding)
    }
}

impl Picture {
    /// Reads the file's header. The error names the file.
    pub fn new(file: &File) -> Result<Self, String> {
        let decoding = file.parsed(|file| {
            let header = matbake_images::probe(file.stream()?).map_err(|error| refusal(file, &error))?;
            Ok(Decoding { header, pixels: Mutex::default(), origin: Origin::File })
        })?;
        Ok(Self { file: file.clone(), decoding })
    }

    /// An image of floats that is painted when a bake first needs it. `key` is all else that its texels depend on.
    pub(crate) fn painted(name: &str, key: &str, size: Size, channels: Channels, painter: Box<dyn Painter>) -> Self {
        let file = File::standing_for(name, &[format!("painted {size} {channels:?} {key}").as_bytes()], ());
        let (header, origin) = (Header::of_floats(size, channels), Origin::Painter(painter));
        Self { file, decoding: Arc::new(Decoding { header, pixels: Mutex::default(), origin }) }
    }

    /// Its file.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Its size, once it is upright.
    pub fn size(&self) -> Size {
        self.header().size
    }

    /// Its size as its file stores it, which an EXIF orientation does not change.
    pub fn stored_size(&self) -> Size {
        self.header().stored_size()
    }

    /// Whether the file stores one value for red, green and blue.
    pub fn is_grey(&self) -> bool {
        self.header().channels.is_grey()
    }

    /// Whether its samples are floats, which may pass 1.
    pub fn holds_floats(&self) -> bool {
        self.header().depth == Depth::F32
    }

    #[doc(hidden)]
    pub fn header(&self) -> &Header {
        &self.decoding.header
    }

    /// Decodes it on this thread, unless that is done. Other threads that want it meanwhile wait. Only a painter
    /// uses `parallelism`.
    #[doc(hidden)]
    pub fn pixels(&self, parallelism: Parallelism) -> Result<Arc<Pixels>, String> {
        let mut kept = self.decoding.pixels.lock();
        if let Some(pixels) = &*kept {
            return Ok(pixels.clone());
        }
        if let Origin::Painter(painter) = &self.decoding.origin {
            // While it waits for its helpers, this thread may take up other work that wants the lock.
            drop(kept);
            let pixels = painter.paint(self.size(), parallelism).map_err(|error| refusal(&self.file, &error))?;
            return Ok(self.decoding.pixels.lock().insert(Arc::new(pixels)).clone());
        }
        let pixels = self.file.with_bytes(matbake_images::decode)?.map_err(|error| refusal(&self.file, &error))?;
        let Header { size, channels, depth, .. } = *self.header();
        if (pixels.size(), pixels.channels(), pixels.samples().depth()) != (size, channels, depth) {
            return Err(format!("`{}` changed while it was being read", self.file.name()));
        }
        Ok(kept.insert(Arc::new(pixels)).clone())
    }

    /// The bytes that decoding it adds: those of its pixels, and those that it holds only for a while.
    #[doc(hidden)]
    pub fn decoding_bytes(&self) -> [u64; 2] {
        let Decoding { header, origin, .. } = &*self.decoding;
        match origin {
            Origin::File => [header.bytes(), self.file.len() + header.working_bytes()],
            Origin::Memory => [0; 2],
            Origin::Painter(painter) => [header.bytes(), painter.working_memory(header.size, 0)],
        }
    }

    /// The bytes that it holds for a while beside those, for each thread that helps to paint it.
    #[doc(hidden)]
    pub fn bytes_for_a_thread(&self) -> u64 {
        let Origin::Painter(painter) = &self.decoding.origin else { return 0 };
        painter.working_memory(self.size(), 1) - painter.working_memory(self.size(), 0)
    }

    /// A function that frees its pixels, to be decoded again if they are wanted. It does not keep the picture alive.
    #[doc(hidden)]
    pub fn releaser(&self) -> impl Fn() + Send + Sync + use<> {
        let decoding = Arc::downgrade(&self.decoding);
        move || {
            if let Some(decoding) = decoding.upgrade().filter(|decoding| !matches!(decoding.origin, Origin::Memory)) {
                decoding.pixels.lock().take();
            }
        }
    }

    /// Differs between any two pictures that are alive at once, unless they share their pixels.
    #[doc(hidden)]
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.decoding).addr()
    }
}

fn refusal(file: &File, error: &ImageError) -> String {
    format!("`{}` {error}", file.name())
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Picture({:?}, {})", self.file.name(), self.size())
    }
}
