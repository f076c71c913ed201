//! The renderer's promises. All but those in `shaders` and `barriers` need an adapter, and fail without one.

mod appearance;
mod barriers;
mod culling;
mod debug_views;
mod embedding;
mod gloss;
mod hierarchy;
mod host;
mod lenses;
mod lighting;
mod look;
mod materials;
mod outputs;
mod queue;
mod raster;
mod records;
mod reports;
mod scenes;
mod shaders;
mod shadows;
mod sources;
pub(super) mod stage;
mod streaming;
mod studio;
mod textures;
mod twin;
