#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(asset) = scree::Asset::from_bytes(bytes.to_vec()) {
        _ = (asset.info(), asset.lights(), asset.cameras(), asset.verify());
        let parts = asset.parts();
        asset.by_parts().placements().iter().for_each(|placement| _ = parts.names(placement.node).count());
    }
});
