//! The renderer's promises. All but those in `shaders` and `barriers` need an adapter, and fail without one.

mod barriers;
mod culling;
mod embedding;
mod host;
mod lighting;
mod look;
mod materials;
mod queue;
mod raster;
mod scenes;
mod shaders;
mod stage;
mod streaming;
mod twin;
