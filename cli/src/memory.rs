//! How much memory a bake may take when the user names no limit.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The lesser of the free memory and the headroom of the process's cgroup, if either is known.
pub fn available() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);

    let cgroup = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    // A cgroup's own figure for what is free leaves out the page cache, which gives way on demand.
    let headroom = cgroup.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    free.into_iter().chain(headroom).min()
}
