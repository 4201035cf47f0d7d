//! Starts CUDA. The program links only the CPU part of libtorch, so that one build serves all hosts.

use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::Mutex;

use tch::{Kind, TchError, Tensor};

use super::Device;

const LIBRARY: &CStr = c"libtorch_cuda.so";
/// NVRTC asks for this by its bare name, and the wheels put it on no search path. It lies beside cuBLAS.
const NVRTC_BUILTINS: &str = "libnvrtc-builtins.so.13.0";
const CUBLAS: &CStr = c"libcublas.so.13";

/// Registers libtorch's CUDA kernels, which is unsafe while other threads use libtorch.
pub fn load() -> Result<(), String> {
    open(c"libcuda.so.1", libc::RTLD_LAZY).map_err(|reason| format!("this host has no NVIDIA driver ({reason})"))?;
    open(LIBRARY, libc::RTLD_NOW).map_err(|reason| {
        format!("libtorch's CUDA libraries are missing ({reason}); run `./x cuda`, or install torch==2.11.0")
    })?;
    // Where it is not there, NVRTC may yet find it, or the probe says that it did not.
    let _ = beside(CUBLAS, NVRTC_BUILTINS).map(|path| open(&path, libc::RTLD_LAZY));
    // libtorch looks for its CUDA part once, when autograd first runs.
    match tch::utils::has_cudart() {
        true => Ok(()),
        false => Err("a layered fit on the CPU has hidden CUDA from this process; fit on the GPU first".to_owned()),
    }
}

/// Whether [`load`] has no kernels left to register.
pub fn is_loaded() -> bool {
    open(LIBRARY, libc::RTLD_LAZY | libc::RTLD_NOLOAD).is_ok()
}

/// After [`load`]: the first GPU, or why it cannot be used. Other threads may go on working meanwhile.
pub fn start() -> Result<Device, String> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = STARTING.lock();
    if !tch::Cuda::is_available() {
        return Err("the driver shows no GPU, or is too old for CUDA 13; see nvidia-smi".to_owned());
    }
    let device = Device(tch::Device::Cuda(0));
    probe(device).map_err(|error| without_stack_trace(&error.to_string()))?;
    Ok(device)
}

/// The first kernel fails on a card that this libtorch was not built for. A factorisation loads a
/// further library, which two threads must not do at once.
fn probe(device: Device) -> Result<(), TchError> {
    let eye = Tensor::f_eye(2, (Kind::Double, device.0))?;
    eye.f_linalg_cholesky_ex(false, true).map(drop)
}

/// All that libtorch says of an error, on one line.
pub fn without_stack_trace(message: &str) -> String {
    let reason = message.split("Exception raised from").next().unwrap_or(message);
    reason.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The path of the file `name` in the folder of a library that is loaded.
fn beside(library: &CStr, name: &str) -> Option<CString> {
    let handle = open(library, libc::RTLD_LAZY | libc::RTLD_NOLOAD).ok()?;
    let mut folder = [0u8; libc::PATH_MAX as usize];
    // SAFETY: the handle is open, and a path has room in the buffer.
    (unsafe { libc::dlinfo(handle, libc::RTLD_DI_ORIGIN, folder.as_mut_ptr().cast()) } == 0).then_some(())?;
    CString::new([CStr::from_bytes_until_nul(&folder).ok()?.to_bytes(), b"/", name.as_bytes()].concat()).ok()
}

fn open(name: &CStr, flags: c_int) -> Result<*mut c_void, String> {
    // SAFETY: the name is a C string, and `dlerror` gives one or null.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), flags);
        let reason = || libc::dlerror().as_ref().map(|reason| CStr::from_ptr(reason).to_string_lossy().into_owned());
        if handle.is_null() { Err(reason().unwrap_or_default()) } else { Ok(handle) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_is_kept_whole() {
        let message = "\n#define POS_INFINITY\nnvrtc: error: failed to open builtins.\n  Make sure that it is installed.\n\
                       Exception raised from jit at jit_utils.cpp:1 (most recent call first):\nframe #0: c10::Error";
        let reason = without_stack_trace(message);
        assert!(reason.ends_with("failed to open builtins. Make sure that it is installed."), "{reason}");
    }

    #[test]
    fn a_file_is_found_beside_a_loaded_library() {
        let path = beside(c"libtorch_cpu.so", "libc10.so").unwrap();
        assert!(std::path::Path::new(path.to_str().unwrap()).is_file(), "{path:?}");
    }
}
