//! Starts CUDA. The program links only the CPU part of libtorch, so that one build serves all hosts.

use std::ffi::{CStr, c_int};
use std::sync::Mutex;

use super::Device;

const LIBRARY: &CStr = c"libtorch_cuda.so";

/// The first GPU, or why it cannot be used.
pub fn start() -> Result<Device, String> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = STARTING.lock();
    load(c"libcuda.so.1", libc::RTLD_LAZY).map_err(|reason| format!("this host has no NVIDIA driver ({reason})"))?;
    load(LIBRARY, libc::RTLD_NOW).map_err(|reason| {
        format!("libtorch's CUDA libraries are missing ({reason}); run `./x cuda`, or install torch==2.11.0")
    })?;
    // libtorch looks for its CUDA part once, when autograd first runs.
    if !tch::utils::has_cudart() {
        return Err("a layered fit on the CPU has hidden CUDA from this process; fit on the GPU first".to_owned());
    }
    if !tch::Cuda::is_available() {
        return Err("the driver shows no GPU, or is too old for CUDA 13; see nvidia-smi".to_owned());
    }
    let device = Device(tch::Device::Cuda(0));
    // The first kernel fails on a card that this libtorch was not built for. A product is compiled on
    // first use, and a factorisation loads a further library, which two threads must not do at once.
    let probe = tch::Tensor::f_eye(2, (tch::Kind::Double, device.0))
        .and_then(|eye| eye.f_prod_dim_int(0, true, eye.kind()).and(eye.f_linalg_cholesky_ex(false, true)));
    probe.map(|_| device).map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())
}

/// Whether [`start`] has no kernels left to register, which is unsafe while other threads use libtorch.
pub fn is_loaded() -> bool {
    load(LIBRARY, libc::RTLD_LAZY | libc::RTLD_NOLOAD).is_ok()
}

fn load(name: &CStr, flags: c_int) -> Result<(), String> {
    // SAFETY: the name is a C string, and `dlerror` gives one or null.
    unsafe {
        if !libc::dlopen(name.as_ptr(), flags).is_null() {
            return Ok(());
        }
        Err(libc::dlerror()
            .as_ref()
            .map(|reason| CStr::from_ptr(reason).to_string_lossy().into_owned())
            .unwrap_or_default())
    }
}
