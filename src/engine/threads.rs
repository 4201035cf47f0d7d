//! The threads that work on tensors.

use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// How many fits are running. libtorch's global settings change only under this lock.
static FITS: Mutex<usize> = Mutex::new(0);

/// Workers that each run libtorch on one thread: our tensors are too small for its own threads to
/// pay, and sums then keep their order at any thread count.
pub struct Workers(ThreadPool);

impl Workers {
    /// Zero asks for one worker a core.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        keep_freed_memory();
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let mut fits = FITS.lock().expect("nothing panics under this lock");
        *fits += 1;
        // Setting a thread's count also sets the default, which a thread takes when it first asks. So the
        // workers ask first, and the default is put back for the user's own torch code.
        let default = tch::get_num_threads();
        pool.broadcast(|_| {
            tch::get_num_threads();
            tch::set_num_threads(1);
        });
        tch::set_num_threads(default);
        Ok(Self(pool))
    }

    /// Runs `work`, whose parallel parts then use these workers.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        *FITS.lock().expect("nothing panics under this lock") -= 1;
    }
}

/// Runs `work` unless another fit is running, and keeps new ones waiting meanwhile.
pub(super) fn if_alone<T>(work: impl FnOnce() -> T) -> Option<T> {
    FITS.lock().ok().filter(|fits| **fits <= 1).map(|_lock| work())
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
