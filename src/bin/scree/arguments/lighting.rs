//! The flags for light and what lies around a scene, and what it gets without them.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scree::glam::{DVec3, Vec3};
use scree::scene::Scene;
use scree::{Bounds, DebugView, Environment, Floor, Lighting, Shadows, ViewSettings};

use super::values;
use crate::staging;

/// Their bounds are found anew with each change.
const MOST_NODES_ON_FLOOR: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Background {
    Sky,
    Studio,
    Transparent,
    Color(Vec3),
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Light")]
pub struct Lights {
    /// Leave out shadows
    #[arg(long)]
    no_shadows: bool,
    /// How far from the camera shadows reach; less saves time [default: the whole scene]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    shadow_distance: Option<f64>,
    /// How many point and spot lights cast shadows
    #[arg(long, value_name = "N", default_value_t = Shadows::MOST_LAMPS, value_parser = clap::value_parser!(u32).range(..=i64::from(Shadows::MOST_LAMPS)))]
    lamp_shadows: u32,
    /// Leave out ambient occlusion
    #[arg(long)]
    no_ao: bool,
    /// `sky` or `studio`, each with its light; `transparent`; or a colour as #RRGGBB [default: studio for a single model, else sky]
    #[arg(long, value_name = "WHAT", value_parser = background)]
    pub background: Option<Background>,
    /// Draw a grid on the ground below the scene
    #[arg(long)]
    pub ground_grid: bool,
    /// The heights that `--view height` shows as blue and as red [default: the scene's lowest and highest]
    #[arg(long, value_name = "LOW,HIGH", value_parser = values::range, allow_hyphen_values = true)]
    pub heights: Option<[f64; 2]>,
    /// Light the scene with this panorama, in place of the sun and the sky
    #[arg(long, value_name = "F.hdr")]
    pub environment: Option<PathBuf>,
    /// The direction toward the sun; it then has its real size, and shines in a panorama too
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub sun: Option<DVec3>,
    /// What multiplies all light [default: what suits the picture; 1 in a scene with its own light]
    #[arg(long, value_name = "FACTOR", value_parser = values::positive)]
    pub exposure: Option<f64>,
}

fn background(text: &str) -> Result<Background, String> {
    let digits = text
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    match (text, digits.and_then(|digits| u32::from_str_radix(digits, 16).ok())) {
        ("sky", _) => Ok(Background::Sky),
        ("studio", _) => Ok(Background::Studio),
        ("transparent", _) => Ok(Background::Transparent),
        (_, Some(color)) => {
            let [_, red, green, blue] = color.to_be_bytes().map(ecolor::linear_f32_from_gamma_u8);
            Ok(Background::Color(Vec3::new(red, green, blue)))
        }
        _ => Err("expected sky, studio, transparent, or a colour such as #ffffff".to_owned()),
    }
}

impl Background {
    /// As its flag takes it.
    pub fn text(self) -> String {
        match self {
            Self::Sky => "sky".to_owned(),
            Self::Studio => "studio".to_owned(),
            Self::Transparent => "transparent".to_owned(),
            Self::Color(color) => {
                let [red, green, blue] = color.to_array().map(ecolor::gamma_u8_from_linear_f32);
                format!("#{red:02x}{green:02x}{blue:02x}")
            }
        }
    }
}

impl Lights {
    pub fn apply(&self, scene: &Scene, settings: &mut ViewSettings) -> Result<()> {
        let panorama = self.environment.as_ref().or(scene.settings().environment.as_ref());
        settings.lighting.environment = panorama.map(Environment::open).transpose()?;
        staging::turn_on_effects(settings);
        settings.shadows.enabled = !self.no_shadows;
        settings.shadows.distance = self.shadow_distance;
        settings.shadows.lamps = self.lamp_shadows;
        settings.ambient_occlusion.enabled &= !self.no_ao;
        self.follow(scene, &OnceCell::new(), settings);
        Ok(())
    }

    /// Brings what depends on the scene up to date.
    ///
    /// `bounds` are the scene's, if they have been needed since it last changed.
    pub fn follow(&self, scene: &Scene, bounds: &OnceCell<Bounds>, settings: &mut ViewSettings) {
        let bounds = || *bounds.get_or_init(|| scene.bounds());
        let lights: Vec<_> = scene.lights().take(Lighting::MOST_LIGHTS).collect();
        let environment = settings.lighting.environment.take();
        let has_own_light = environment.is_some() || !lights.is_empty();
        let is_studio = match self.background {
            Some(Background::Sky) => false,
            Some(Background::Studio) => true,
            _ => scene.settings().studio && !has_own_light,
        };
        let has_sun = self.sun.is_some() || lights.iter().any(staging::is_sun);
        let mut lighting = staging::lighting(lights, is_studio);
        if environment.is_some() && !has_sun {
            lighting.sun_color = Vec3::ZERO;
        }
        if let Some(sun) = self.sun {
            // Whoever places the sun wants the shadows of one.
            lighting.sun_size = Lighting::default().sun_size;
            lighting.sun_direction = sun.as_vec3();
        }
        if let Some(Background::Color(color)) = self.background {
            lighting.background = Some(color);
        }
        let exposure = self.exposure.map(|exposure| exposure as f32).or(scene.settings().exposure);
        lighting.exposure = exposure.unwrap_or(1.0);
        lighting.adapts_exposure &= exposure.is_none() && environment.is_none();
        lighting.environment = environment;
        settings.lighting = lighting;
        // Its shade is a shadow too, whichever effect draws it.
        let has_floor = is_studio && settings.shadows.enabled && scene.nodes().nth(MOST_NODES_ON_FLOOR).is_none();
        settings.transparent_background = self.background == Some(Background::Transparent);
        settings.floor = (has_floor && !settings.transparent_background).then(|| Floor::under(bounds())).flatten();
        settings.grid = self.ground_grid.then(|| Floor::under(bounds())).flatten();
        settings.sections = scene.sections();
        if settings.debug_view == DebugView::Height && !bounds().is_empty() {
            settings.heights = self.heights.unwrap_or([bounds().min.y, bounds().max.y]);
        }
    }
}
