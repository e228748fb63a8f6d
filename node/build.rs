fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // The core cannot move to a larger stack here. This one is at the start of memory, so that
        // to overflow it is a trap, and a page of it that is never used costs nothing.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
        // The linker otherwise pads each address to five bytes.
        println!("cargo::rustc-link-arg=--compress-relocations");
        println!("cargo::rustc-link-arg=--strip-debug");
    } else {
        napi_build::setup();
    }
}
