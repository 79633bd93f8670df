//! Where planes and tables lie in device memory.

use std::fmt;

use matbake_ir::{Op, PlaneId, TableId, Verified};

/// An array of words that shaders read, cut into pages of one buffer each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// A plane, row by row with no gaps.
    Plane(PlaneId),
    /// Tables end to end, so that many take one binding. A table longer than a page is alone.
    Heap(usize),
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plane(plane) => write!(f, "plane {plane}"),
            Self::Heap(heap) => write!(f, "table heap {heap}"),
        }
    }
}

/// Where a table starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TablePlace {
    pub heap: usize,
    pub offset: u32,
}

/// The sizes of a program's sources, and the place of each table.
#[derive(Debug)]
pub(crate) struct Layout {
    pub page_words: u32,
    pub heap_words: Vec<u32>,
    plane_words: Vec<u32>,
    tables: Vec<TablePlace>,
}

impl Layout {
    pub fn new(program: &Verified, page_words: u32) -> Self {
        let mut heap_words: Vec<u32> = Vec::new();
        let mut tables = Vec::with_capacity(program.tables().len());
        for table in program.tables() {
            let words = table.entries.len() as u32;
            if heap_words.last().is_none_or(|used| used + words > page_words) {
                heap_words.push(0);
            }
            let heap = heap_words.len() - 1;
            tables.push(TablePlace { heap, offset: heap_words[heap] });
            heap_words[heap] += words;
        }
        let plane_words = program.planes().iter().map(|plane| plane.size.texels() as u32).collect();
        Self { page_words, heap_words, plane_words, tables }
    }

    pub fn table(&self, table: TableId) -> TablePlace {
        self.tables[table.index()]
    }

    /// What an instruction reads, if anything.
    pub fn source_of(&self, op: Op) -> Option<Source> {
        match op {
            Op::Lookup(table) => Some(Source::Heap(self.table(table).heap)),
            _ => op.plane().map(Source::Plane),
        }
    }

    fn words(&self, source: Source) -> u32 {
        match source {
            Source::Plane(plane) => self.plane_words[plane.index()],
            Source::Heap(heap) => self.heap_words[heap],
        }
    }

    /// The size of each page of a source.
    #[cfg(feature = "wgpu")]
    pub fn page_bytes(&self, source: Source) -> impl Iterator<Item = u64> {
        let (words, page_words) = (self.words(source), self.page_words);
        (0..words).step_by(page_words as usize).map(move |first| 4 * u64::from(page_words.min(words - first)))
    }

    pub fn pages(&self, source: Source) -> usize {
        self.words(source).div_ceil(self.page_words) as usize
    }
}
