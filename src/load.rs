//! Any file that holds a model, to an asset.

use std::path::Path;

use crate::asset::Asset;
use crate::error::Result;

/// Opens a `.scree` file, or [imports](crate::import()) and [bakes](crate::bake()) a mesh file with the default settings.
pub fn load(path: impl AsRef<Path>) -> Result<Asset> {
    let path = path.as_ref();
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scree")) {
        return Asset::open(path);
    }
    let model = crate::import::import_quietly(path, &Default::default(), &Default::default())?;
    let asset = crate::bake(&model, &Default::default()).map_err(|error| error.of_model_in(path))?;
    asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
    Ok(asset)
}
