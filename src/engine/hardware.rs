//! Whether and when a GPU joins a fit.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{Builder, JoinHandle};

use super::accelerator::attempt;
use super::{Accelerator, Device, Workers, cuda, threads};
use crate::problem::DeviceChoice;
use crate::runtime::Error;

/// The accelerator of one fit, if it has one. It may come late, and may be dropped.
#[derive(Default)]
pub struct Hardware {
    accelerator: Arc<OnceLock<Accelerator>>,
    /// Whether a GPU may still be offered.
    is_open: AtomicBool,
    starter: Mutex<Option<JoinHandle<Option<()>>>>,
}

impl Hardware {
    pub fn new(choice: DeviceChoice) -> Result<Self, Error> {
        Ok(match choice {
            DeviceChoice::Auto => Self { accelerator: Arc::default(), is_open: true.into(), starter: None.into() },
            DeviceChoice::Cpu => Self::default(),
            DeviceChoice::Cuda => Self::with(cuda::load().and_then(|()| cuda::start()).map_err(Error::NoCuda)?),
        })
    }

    /// The CPU can stand in, so that the plan for a GPU is tested without one.
    pub fn with(device: Device) -> Self {
        Self { accelerator: Arc::new(Accelerator::new(device).into()), is_open: false.into(), starter: None.into() }
    }

    /// Begins to start a GPU, if the choice was left open. No other thread of this fit may be using libtorch
    /// until this returns. The card joins once a trial shows that it `pays`, which also loads its kernels.
    pub fn offer_gpu(&self, pays: impl FnOnce(Device) -> bool + Send + 'static) {
        if !self.is_open.swap(false, Relaxed) {
            return;
        }
        let place = self.accelerator.clone();
        let start = move || {
            let device = cuda::start().ok()?;
            let has_paid = Workers::new(1).ok()?.run(|| attempt(|| pays(device))).ok()?;
            has_paid.then(|| place.set(Accelerator::new(device)).ok())?
        };
        if let Some(Ok(())) = if cuda::is_loaded() { Some(cuda::load()) } else { threads::if_alone(cuda::load) } {
            *self.starter.lock().expect("nothing panics under this lock") = Builder::new().spawn(start).ok();
        }
    }

    /// Waits until a GPU that was offered has joined or failed.
    pub fn wait_for_gpu(&self) {
        let _ = self.starter.lock().expect("nothing panics under this lock").take().map(JoinHandle::join);
    }

    pub fn accelerator(&self) -> Option<&Accelerator> {
        self.accelerator.get().filter(|accelerator| accelerator.is_usable())
    }

    /// Why a GPU that had joined was dropped.
    pub fn failure(&self) -> Option<String> {
        self.accelerator.get()?.failure().cloned()
    }
}

/// The seconds that `work` takes at its best of a few tries, of which the first may load kernels.
pub fn seconds_for(mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = std::time::Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min)
}

impl Drop for Hardware {
    /// A program that ends while CUDA starts may crash.
    fn drop(&mut self) {
        self.wait_for_gpu();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_of_the_cpu_is_final() {
        let hardware = Hardware::new(DeviceChoice::Cpu).unwrap();
        hardware.offer_gpu(|_| true);
        hardware.wait_for_gpu();
        assert!(hardware.accelerator().is_none() && !cuda::is_loaded());
    }
}
