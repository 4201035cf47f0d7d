//! A GPU, which takes the wide batches while everything small stays on the CPU.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

use itertools::Itertools;

use super::Device;
use super::cuda::without_stack_trace;

/// A larger batch gains nothing, and several are on the device at once.
const MOST_BYTES: usize = 4 << 30;
/// A smaller batch is done on the CPU before a GPU has launched its kernels.
pub const LEAST_BYTES: usize = 8 << 20;
/// A card with less room than this is full: its batches would be too small to pay.
const LEAST_ROOM: usize = 64 << 20;

/// The batches that accelerators have finished in this process, which shows tests that one was used.
pub static BATCHES: AtomicUsize = AtomicUsize::new(0);

pub struct Accelerator {
    pub device: Device,
    /// The bytes of the largest batch that is still worth trying.
    room: AtomicUsize,
    /// Why it was dropped.
    failure: OnceLock<String>,
}

impl Accelerator {
    pub(super) fn new(device: Device) -> Self {
        Self { device, room: MOST_BYTES.into(), failure: OnceLock::new() }
    }

    pub(super) fn failure(&self) -> Option<&String> {
        self.failure.get()
    }

    pub(super) fn is_usable(&self) -> bool {
        self.failure().is_none()
    }

    /// After a batch of these `bytes` has failed.
    fn shrink(&self, bytes: usize, message: &str) {
        let room = bytes / 4 * 3;
        self.room.fetch_min(room, Relaxed);
        if room < LEAST_ROOM || !is_lack_of_memory(message) {
            self.failure.get_or_init(|| without_stack_trace(message));
        }
    }

    /// Does `work` on as many of the `items` at a time as fit the free memory, given the `bytes` that they take.
    ///
    /// `None` once the card is full or has failed. The caller then goes on with its plan for the CPU, where a
    /// fault that was not the card's shows again.
    pub fn in_batches<Item, T>(
        &self,
        items: &[Item],
        bytes: &impl Fn(&[Item]) -> usize,
        work: &impl Fn(&[Item], Device) -> Vec<T>,
    ) -> Option<Vec<T>> {
        let needed = self.is_usable().then(|| bytes(items))?;
        if (LEAST_BYTES..=self.room.load(Relaxed)).contains(&needed) {
            match attempt(|| work(items, self.device)) {
                Ok(results) => {
                    BATCHES.fetch_add(1, Relaxed);
                    return Some(results);
                }
                Err(message) => self.shrink(needed, &message),
            };
        } else if needed < LEAST_BYTES {
            return Some(work(items, Device::CPU));
        }
        let halves = (items.len() > 1).then(|| items.chunks(items.len().div_ceil(2)))?;
        halves.map(|half| self.in_batches(half, bytes, work).ok_or(())).flatten_ok().try_collect().ok()
    }
}

/// cuBLAS and cuSOLVER take memory for each thread's handle, and fail in their own words.
fn is_lack_of_memory(message: &str) -> bool {
    let signs = ["CUDA out of memory", "CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "Create(handle)"];
    signs.iter().any(|sign| message.contains(sign))
}

/// tch turns libtorch's errors into panics. This returns the message of one, and does not print it.
pub(super) fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_ATTEMPTING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            if !IS_ATTEMPTING.get() {
                usual(panic);
            }
        }));
    });
    let was_attempting = IS_ATTEMPTING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_ATTEMPTING.set(was_attempting);
    let message = |panic: Box<dyn Any + Send>| panic.downcast::<String>().map(|message| *message).unwrap_or_default();
    // tch's message quotes libtorch's.
    outcome.map_err(|panic| message(panic).rsplit("Torch(\"").next().unwrap_or_default().replace("\\n", " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Doubles 64 numbers of 32 mebibytes each on a device that holds `capacity` of them.
    fn doubled_and_failures(accelerator: &Accelerator, capacity: usize) -> (Option<Vec<usize>>, usize) {
        let failures = Cell::new(0);
        let work = |items: &[usize], _| {
            if items.len() > capacity {
                failures.set(failures.get() + 1);
                panic!("CUDA out of memory. Tried to allocate {} MiB", 32 * items.len());
            }
            items.iter().map(|item| 2 * item).collect()
        };
        (accelerator.in_batches(&(0..64).collect_vec(), &|items| items.len() << 25, &work), failures.get())
    }

    #[test]
    fn running_out_of_memory_shrinks_the_batch_for_good() {
        let (accelerator, doubled) = (Accelerator::new(Device::CPU), Some((0..128).step_by(2).collect_vec()));
        assert_eq!(doubled_and_failures(&accelerator, 64), (doubled.clone(), 0));
        assert_eq!(doubled_and_failures(&accelerator, 10), (doubled.clone(), 3));
        assert_eq!(doubled_and_failures(&accelerator, 10), (doubled, 0));
    }

    #[test]
    fn a_full_card_is_dropped() {
        let accelerator = Accelerator::new(Device::CPU);
        assert_eq!(doubled_and_failures(&accelerator, 1).0, None);
        assert!(!accelerator.is_usable());
    }

    #[test]
    fn any_other_failure_drops_the_card() {
        let accelerator = Accelerator::new(Device::CPU);
        let fail = |_: &[u8], _| -> Vec<()> { panic!("{} has no deterministic implementation", String::from("put_")) };
        assert_eq!(accelerator.in_batches(&[0; 8], &|_| LEAST_BYTES, &fail), None);
        assert!(accelerator.failure().is_some_and(|reason| reason.contains("deterministic")));
    }
}
