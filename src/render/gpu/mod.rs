//! What Rust and the shaders share, and the wgpu boilerplate, so that a pass's file shows only what the pass does.

mod argument;
mod bindings;
mod constants;
mod fixtures;
mod kept_groups;
pub(crate) mod layout;
mod mirrored_buffer;
mod pipelines;
mod profile;
mod program;
mod ranges;
mod receipts;
mod recorder;
pub(crate) mod records;
mod resources;
mod staging;
mod tables;
mod timer;
mod upload;
mod variant;

pub(crate) use argument::Argument;
#[cfg(test)]
pub(crate) use bindings::layout_entries;
pub(crate) use bindings::{Bindings, Slot};
pub(crate) use fixtures::Fixtures;
pub(crate) use kept_groups::{AllKeptGroups, KeptGroups};
pub(crate) use mirrored_buffer::MirroredBuffer;
pub(crate) use pipelines::Pipelines;
pub(crate) use profile::{AtomicLoads, Profile};
pub(crate) use program::{Program, Stage, shader};
pub(crate) use ranges::Ranges;
pub(crate) use receipts::Receipts;
pub(crate) use recorder::{Call, Commands, Draw, Groups, Recorder};
pub(crate) use resources::{MipChain, buffer, check_alive, storage_buffer, texture, uniform_buffer};
pub(crate) use tables::Tables;
pub(crate) use timer::{Spans, Timer};
pub(crate) use upload::Uploader;
pub(crate) use variant::{Switch, Variant};
