//! The light and the effects that a picture gets unless a flag says otherwise. The web's viewer compiles this too.

use scree::{AntiAliasing, Light, LightKind, Lighting, Shadows, ViewSettings};

pub const ANTI_ALIASING: [(&str, AntiAliasing); 3] =
    [("none", AntiAliasing::None), ("spatial", AntiAliasing::Spatial), ("taa", AntiAliasing::Temporal)];
const BLOOM: f32 = 0.35;

pub fn turn_on_effects(settings: &mut ViewSettings) {
    settings.shadows.lamps = Shadows::MOST_LAMPS;
    settings.ambient_occlusion.enabled = true;
    settings.bloom = BLOOM;
}

pub fn is_sun(light: &Light) -> bool {
    light.kind == LightKind::Directional
}

/// With a scene's own lights. The first directional one becomes the sun, so that it casts shadows.
pub fn lighting(mut lights: Vec<Light>, is_studio: bool) -> Lighting {
    let mut lighting = if is_studio { Lighting::studio() } else { Lighting::default() };
    lights.truncate(Lighting::MOST_LIGHTS);
    lighting.adapts_exposure = lights.is_empty();
    if let Some(first) = lights.iter().position(is_sun) {
        let sun = lights.remove(first);
        lighting.sun_direction = -sun.direction;
        lighting.sun_color = sun.color;
    }
    lighting.lights = lights;
    lighting
}
