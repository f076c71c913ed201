//! `site.json`: a scene without its behaviours, as the web's viewer takes it. That has no scenes, since they need the bake.

use scree::glam::{DAffine3, DVec3, Vec3};
use scree::{Bounds, Camera, DebugView, Floor, Light, LightKind, Lighting, Projection, Section, Sky, ViewSettings};
use serde::{Deserialize, Serialize};

use crate::staging;

pub const VERSION: u32 = 1;
/// Twelve `f32`: three axes and a translation. They count from the run's first instance, so they hold far from the origin too.
pub const COPY_BYTES: usize = 48;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub scree_site: u32,
    pub models: Vec<Model>,
    /// The scene's nodes, and those of their models. Parents come first.
    pub parts: Vec<Part>,
    pub runs: Vec<Run>,
    /// The copies of all runs, in order.
    pub copies_file: Option<String>,
    pub bounds: [DVec3; 2],
    pub look: Look,
    pub camera: Option<Viewpoint>,
    pub bookmarks: Vec<Bookmark>,
    pub sections: Vec<Plane>,
    pub marks: Vec<Mark>,
    pub unit: Option<String>,
    /// To the coordinates that a user is shown.
    pub file_from_world: DAffine3,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    pub file: String,
    /// Whether the runs name the meshes of its parts.
    pub by_parts: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub parent: Option<usize>,
    pub is_hidden: bool,
}

/// Instances of one mesh that look alike.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub model: usize,
    pub mesh: usize,
    pub part: usize,
    /// Of the first.
    pub transform: DAffine3,
    /// How many more there are.
    pub copies: usize,
    pub double_sided: Option<bool>,
    pub tint: Vec3,
    pub ghost_color: Option<[f32; 4]>,
    /// If its model has clips.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<Motion>,
}

/// What it takes to pose a run.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion {
    /// Of the model. It shows the run's mesh.
    pub node: usize,
    /// Of the first instance.
    pub world_from_model: DAffine3,
    /// Which of its node's copies that is.
    pub first_copy: usize,
    pub playing: Option<Playing>,
}

/// A clip that plays when the scene opens.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Playing {
    pub clip: usize,
    pub time: f64,
    pub speed: f64,
    pub is_looping: bool,
    /// The run's instances take turns at this many places in the clip.
    pub phases: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    pub name: String,
    pub camera: Viewpoint,
}

/// A camera. It is orthographic if it has a height.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Viewpoint {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: Option<DVec3>,
    pub fov: Option<f64>,
    pub height: Option<f64>,
    pub near: Option<f64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Plane {
    pub normal: DVec3,
    pub distance: f64,
}

/// A measurement or a note.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub kind: String,
    /// In the world.
    pub points: Vec<DVec3>,
    /// What stands beside it in the picture.
    pub text: String,
    pub note: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Look {
    is_studio: bool,
    sun_direction: Vec3,
    sun_color: Vec3,
    sun_size: f32,
    exposure: f32,
    adapts_exposure: bool,
    background: Option<Vec3>,
    lamps: Vec<Lamp>,
    shadows: bool,
    shadow_distance: Option<f64>,
    lamp_shadows: u32,
    ambient_occlusion: bool,
    floor: bool,
    grid: bool,
    edges: bool,
    opaque: bool,
    error_px: f32,
    view: String,
    heights: [f64; 2],
}

#[derive(Clone, Serialize, Deserialize)]
struct Lamp {
    is_directional: bool,
    /// Of a spot: the inner and the outer.
    angles: Option<[f32; 2]>,
    color: Vec3,
    position: DVec3,
    direction: Vec3,
    range: Option<f32>,
    radius: f32,
}

pub fn encode_copy(first_from_copy: DAffine3) -> impl Iterator<Item = u8> {
    first_from_copy.to_cols_array().into_iter().flat_map(|value| (value as f32).to_le_bytes())
}

pub fn decode_copy(bytes: &[u8; COPY_BYTES]) -> DAffine3 {
    let values = bytes.as_chunks().0;
    DAffine3::from_cols_array(&std::array::from_fn(|number| f32::from_le_bytes(values[number]).into()))
}

impl Manifest {
    pub fn empty(bounds: Bounds, look: Look) -> Self {
        Self {
            scree_site: VERSION,
            models: Vec::new(),
            parts: Vec::new(),
            runs: Vec::new(),
            copies_file: None,
            bounds: [bounds.min, bounds.max],
            look,
            camera: None,
            bookmarks: Vec::new(),
            sections: Vec::new(),
            marks: Vec::new(),
            unit: None,
            file_from_world: DAffine3::IDENTITY,
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.bounds[0], max: self.bounds[1] }
    }
}

impl Viewpoint {
    pub fn of(camera: &Camera) -> Self {
        let Camera { eye, target, up, projection, near, .. } = *camera;
        let fov = if let Projection::Perspective { fov_y } = projection { Some(fov_y) } else { None };
        Self { eye, target, up: Some(up), fov, height: fov.is_none().then(|| camera.height_at(1.0)), near: Some(near) }
    }

    /// Without a near plane of its own, that is at this share of the way to the target.
    pub fn camera(&self, near_share: f64) -> scree::Result<Camera> {
        let mut camera = Camera::looking_at(self.eye, self.target);
        let pinhole = self.fov.map_or(camera.projection, |fov_y| Projection::Perspective { fov_y });
        camera.projection = self.height.map_or(pinhole, |height| Projection::Orthographic { height });
        camera.up = self.up.unwrap_or(camera.up);
        camera.near = self.near.unwrap_or(near_share * self.eye.distance(self.target));
        camera.validate().map(|()| camera)
    }
}

impl Plane {
    pub fn of(section: &Section) -> Self {
        Self { normal: section.normal(), distance: section.distance() }
    }

    pub fn section(&self) -> scree::Result<Section> {
        Section::new(self.normal, self.distance)
    }
}

impl Look {
    pub fn of(settings: &ViewSettings) -> Self {
        let lighting = &settings.lighting;
        // A panorama is left behind, and the sun then has to shine.
        let lacks_light = lighting.environment.is_some() && lighting.sun_color == Vec3::ZERO;
        Self {
            is_studio: lighting.sky == Sky::Studio,
            sun_direction: lighting.sun_direction,
            sun_color: if lacks_light { Lighting::default().sun_color } else { lighting.sun_color },
            sun_size: lighting.sun_size,
            exposure: lighting.exposure,
            adapts_exposure: lighting.adapts_exposure,
            background: lighting.background,
            lamps: lighting.lights.iter().map(Lamp::of).collect(),
            shadows: settings.shadows.enabled,
            shadow_distance: settings.shadows.distance,
            lamp_shadows: settings.shadows.lamps,
            ambient_occlusion: settings.ambient_occlusion.enabled,
            floor: settings.floor.is_some(),
            grid: settings.grid.is_some(),
            edges: settings.edges,
            opaque: settings.all_opaque,
            error_px: settings.error_px,
            view: settings.debug_view.name().to_owned(),
            heights: settings.heights,
        }
    }

    /// For a scene in this box.
    pub fn settings(&self, bounds: Bounds) -> ViewSettings {
        let mut settings = ViewSettings::default();
        staging::turn_on_effects(&mut settings);
        settings.lighting = staging::lighting(Vec::new(), self.is_studio);
        settings.lighting.sun_direction = self.sun_direction;
        settings.lighting.sun_color = self.sun_color;
        settings.lighting.sun_size = self.sun_size;
        settings.lighting.exposure = self.exposure;
        settings.lighting.adapts_exposure = self.adapts_exposure;
        settings.lighting.background = self.background;
        settings.lighting.lights = self.lamps.iter().map(Lamp::light).collect();
        settings.shadows.enabled = self.shadows;
        settings.shadows.distance = self.shadow_distance;
        settings.shadows.lamps = self.lamp_shadows;
        settings.ambient_occlusion.enabled = self.ambient_occlusion;
        settings.floor = Floor::under(bounds).filter(|_| self.floor);
        settings.grid = Floor::under(bounds).filter(|_| self.grid);
        settings.edges = self.edges;
        settings.all_opaque = self.opaque;
        settings.error_px = self.error_px;
        settings.debug_view = DebugView::ALL.iter().copied().find(|view| view.name() == self.view).unwrap_or_default();
        settings.heights = self.heights;
        settings
    }
}

impl Lamp {
    fn of(light: &Light) -> Self {
        let Light { kind, color, position, direction, range, radius, .. } = *light;
        let angles = if let LightKind::Spot { inner_angle, outer_angle } = kind {
            Some([inner_angle, outer_angle])
        } else {
            None
        };
        let range = range.is_finite().then_some(range);
        Self { is_directional: kind == LightKind::Directional, angles, color, position, direction, range, radius }
    }

    fn light(&self) -> Light {
        let kind = match self.angles {
            Some([inner_angle, outer_angle]) => LightKind::Spot { inner_angle, outer_angle },
            None if self.is_directional => LightKind::Directional,
            None => LightKind::Point,
        };
        let mut light = Light::new(kind, self.color);
        light.position = self.position;
        light.direction = self.direction;
        light.range = self.range.unwrap_or(f32::INFINITY);
        light.radius = self.radius;
        light
    }
}
