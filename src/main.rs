//! The `gradlaw` command.

fn main() {
    let status = gradlaw::cli::run(std::env::args_os());
    // SAFETY: all output is written and flushed. Unloading libtorch in order would take 40 ms.
    unsafe { libc::_exit(status.into()) }
}
