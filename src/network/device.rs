//! Where tensors live, and the threads that work on them.

use std::ffi::CStr;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tch::{Kind, Tensor};

use crate::{DeviceChoice, Error};

/// A processor that holds tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device(tch::Device);

impl Device {
    pub const CPU: Self = Self(tch::Device::Cpu);

    pub fn new(choice: DeviceChoice) -> Result<Self, Error> {
        match choice {
            DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Self::CPU),
            DeviceChoice::Cuda => load_cuda().map(|()| Self(tch::Device::Cuda(0))).map_err(Error::NoCuda),
        }
    }

    /// Nets times rows in one batch. On a Zen 3 core, fewer spend their time on libtorch's
    /// overhead for each call, and more gain nothing.
    pub(super) fn batch_area(self) -> usize {
        if self == Self::CPU { 20_480 } else { 1 << 20 }
    }

    /// A GPU takes all the starts of the layered network at once.
    pub fn starts_per_batch(self, on_cpu: usize) -> usize {
        if self == Self::CPU { on_cpu } else { usize::MAX }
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

/// The program links only the CPU part of libtorch, so that one build serves hosts without a GPU.
/// The rest must be loaded before libtorch's first backward pass, or CUDA stays hidden for good.
fn load_cuda() -> Result<(), String> {
    // SAFETY: the name is a C string, and `dlerror` gives one after a failure.
    unsafe {
        if libc::dlopen(c"libtorch_cuda.so".as_ptr(), libc::RTLD_NOW).is_null() {
            let reason = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(format!("{reason}; add the lib folder of a full PyTorch 2.11.0 to LD_LIBRARY_PATH"));
        }
    }
    tch::Cuda::is_available()
        .then_some(())
        .ok_or_else(|| "no device was found, or a fit on the CPU came first".to_owned())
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
    let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
    // Setting a thread's count also sets the default, which a thread takes when it first asks. So the
    // workers ask first, and the default is put back for the user's own torch code.
    static SETTING: Mutex<()> = Mutex::new(());
    let _one_pool_at_a_time = SETTING.lock();
    let default = tch::get_num_threads();
    pool.broadcast(|_| {
        tch::get_num_threads();
        tch::set_num_threads(1);
    });
    tch::set_num_threads(default);
    Ok(pool)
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
