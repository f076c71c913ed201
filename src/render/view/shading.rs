//! What a view keeps to light its picture: shadows, lamps, and the history of anti-aliasing.

use glam::UVec2;

use super::lamps::Lamps;
use super::receivers::Receivers;
use super::targets::{self, LightRange, ViewTexture};
use super::temporal::{PictureInputs, Temporal};
use crate::camera::Camera;
use crate::render::culling::Optics;
use crate::render::gpu::{self, Bindings, Slot, Switch, Variant};
use crate::render::settings::{AntiAliasing, ColorTarget, Output, Outputs, Sky, ViewSettings};
use crate::render::shadows::ShadowRun;
use crate::render::world::{MaterialKinds, World};

pub(crate) struct Shading {
    pub shadows: ShadowRun,
    /// A report has told of shadows that were not yet what they will be.
    pub have_shadows_changed: bool,
    pub receivers: Option<Receivers>,
    pub lamps: Lamps,
    /// The exposure that the GPU has chosen.
    pub metered: wgpu::Buffer,
    pub temporal: Temporal,
    /// Those that the frame lights its picture for.
    pub ranges: Vec<LightRange>,
    /// What the frame's materials need.
    pub kinds: MaterialKinds,
    /// The frame differs from the one before in at most its sample and the tiles that are resident.
    pub is_unmoved: bool,
    /// Of the frame before, but for those.
    inputs: Option<PictureInputs>,
}

impl Shading {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            shadows: ShadowRun::new(device),
            have_shadows_changed: false,
            receivers: None,
            lamps: Lamps::new(device),
            metered: gpu::storage_buffer(device, "exposure", 0),
            temporal: Temporal::default(),
            ranges: Vec::new(),
            kinds: MaterialKinds::default(),
            is_unmoved: false,
            inputs: None,
        }
    }

    pub fn plan_lamps_and_shadows(&mut self, world: &World, settings: &ViewSettings, optics: &Optics, size: UVec2) {
        let may_be_lit = settings.debug_view.is_lit() || settings.outputs.hdr || self.receivers.is_some();
        self.shadows.prepare(world, settings, optics, size, may_be_lit);
        self.lamps.prepare(&world.device, settings.lighting.lights.len(), size);
    }

    /// Whether the frame lights anything with its lamps, or draws their shadows.
    pub fn culls_lamps(&self, settings: &ViewSettings) -> bool {
        !settings.lighting.lights.is_empty() && (self.shadows.is_used || !self.ranges.is_empty())
    }

    fn is_anti_aliased(&self, settings: &ViewSettings) -> bool {
        !self.ranges.is_empty() && settings.anti_aliasing != AntiAliasing::None
    }

    /// Whether nothing shows but where a solid surface is.
    fn is_sparse(&self, settings: &ViewSettings) -> bool {
        let shows_more =
            settings.floor.is_some() || settings.has_lines() || self.kinds.layers || self.has_bloom(settings);
        settings.transparent_background && !shows_more
    }

    pub fn has_bloom(&self, settings: &ViewSettings) -> bool {
        settings.bloom > 0.0
            && self.kinds.emission
            && !self.ranges.is_empty()
            && !settings.debug_view.replaces_materials()
    }

    /// Chooses what is lit, and where anti-aliasing takes its sample.
    pub fn plan_light(&mut self, world: &World, settings: &ViewSettings, camera: &Camera, has_color_target: bool) {
        self.kinds = world.material_kinds();
        self.kinds.masks &= !settings.all_opaque;
        self.kinds.layers &= !settings.all_opaque;

        let display = (has_color_target && settings.debug_view.is_lit()).then_some(LightRange::Display);
        let ranges: Vec<_> = display.into_iter().chain(settings.outputs.hdr.then_some(LightRange::Linear)).collect();
        if ranges.iter().any(|range| !self.ranges.contains(range)) {
            self.temporal.forget();
        }
        self.ranges = ranges;
        let inputs = PictureInputs {
            camera: *camera,
            settings: settings.clone(),
            instance_changes: world.instances.changes.count,
            residency_version: world.streamer.geometry.version,
        };
        self.is_unmoved = self.inputs.replace(inputs.clone()) == self.inputs;
        if !self.ranges.is_empty() && settings.anti_aliasing == AntiAliasing::Temporal {
            let inputs = PictureInputs { residency_version: world.streamer.version(), ..inputs };
            self.temporal.advance(inputs, std::mem::take(&mut self.have_shadows_changed));
        } else {
            self.temporal = Temporal::default();
        }
    }

    /// Those that the frame writes.
    pub fn textures(
        &self,
        settings: &ViewSettings,
        color: Option<&ColorTarget>,
        size: UVec2,
        whole_size: UVec2,
    ) -> Vec<ViewTexture> {
        let (outputs, kinds) = (settings.outputs, self.kinds);
        let (is_lit, is_temporal) = (!self.ranges.is_empty(), self.temporal.is_on());
        let wants_glow = outputs.emission || outputs.occlusion;
        // A frame that shows nothing is there to load what later ones will, and it is the base pass that asks for tiles.
        let warms_up = kinds.maps && outputs == Outputs::default();
        let g_buffer = outputs.g_buffer || color.is_some() || is_lit || wants_glow || warms_up;
        let choices = [
            (ViewTexture::Output(Output::Depth), outputs.depth),
            (ViewTexture::Output(Output::Stencil), outputs.stencil),
            (ViewTexture::Output(Output::Velocity), outputs.velocity || is_temporal),
            (ViewTexture::Output(Output::Instances), outputs.instances),
            (ViewTexture::Output(Output::Albedo), g_buffer),
            (ViewTexture::Output(Output::Normal), g_buffer),
            (ViewTexture::Output(Output::Occlusion), outputs.occlusion),
            (ViewTexture::Output(Output::Hdr), outputs.hdr),
            (ViewTexture::Output(Output::Sunlight), self.receivers.is_some()),
            (ViewTexture::RawOpenness, is_lit && settings.ambient_occlusion.enabled),
            (ViewTexture::Openness, is_lit && settings.ambient_occlusion.enabled),
            (ViewTexture::MaterialDepth, g_buffer && (kinds.colors || kinds.maps)),
            (ViewTexture::GLOW, wants_glow || (is_lit && kinds.glow)),
            (ViewTexture::Gloss, (is_lit || warms_up) && kinds.gloss),
            (ViewTexture::Lines, (is_lit || color.is_some()) && settings.has_lines()),
            (ViewTexture::LayerColors, is_lit && kinds.layers),
            (ViewTexture::LayerDensities, is_lit && kinds.layers),
            (ViewTexture::LayerBends, is_lit && kinds.layers && kinds.refraction),
            (ViewTexture::Lit, self.is_anti_aliased(settings)),
        ];
        let chosen = choices.into_iter().filter_map(|(texture, is_wanted)| is_wanted.then_some(texture));
        let histories = self
            .ranges
            .iter()
            .filter(|_| is_temporal)
            .flat_map(|&range| [false, true].map(|turn| ViewTexture::History(range, turn)));
        let picture = color.filter(|color| color.needs_composite(size)).map(|color| ViewTexture::Picture(color.format));
        let bloom = targets::bloom_levels(whole_size).filter(|_| self.has_bloom(settings)).map(ViewTexture::Bloom);
        chosen.chain(histories).chain(picture).chain(bloom).collect()
    }

    pub fn bind(&self, bindings: &mut Bindings) {
        bindings.buffer(&[Slot::ShadowFrame], &self.shadows.uniform);
        if let Some(receivers) = &self.receivers {
            bindings.texture(Slot::Receivers, &receivers.depth);
        }
        bindings.buffer(&[Slot::Metered], &self.metered);
        self.lamps.bind(bindings);
    }

    pub fn specialize(&self, variant: Variant, settings: &ViewSettings) -> Variant {
        variant
            .with(Switch::Shadows, self.shadows.is_used)
            .with(Switch::Lamps, !settings.lighting.lights.is_empty())
            .with(Switch::Environment, settings.lighting.environment.is_some())
            .with(Switch::Studio, settings.lighting.sky == Sky::Studio || settings.floor.is_some())
            .with(Switch::AmbientOcclusion, settings.ambient_occlusion.enabled)
            .with(Switch::Glow, self.kinds.glow)
            .with(Switch::Gloss, self.kinds.gloss)
            .with(Switch::Layers, self.kinds.layers)
            .with(Switch::Lines, settings.has_lines())
            .with(Switch::Clay, settings.debug_view.replaces_materials())
            .with(Switch::Sparse, self.is_sparse(settings))
            .with(Switch::AntiAliased, self.is_anti_aliased(settings))
    }
}
