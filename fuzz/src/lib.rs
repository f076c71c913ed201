//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

pub fn file(name: &str, contents: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, contents).unwrap();
    path
}

/// Whatever imports must bake into a sound file, or be refused. Only small models are baked, for speed.
pub fn import(name: &str, contents: &[u8]) {
    let path = file(name, contents);
    _ = scree::side_files(&path);
    let Ok(model) = scree::import(&path) else { return };
    if model.triangle_count() <= 300
        && model.images.iter().all(|image| image.size().max_element() <= 64)
        && let Ok(asset) = scree::bake(&model, &Default::default())
    {
        asset.verify().unwrap();
    }
}
