//! The bounds within which a program is planned.

/// Invocations in a workgroup: the most that every device allows.
pub(crate) const WORKGROUP: u32 = 128;

/// What one binding, shader or submission may hold. The bits do not depend on any of it.
///
/// Ops are weighted by their [cost](matbake_ir::cost) on a GPU, where an addition counts 1.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes in one storage binding.
    pub binding_bytes: u64,
    /// Storage bindings in one shader.
    pub storage_buffers: u32,
    /// Workgroups in one dispatch.
    pub workgroups: u32,
    /// Ops in the text of one shader. Drivers take more than linear time to compile it.
    pub shader_ops: u64,
    /// Rounds that one invocation runs, over all its loops at any depth. Lavapipe silently leaves every
    /// loop once a shader has run 65,535, and counts the test that ends a loop as one more.
    pub invocation_rounds: u32,
    /// Ops that one invocation runs.
    pub invocation_ops: u64,
    /// Ops in one submission, which must end well before a desktop's watchdog fires.
    pub submission_ops: u64,
    /// Dispatches of a loop that cost about as much as waiting to learn whether any texel still needs them.
    pub poll_dispatches: u64,
    /// Bytes read back at a time for each thread that feeds the sink.
    pub readback_bytes: u64,
}

impl Limits {
    /// What every WebGPU device offers.
    pub const PORTABLE: Self = Self {
        binding_bytes: 128 << 20,
        storage_buffers: 8,
        workgroups: 65_535,
        shader_ops: 5_000,
        invocation_rounds: 16_384,
        invocation_ops: 1 << 18,
        submission_ops: 1 << 33,
        poll_dispatches: 16,
        readback_bytes: 4 << 20,
    };

    /// So low that small programs are paged, split and tiled.
    pub const LOW: Self = Self {
        binding_bytes: 16 << 10,
        storage_buffers: 4,
        workgroups: 7,
        shader_ops: 200,
        invocation_rounds: 16,
        invocation_ops: 2_000,
        submission_ops: 1 << 20,
        poll_dispatches: 3,
        readback_bytes: 8 << 10,
    };

    /// The words in a page of a plane or table: a power of two, so that a shift finds the page.
    pub(crate) fn page_words(&self) -> u32 {
        1 << (self.binding_bytes / 4).clamp(1, 1 << 28).ilog2()
    }

    /// The bindings that are left for planes and tables once the scratch buffer has one.
    pub(crate) fn free_bindings(&self) -> usize {
        self.storage_buffers.saturating_sub(1).max(1) as usize
    }
}
