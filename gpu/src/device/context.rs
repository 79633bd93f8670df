//! An open device, and the one place where wgpu's failures become errors.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use matbake_ir::{BackendError, Sink};
use web_time::Instant;

use super::Faults;
use super::buffers::{Buffer, Reservation};

/// How long a wait lasts before it asks the sink whether to stop.
const WAIT_SLICE: Duration = Duration::from_millis(50);

/// A submission is meant to take a fraction of a second. After this long the device has hung.
const HANG_TIMEOUT: Duration = Duration::from_secs(120);

const LOST: &str = "the GPU device was lost";
const OUT_OF_MEMORY: &str = "the GPU is out of memory";

pub(super) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Why the device can no longer be used.
    fatal: Arc<OnceLock<String>>,
    allocated_bytes: Arc<AtomicU64>,
    submissions: AtomicU64,
    faults: OnceLock<Faults>,
    /// A software driver has no device to hang. It may compile a submission's shaders only as it runs them, which can take minutes.
    can_hang: bool,
}

impl Context {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self, BackendError> {
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| BackendError::Unavailable(format!("the device could not be opened: {error}")))?;
        let fatal: Arc<OnceLock<String>> = Arc::default();
        let (on_loss, on_error) = (fatal.clone(), fatal.clone());
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| format!("{LOST}{}{cause}", if cause.is_empty() { "" } else { ": " }));
        });
        // Without a handler, an error outside every scope would panic.
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| describe_error(&error));
        }));
        let (allocated_bytes, submissions, faults) = Default::default();
        let can_hang = adapter.get_info().device_type != wgpu::DeviceType::Cpu;
        Ok(Self { device, queue, fatal, allocated_bytes, submissions, faults, can_hang })
    }

    /// Makes the faults take effect from now on.
    pub fn inject(&self, faults: Faults) {
        self.submissions.store(0, Ordering::Relaxed);
        self.faults.get_or_init(|| faults);
    }

    /// Runs calls into wgpu, which reports failure through error scopes, through a callback and,
    /// when a wait meets a lost device, by panicking. Scopes are per thread, so concurrent runs do
    /// not see each other's errors.
    pub fn checked<T>(&self, calls: impl FnOnce() -> T) -> Result<T, BackendError> {
        self.check_usable()?;
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = catch_unwind(AssertUnwindSafe(calls));
        // Exhausted memory comes out first, since validation errors follow from it.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if let Err(panic) = &result {
            self.fatal.get_or_init(|| format!("the GPU driver failed: {}", describe_panic(panic.as_ref())));
        }
        self.check_usable()?;
        match (errors.first(), result) {
            (None, Ok(value)) => Ok(value),
            (error, _) => Err(self.failure(&error.map(describe_error).unwrap_or_default())),
        }
    }

    /// The error for a call that failed. A lost device is the likeliest cause of any symptom, and
    /// wgpu may not announce the loss before its queue has been waited for.
    pub fn failure(&self, symptom: &str) -> BackendError {
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(Duration::from_secs(2)) };
        drop(catch_unwind(AssertUnwindSafe(|| self.device.poll(wait))));
        BackendError::Failed(self.fatal.get().map_or(symptom, String::as_str).to_owned())
    }

    /// The error for a buffer that could not be read back.
    pub fn unreadable(&self, cause: &dyn std::fmt::Display) -> BackendError {
        self.failure(&format!("reading from the GPU failed: {cause}"))
    }

    fn check_usable(&self) -> Result<(), BackendError> {
        self.fatal.get().map_or(Ok(()), |cause| Err(BackendError::Failed(cause.clone())))
    }

    pub fn buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> Result<Buffer, BackendError> {
        let (reservation, before) = Reservation::take(&self.allocated_bytes, bytes);
        let descriptor = wgpu::BufferDescriptor { label: None, size: bytes, usage, mapped_at_creation: false };
        let handle = match self.faults.get().and_then(|faults| faults.memory_bytes) {
            Some(available) if before + bytes > available => Err(BackendError::Failed(OUT_OF_MEMORY.into())),
            _ => self.checked(|| self.device.create_buffer(&descriptor)),
        };
        handle.map(|handle| Buffer::new(handle, reservation)).map_err(|error| match error {
            BackendError::Failed(cause) if cause == OUT_OF_MEMORY => {
                BackendError::Failed(format!("{cause}: {bytes} bytes were needed beside {before} in use"))
            }
            other => other,
        })
    }

    /// Submits the commands that `record` encodes.
    pub fn submit(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<wgpu::SubmissionIndex, BackendError> {
        let earlier = self.submissions.fetch_add(1, Ordering::Relaxed);
        let submitted = self.checked(|| {
            if self.faults.get().is_some_and(|faults| faults.lose_device_after == Some(earlier)) {
                self.device.destroy();
            }
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        })?;
        // A refusal that no scope explains can only be a loss.
        submitted.ok_or_else(|| self.failure(LOST))
    }

    /// Waits until a submission has run and `settled` holds. Callbacks may run on any thread that
    /// polls, so the first does not imply the second.
    pub fn wait(
        &self,
        submission: &wgpu::SubmissionIndex,
        sink: &dyn Sink,
        settled: impl Fn() -> bool,
    ) -> Result<(), BackendError> {
        let start = Instant::now();
        loop {
            if sink.should_stop() {
                return Err(BackendError::Stopped);
            }
            let wait = wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(WAIT_SLICE) };
            match self.checked(|| self.device.poll(wait))? {
                Ok(_) if settled() => return Ok(()),
                Ok(_) | Err(wgpu::PollError::Timeout) => std::thread::yield_now(),
                Err(error) => return Err(self.failure(&format!("waiting for the GPU failed: {error}"))),
            }
            if self.can_hang && start.elapsed() > HANG_TIMEOUT {
                self.fatal.get_or_init(|| format!("the GPU did not answer within {} s", HANG_TIMEOUT.as_secs()));
            }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Dropping a queue waits for it with no timeout, and asserts that it emptied. A hung or
        // lost device would take the caller down too, so its queue is leaked.
        if self.fatal.get().is_some() {
            std::mem::forget(self.queue.clone());
        }
    }
}

fn describe_error(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => OUT_OF_MEMORY.into(),
        other => {
            format!("the GPU refused the work: {}", other.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
        }
    }
}

fn describe_panic(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no cause was given")
}
