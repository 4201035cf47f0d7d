//! The `gradlaw` command.

/// It serves libtorch too, whose many small tensors it makes a tenth faster than glibc does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let status = gradlaw::cli::run(std::env::args_os());
    // SAFETY: all output is written and flushed. Unloading libtorch in order would only take time.
    unsafe { libc::_exit(status.into()) }
}
