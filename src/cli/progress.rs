//! Shows a running fit on the terminal, and lets Ctrl-C end it with a result.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::Monitor;

const TICK: Duration = Duration::from_millis(100);

/// Runs `fit`. The display goes to standard error, and only if that is a terminal.
pub fn watch<T>(fit: impl FnOnce(&Monitor) -> T) -> T {
    let monitor = Arc::new(Monitor::default());
    let handle = monitor.clone();
    // Without a handler, Ctrl-C simply ends the program.
    let _ = ctrlc::set_handler(move || {
        if handle.is_interrupted() {
            std::process::exit(super::INTERRUPTED.into());
        }
        handle.interrupt();
    });
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3}  {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let monitor = &*monitor;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(format!("{} nets  {}", HumanCount(monitor.nets()), monitor.best().unwrap_or_default()));
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let _running = running;
        fit(monitor)
    })
}
