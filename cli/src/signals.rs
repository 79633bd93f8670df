//! Ends the process promptly on SIGINT or SIGTERM, with its temporary files removed.
//!
//! A thread of its own does it, so the time taken does not depend on what the others are doing.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::Failure;

const POLL: Duration = Duration::from_millis(25);

static EXIT_STATUS: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static CLEAN_UPS: Mutex<Vec<CleanUp>> = Mutex::new(Vec::new());

type CleanUp = Box<dyn FnOnce() + Send>;

pub fn install() -> Result<(), Failure> {
    let install = || {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, EXIT_STATUS.clone(), 128 + signal as usize)?;
        }
        // Once caught, this makes a write past the file size limit an error and not a crash.
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        std::thread::Builder::new().spawn(|| {
            loop {
                std::thread::sleep(POLL);
                exit_if_signalled();
            }
        })
    };
    install().map(drop).map_err(|error| Failure::failed(format!("cannot watch for signals: {error}")))
}

pub fn exit_if_signalled() {
    let status = EXIT_STATUS.load(Ordering::Relaxed);
    if status != 0 {
        let mut held = hold_off();
        // This leaves the line of a progress bar.
        if std::io::stderr().is_terminal() {
            crate::console::note("");
        }
        held.drain(..).for_each(|clean_up| clean_up());
        std::process::exit(status as i32);
    }
}

/// What a signal does before it ends the process. A signal waits while this is held.
pub fn hold_off() -> MutexGuard<'static, Vec<CleanUp>> {
    CLEAN_UPS.lock().unwrap_or_else(PoisonError::into_inner)
}
