//! What a host may choose for each view.

use super::debug_views::DebugView;
use super::lighting::{AmbientOcclusion, Floor, Lighting, Shadows};
use super::outputs::Outputs;
use crate::camera::Camera;
use crate::error::{Result, ensure};
use crate::section::Section;

/// Those of a view, and of an instance, until the host sets others.
pub(crate) const DEFAULT_LAYERS: u32 = 1;

/// How a [`View`](crate::View) is drawn. It may change from frame to frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewSettings {
    /// The largest error on screen, in pixels. 0 is full detail.
    ///
    /// The surface lies within this of the source. Its shading and colours match the source's when averaged over this
    /// width, as far as about one triangle for each such square can make them.
    pub error_px: f32,
    /// How the bounds trees are walked.
    pub traversal: Traversal,
    /// Which rasteriser clusters go to.
    pub raster: Raster,
    /// Whether hidden geometry is culled. The picture is the same either way.
    pub occlusion: bool,
    /// For seeing culling at work: just the clusters that this camera selects are drawn, from wherever the view looks.
    pub frozen_camera: Option<Camera>,
    /// What the colour target shows.
    pub debug_view: DebugView,
    /// The textures to write for the host.
    pub outputs: Outputs,
    /// The sun, the sky and lamps.
    pub lighting: Lighting,
    /// The shadows of the sun and of lamps.
    pub shadows: Shadows,
    /// The shade in corners and creases.
    pub ambient_occlusion: AmbientOcclusion,
    /// Grounds a model that has nothing to stand on. The default is none.
    pub floor: Option<Floor>,
    /// Cut the scene open; at most [`Section::MOST`]. What they cut away is culled, and casts no shadow. A closed mesh gets
    /// a cap, which counts as its surface in every output, and the picture has a line along every cut.
    pub sections: Vec<Section>,
    /// Whether the picture has lines along creases and outlines.
    pub edges: bool,
    /// Lines at round distances on this disc, over the picture. The default is none.
    pub grid: Option<Floor>,
    /// The world's y that [`DebugView::Height`] shows as blue, and that which it shows as red. The default is 0 and 1.
    pub heights: [f64; 2],
    /// Whether the background is left out, and the picture's alpha says how much of each pixel is covered. A colour target
    /// then has straight alpha, and [`Output::Hdr`](crate::Output::Hdr) has it premultiplied.
    pub transparent_background: bool,
    /// The share of bright emitted light that is spread over the picture around it, up to 1. The default is none.
    pub bloom: f32,
    /// How edges are smoothed in the lit picture.
    pub anti_aliasing: AntiAliasing,
    /// Whether masked, blended and transmissive materials are drawn as if they were opaque.
    pub all_opaque: bool,
    /// A bit for each of 32 layers. The view shows the instances that are in any of them: see
    /// [`Appearance::layers`](crate::Appearance::layers). The default is 1.
    pub layers: u32,
    /// Overrides of what is otherwise chosen for the adapter.
    pub tuning: Tuning,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            error_px: 1.0,
            traversal: Traversal::default(),
            raster: Raster::default(),
            occlusion: true,
            frozen_camera: None,
            debug_view: DebugView::default(),
            outputs: Outputs::default(),
            lighting: Lighting::default(),
            shadows: Shadows::default(),
            ambient_occlusion: AmbientOcclusion::default(),
            floor: None,
            sections: Vec::new(),
            edges: false,
            grid: None,
            heights: [0.0, 1.0],
            transparent_background: false,
            bloom: 0.0,
            anti_aliasing: AntiAliasing::default(),
            all_opaque: false,
            layers: DEFAULT_LAYERS,
            tuning: Tuning::default(),
        }
    }
}

impl ViewSettings {
    /// Whether sections get caps and outlines. They need all of a mesh's clusters, and the counts that overdraw takes.
    pub(crate) fn has_caps(&self) -> bool {
        !self.sections.is_empty() && self.frozen_camera.is_none() && self.debug_view != DebugView::Overdraw
    }

    pub(crate) fn has_lines(&self) -> bool {
        self.has_caps() || self.edges || self.grid.is_some() || self.debug_view == DebugView::Wireframe
    }

    pub(crate) fn adapts_exposure(&self) -> bool {
        self.lighting.adapts_exposure && !self.debug_view.replaces_materials()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        for error in [self.error_px, self.shadows.error_texels] {
            ensure!(error >= 0.0 && error.is_finite(), "the allowed error is {error}; it must be 0 or more");
        }
        let lights = self.lighting.lights.len();
        ensure!(lights <= Lighting::MOST_LIGHTS, "there are {lights} lights; the limit is {}", Lighting::MOST_LIGHTS);
        let (lamps, radius) = (self.shadows.lamps, self.ambient_occlusion.radius);
        ensure!(
            lamps <= Shadows::MOST_LAMPS,
            "{lamps} lamps are to cast shadows; the limit is {}",
            Shadows::MOST_LAMPS
        );
        ensure!(
            radius > 0.0 && radius <= 1.0,
            "the radius of ambient occlusion is {radius}; it must be above 0, and at most 1"
        );
        ensure!((0.0..=1.0).contains(&self.bloom), "the bloom is {}; it must be from 0 to 1", self.bloom);
        let is_usable = |floor: Floor| floor.center.is_finite() && (0.0..1e30).contains(&floor.radius);
        ensure!(
            self.floor.into_iter().chain(self.grid).all(is_usable),
            "the floor's centre and radius must be finite, and the radius 0 or more; and so must the grid's"
        );
        ensure!(
            self.lighting.surroundings_turn.is_normalized(),
            "the turn of the surroundings must have a length of 1"
        );
        let sections = self.sections.len();
        ensure!(sections <= Section::MOST, "there are {sections} section planes; the limit is {}", Section::MOST);
        ensure!(self.heights.iter().all(|height| height.is_finite()), "the heights must be finite");
        self.frozen_camera.iter().try_for_each(Camera::validate)
    }
}

/// Both traversals select the same clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Traversal {
    /// One dispatch, whose workgroups drain a shared queue.
    #[default]
    Persistent,
    /// One dispatch for each level of the trees.
    Levels,
}

/// The choice between the compute rasteriser and the hardware's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Raster {
    /// By the size of a cluster's triangles on screen.
    #[default]
    Auto,
    /// Compute, except for clusters that cross the near plane or may have an edge over 120 pixels.
    Software,
    /// The hardware for all.
    Hardware,
}

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// Not at all.
    #[default]
    None,
    /// Frames are jittered and blended. The outputs are jittered too: see [`View::jitter`](crate::View::jitter).
    Temporal,
    /// Steps along edges are smoothed within one frame. It needs no history and leaves the outputs alone, but cannot
    /// recover what falls between the pixels' centres.
    Spatial,
}

/// For benchmarks and for tests of an adapter. `None` leaves the choice to Scree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// Workgroups of the persistent kernel, from 1 to 65,535.
    pub workgroups: Option<u32>,
    /// The loop iterations after which such a group gives up, at most 50,000. With 0 it does at once.
    pub step_budget: Option<u32>,
    /// How often it reads a claimed entry that is not written yet, at most 256.
    pub polls: Option<u32>,
    /// Makes the persistent kernel give up on queue slots before they are written, which is rare otherwise. The picture
    /// must stay the same, and [`Statistics::queue_repushed`](crate::Statistics::queue_repushed) counts them.
    pub abandons_slots: bool,
    /// The longest edge in pixels that [`Raster::Auto`] gives to the compute rasteriser, at most 120.
    pub software_edge_px: Option<f32>,
    /// The entries that each GPU list starts with.
    pub first_list_entries: Option<u32>,
    /// The entries that each may grow to. Past that, the error rises.
    pub most_list_entries: Option<u32>,
}
