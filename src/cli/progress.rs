//! Shows a running fit on the terminal, and lets Ctrl-C end it with a result.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::runtime::Monitor;

const TICK: Duration = Duration::from_millis(100);

/// Lets the first Ctrl-C interrupt the monitor. The second ends the program.
pub fn interrupted_by_ctrl_c(monitor: Monitor) -> Arc<Monitor> {
    let monitor = Arc::new(monitor);
    let handle = monitor.clone();
    // Without a handler, Ctrl-C simply ends the program.
    let _ = ctrlc::set_handler(move || {
        if handle.is_interrupted() {
            // SAFETY: nothing is being written. An orderly exit would unload libtorch under the running workers.
            unsafe { libc::_exit(super::INTERRUPTED.into()) }
        }
        handle.interrupt();
    });
    monitor
}

/// Runs `fit`. The display goes to standard error, and only if that is a terminal.
pub fn watch<T>(monitor: &Monitor, fit: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3}  {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(format!("{} nets  {}", HumanCount(monitor.nets()), monitor.best().unwrap_or_default()));
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _running = running;
        fit()
    })
}
