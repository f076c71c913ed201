//! The steps of a frame. Each has a shader of the same name, if it needs one.

pub(crate) mod ambient_occlusion;
pub(crate) mod anti_alias;
pub(crate) mod base_pass;
pub(crate) mod bloom;
pub(crate) mod composite;
pub(crate) mod debug_view;
pub(crate) mod emit;
pub(crate) mod init;
pub(crate) mod instance_cull;
pub(crate) mod kept;
pub(crate) mod lamp_cull;
pub(crate) mod level_cull;
pub(crate) mod light;
pub(crate) mod meter;
pub(crate) mod persistent_cull;
pub(crate) mod plan;
pub(crate) mod pyramid;
pub(crate) mod raster_hardware;
pub(crate) mod raster_software;
pub(crate) mod requests;
pub(crate) mod see_through;
pub(crate) mod shadow_assign;
pub(crate) mod shadow_mark;
pub(crate) mod shadow_mask;
pub(crate) mod shadow_pages;
pub(crate) mod shadow_review;
mod shared;
