//! The choices of a bake.

use crate::error::{Result, ensure};

/// What a user may choose for a bake.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeSettings {
    /// The largest step of the grid that positions are rounded to, in the mesh's units. It is
    /// rounded down to a power of two. `None` chooses one from the mesh's size and edges.
    pub precision: Option<f64>,
    /// Any text, such as a hash of the source, by which to tell later whether the asset is up to
    /// date. [`Asset::source_tag`](crate::Asset::source_tag) gives it back.
    pub source_tag: String,
    /// Leaves out the [parts within meshes](crate::Mesh::parts). A mesh that has several is otherwise baked twice, whole
    /// and part by part, which takes twice the time and bytes, or more if the parts are tiny.
    pub keeps_meshes_whole: bool,
    /// Keeps all that a map reads of its image exactly. Opaque colours are otherwise stored as JPEG, at 36 dB or better, which
    /// takes several times fewer bytes. All other maps are exact either way.
    pub lossless_textures: bool,
    /// A model of fewer triangles, with all its copies, gets no levels of detail. That is several times as quick to bake, and suits
    /// a small model that is drawn a few times, and large. It is always resident, and costs as much from afar as from near.
    pub least_triangles_for_levels: u64,
}

impl BakeSettings {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.precision.is_none_or(|step| step > 0.0 && step.is_finite()), "the precision must be above 0");
        Ok(())
    }
}
