//! A GPU, which takes the wide batches while everything small stays on the CPU.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook, take_hook};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

use tch::{Kind, Tensor};

use super::{Device, cuda, threads};
use crate::{DeviceChoice, Error};

/// A larger batch gains nothing, and several are on the device at once.
const MOST_BYTES: usize = 4 << 30;
/// A smaller batch is done on the CPU before a GPU has launched its kernels.
pub const LEAST_BYTES: usize = 8 << 20;

/// The batches that accelerators have finished in this process, which shows tests that one was used.
pub static BATCHES: AtomicUsize = AtomicUsize::new(0);

/// The accelerator of one fit, if it has one. It may come late.
pub struct Hardware(OnceLock<Option<Accelerator>>);

impl Hardware {
    pub fn new(choice: DeviceChoice) -> Result<Self, Error> {
        Ok(match choice {
            DeviceChoice::Auto => Self(OnceLock::new()),
            DeviceChoice::Cpu => Self(None.into()),
            DeviceChoice::Cuda => Self::with(cuda::start().map_err(Error::NoCuda)?),
        })
    }

    /// The CPU can stand in, so that the plan for a GPU is tested without one.
    pub fn with(device: Device) -> Self {
        Self(Some(Accelerator::new(device)).into())
    }

    /// Tries to start a GPU, if the choice was left open. No other thread of this fit may be using libtorch.
    pub fn offer_gpu(&self) {
        let start = || cuda::start().ok().map(Accelerator::new);
        self.0.get_or_init(|| if cuda::is_loaded() { start() } else { threads::if_alone(start)? });
    }

    pub fn accelerator(&self) -> Option<&Accelerator> {
        self.0.get()?.as_ref()
    }
}

pub struct Accelerator {
    pub device: Device,
    /// The bytes of the largest batch that is still worth trying.
    room: AtomicUsize,
}

impl Accelerator {
    fn new(device: Device) -> Self {
        Self { device, room: MOST_BYTES.into() }
    }

    /// Does `work` on as many of the `items` at a time as fit the free memory, given the `bytes` that they take.
    pub fn in_batches<Item, T>(
        &self,
        items: &[Item],
        bytes: &impl Fn(&[Item]) -> usize,
        work: &impl Fn(&[Item], Device) -> Vec<T>,
    ) -> Vec<T> {
        let needed = bytes(items);
        if (LEAST_BYTES..=self.room.load(Relaxed)).contains(&needed) {
            match self.within_memory(needed, || work(items, self.device)) {
                Some(results) => return results,
                None => self.room.fetch_min(needed / 4 * 3, Relaxed),
            };
        }
        if needed < LEAST_BYTES || items.len() == 1 {
            return work(items, Device::CPU);
        }
        items.chunks(items.len().div_ceil(2)).flat_map(|half| self.in_batches(half, bytes, work)).collect()
    }

    /// `None` if memory runs out.
    fn within_memory<T>(&self, bytes: usize, work: impl FnOnce() -> T) -> Option<T> {
        // libtorch's allocator keeps this block when it is dropped, and serves the work from it.
        drop(Tensor::f_empty([bytes as i64], (Kind::Uint8, self.device.0)).ok()?);
        // Another thread may take it first, and tch turns libtorch's errors into panics.
        keep_quiet_about_memory();
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(results) => {
                BATCHES.fetch_add(1, Relaxed);
                Some(results)
            }
            Err(panic) if is_lack_of_memory(&*panic) => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

/// cuBLAS and cuSOLVER take memory for each thread's handle, and fail in their own words.
fn is_lack_of_memory(panic: &(dyn Any + Send)) -> bool {
    let signs = ["CUDA out of memory", "CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED", "Create(handle)"];
    panic.downcast_ref::<String>().is_some_and(|message| signs.iter().any(|sign| message.contains(sign)))
}

fn keep_quiet_about_memory() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            if !is_lack_of_memory(panic.payload()) {
                usual(panic);
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use itertools::Itertools;

    use super::*;

    /// Doubles 64 numbers of four mebibytes each on a device that holds `capacity` of them.
    fn doubled_and_failures(accelerator: &Accelerator, capacity: usize) -> (Vec<usize>, usize) {
        let failures = Cell::new(0);
        let work = |items: &[usize], _| {
            if items.len() > capacity.max(1) {
                failures.set(failures.get() + 1);
                panic!("CUDA out of memory. Tried to allocate {} MiB", 4 * items.len());
            }
            items.iter().map(|item| 2 * item).collect()
        };
        (accelerator.in_batches(&(0..64).collect_vec(), &|items| items.len() << 22, &work), failures.get())
    }

    #[test]
    fn running_out_of_memory_shrinks_the_batch_for_good() {
        let (accelerator, doubled) = (Accelerator::new(Device::CPU), (0..128).step_by(2).collect_vec());
        assert_eq!(doubled_and_failures(&accelerator, 64), (doubled.clone(), 0));
        assert_eq!(doubled_and_failures(&accelerator, 10), (doubled.clone(), 3));
        assert_eq!(doubled_and_failures(&accelerator, 10), (doubled.clone(), 0));
        assert_eq!(doubled_and_failures(&accelerator, 0).0, doubled);
    }

    #[test]
    #[should_panic(expected = "a fault")]
    fn other_failures_are_not_hidden() {
        Accelerator::new(Device::CPU).in_batches(&[0; 8], &|_| LEAST_BYTES, &|_, _| -> Vec<()> { panic!("a fault") });
    }
}
