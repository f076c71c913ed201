#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The library is whatever comes from its first statement on.
    let library = bytes.windows(6).position(|word| word == b"newmtl").unwrap_or(bytes.len());
    scree_fuzz::file("a.mtl", &bytes[library..]);
    scree_fuzz::import("a.obj", &bytes[..library]);
});
