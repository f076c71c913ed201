//! What a frame did.

/// The counts of one frame of one view.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Which of the view's frames this was, from 0.
    pub frame: u64,
    /// Instances in the renderer.
    pub instances: u32,
    /// Their triangles before the bake.
    pub source_triangles: u64,
    /// Poses that were worked out for it, of those that [follow a player](crate::Renderer::play).
    pub poses_worked_out: u32,
    /// Compute dispatches that were recorded for the camera. Those of shadows and of a frozen camera do not count.
    pub dispatches: u32,
    /// Instances, and nodes of their hierarchy, whose bounds were tested for the camera, in both passes.
    pub instances_tested: u32,
    /// Tree nodes whose children were tested, in both passes.
    pub nodes_tested: u32,
    /// Clusters that were tested, in both passes.
    pub clusters_tested: u32,
    /// Queue entries that the persistent kernel left to the sweep that follows it.
    pub queue_leftover: u32,
    /// Queue entries that were pushed again, because their consumer had stopped waiting for them.
    pub queue_repushed: u32,
    /// Clusters drawn by the compute rasteriser.
    pub clusters_software: u32,
    /// Clusters drawn by the hardware.
    pub clusters_hardware: u32,
    /// The triangles of both.
    pub triangles_rasterized: u32,
    /// Shadow pages that the picture needs.
    pub shadow_pages: u32,
    /// Those of them that were drawn in this frame; the others were kept.
    pub shadow_pages_drawn: u32,
    /// The levels of the sun's shadows in which a page was drawn.
    pub cascades_drawn: u32,
    /// The triangles rasterised for shadows.
    pub shadow_triangles: u32,
    /// The renderer's pool of shadow pages.
    pub shadow_bytes: u64,
    /// Textures on the GPU.
    pub texture_bytes: u64,
    /// Pages and trees on the GPU.
    pub resident_bytes: u64,
    /// Bytes of pages and tiles read from assets since the renderer was made.
    pub streamed_bytes: u64,
    /// Bytes that this frame sent to the GPU: pages, textures, changed instances and its own constants.
    pub uploaded_bytes: u64,
    /// Pipelines that this frame had to wait for. See [`Renderer::compile_pipelines`](crate::Renderer::compile_pipelines).
    pub pipelines_compiled: u32,
    /// The error in force, in pixels. It is above the view's setting where lists or the pool are too small.
    pub error_px: f32,
    /// A list or the pool of shadow pages was too small, so that this frame lacks geometry or shadows. Later frames make up for it.
    pub overflow: bool,
    /// How many of the view's frames have overflowed so far.
    pub overflowed_frames: u64,
    /// Drawing the same again would give the same: no page that fits is still to come, no list overflows, and
    /// shadows and anti-aliasing are complete.
    pub settled: bool,
    /// A source has failed a read, which a later frame will start again. Until then the view may be settled and incomplete.
    pub retries_pending: bool,
    /// GPU milliseconds for each step of the frame. Empty on a device without timestamp queries. On Metal they are
    /// those of an earlier frame, since Apple's GPUs give them late; a frame has none there if no other has reported since the one before it.
    pub passes_ms: Vec<(&'static str, f32)>,
}
