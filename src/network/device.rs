//! Where tensors live, and the threads that work on them.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tch::{Kind, Tensor};

/// A processor that holds tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(tch::Device);

impl Device {
    pub const CPU: Self = Self(tch::Device::Cpu);

    /// Nets times rows in one batch. Fewer spend their time on calls, and more leave the cache.
    pub(super) fn batch_area(self) -> usize {
        12_288
    }

    pub(super) fn values(self, values: &[f64]) -> Tensor {
        Tensor::from_slice(values).to(self.0)
    }

    pub(super) fn indices(self, indices: impl IntoIterator<Item = usize>) -> Tensor {
        let indices: Vec<_> = indices.into_iter().map(|index| index as i64).collect();
        Tensor::from_slice(&indices).to(self.0)
    }

    pub(super) fn zeros(self, shape: &[i64]) -> Tensor {
        Tensor::zeros(shape, (Kind::Double, self.0))
    }
}

/// A tensor's elements, in row-major order.
pub(super) fn to_host<T: tch::kind::Element + Copy>(tensor: &Tensor) -> Vec<T> {
    let mut values = vec![T::ZERO; tensor.numel()];
    tensor.copy_data(&mut values, tensor.numel());
    values
}

/// Workers that each run libtorch on one thread: our tensors are too small for its own threads to
/// pay, and sums then keep their order at any thread count. Zero asks for one worker a core.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    keep_freed_memory();
    ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| tch::set_num_threads(1)).build()
}

/// glibc hands freed tensors back to the kernel, and the page faults cost a step 15 to 45%.
fn keep_freed_memory() {
    const MIB: libc::c_int = 1 << 20;
    // SAFETY: mallopt only sets thresholds, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 * MIB);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 * MIB);
        libc::mallopt(libc::M_TOP_PAD, 64 * MIB);
    }
}
