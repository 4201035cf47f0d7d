//! Records where libtorch lives, so that programs run without `LD_LIBRARY_PATH`.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Unset under `cargo lint`, which links nothing.
    let Ok(libtorch) = std::env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    let is_wheel = std::env::var_os("CARGO_FEATURE_PYTHON").is_some();
    let path = if is_wheel { "$ORIGIN/../torch/lib" } else { &libtorch };
    println!("cargo:rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{path}");
}
