//! The memory of a plane.

/// Words that start as zeros.
///
/// On Linux they are a mapping of their own, which asks for huge pages. With small ones, the faults
/// on first touching a plane take longer than most passes do.
#[derive(Debug)]
pub(super) struct Words(#[cfg(target_os = "linux")] memmap2::MmapMut, #[cfg(not(target_os = "linux"))] Vec<u32>);

impl Words {
    /// Nothing if there is not the memory.
    #[cfg(target_os = "linux")]
    pub fn new(count: usize) -> Option<Self> {
        let mapping = memmap2::MmapMut::map_anon(4 * count).ok()?;
        // It is only advice, which a kernel without huge pages refuses.
        let _ = mapping.advise(memmap2::Advice::HugePage);
        Some(Self(mapping))
    }

    /// Nothing if there is not the memory.
    #[cfg(not(target_os = "linux"))]
    pub fn new(count: usize) -> Option<Self> {
        bytemuck::allocation::try_zeroed_vec(count).ok().map(Self)
    }
}

impl std::ops::Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
