//! Cameras to and from `transforms.json`, as nerfstudio reads it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use scree::glam::{DAffine3, DMat4, DVec2, DVec4, UVec2};
use scree::{Bounds, Camera, Intrinsics, Output};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::text;

/// Depth is as precise at any near plane, so it need only be nearer than anything that is looked at.
const NEAR_SHARE: f64 = 1e-5;

/// A lens at a pose.
#[derive(Clone, Copy, Debug)]
pub struct Shooting {
    pub lens: Intrinsics,
    pub world_from_camera: DAffine3,
}

impl Shooting {
    pub fn of(camera: &Camera, size: UVec2) -> Self {
        Self { lens: camera.intrinsics(size), world_from_camera: camera.world_from_camera() }
    }

    /// The same view of a world that is scaled, and then moved.
    pub fn scaled(mut self, scale: f64, offset: scree::glam::DVec3) -> Self {
        self.world_from_camera.translation = self.world_from_camera.translation * scale + offset;
        if self.lens.is_orthographic {
            self.lens.focal /= scale;
        }
        self
    }

    /// With a target and a near plane that suit what it looks at.
    pub fn camera(&self, seen: Bounds, near: Option<f64>) -> Result<Camera> {
        let mut camera = Camera::calibrated(self.lens, &self.world_from_camera)?;
        if !seen.is_empty() && seen.size().length() > 0.0 {
            let (forward, radius) = (-self.world_from_camera.matrix3.z_axis.normalize(), seen.size().length() / 2.0);
            let depth = (seen.center() - camera.eye).dot(forward);
            camera.target = camera.eye + forward * depth.max(radius / 2.0);
            camera.near = f64::max((depth - radius) / 2.0, NEAR_SHARE * radius);
        }
        camera.near = near.unwrap_or(camera.near);
        Ok(camera)
    }
}

/// The key of a frame that names the file of an output.
pub fn key_of(output: Output) -> &'static str {
    match output {
        Output::Depth => "depth_file_path",
        Output::Normal => "normal_file_path",
        Output::Albedo => "albedo_file_path",
        _ => "ids_file_path",
    }
}

/// Without the names of any files. Each frame has its lens, unless all have one.
pub fn of(shootings: &[Shooting]) -> Value {
    let shared = shootings.first().map(|first| first.lens).filter(|lens| shootings.iter().all(|own| own.lens == *lens));
    let frame = |shooting: &Shooting| {
        let mut frame = if shared.is_some() { Map::new() } else { lens_json(shooting.lens) };
        frame.insert("transform_matrix".to_owned(), rows(shooting.world_from_camera));
        Value::from(frame)
    };
    let mut file = shared.map(lens_json).unwrap_or_default();
    file.insert("frames".to_owned(), shootings.iter().map(frame).collect());
    file.into()
}

pub fn rows(matrix: DAffine3) -> Value {
    // Adding zero clears the sign of one.
    json!(DMat4::from(matrix).transpose().to_cols_array_2d().map(|row| row.map(|value| value + 0.0)))
}

fn lens_json(Intrinsics { size, focal, center, is_orthographic, .. }: Intrinsics) -> Map<String, Value> {
    let model = if is_orthographic { "ORTHOPHOTO" } else { "OPENCV" };
    let values = [("w", json!(size.x)), ("h", json!(size.y)), ("camera_model", json!(model))];
    let lengths = [("fl_x", focal.x), ("fl_y", focal.y), ("cx", center.x), ("cy", center.y)];
    let lengths = lengths.map(|(key, value)| (key, json!(value)));
    values.into_iter().chain(lengths).map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The keys that may stand in a frame, or above all frames.
#[derive(Deserialize)]
struct Lens {
    w: Option<f64>,
    h: Option<f64>,
    fl_x: Option<f64>,
    fl_y: Option<f64>,
    cx: Option<f64>,
    cy: Option<f64>,
    /// In radians. NeRF's Blender scenes have only this.
    camera_angle_x: Option<f64>,
    camera_angle_y: Option<f64>,
    camera_model: Option<String>,
}

/// `size` is for a file that gives none. It scales the lenses of one that does.
pub fn read(path: &Path, size: Option<UVec2>, usual_size: UVec2) -> Result<Vec<Shooting>> {
    let read = || {
        let mut file: Map<String, Value> = serde_json::from_str(&text::decode(std::fs::File::open(path)?)?)?;
        let Some(Value::Array(frames)) = file.remove("frames") else { bail!("it has no list of \"frames\"") };
        ensure!(!frames.is_empty(), "its list of frames is empty");
        let of_frame = |(number, frame): (usize, Value)| {
            let mut keys = file.clone();
            keys.extend(serde_json::from_value::<Map<String, Value>>(frame)?);
            shooting(keys, size, usual_size).with_context(|| format!("frame {number}"))
        };
        frames.into_iter().enumerate().map(of_frame).collect::<Result<_>>()
    };
    read().with_context(|| path.display().to_string())
}

fn shooting(keys: Map<String, Value>, size: Option<UVec2>, usual_size: UVec2) -> Result<Shooting> {
    for key in ["k1", "k2", "k3", "k4", "p1", "p2", "distortion_params"] {
        let values = keys.get(key).map_or(&[][..], |own| own.as_array().map_or(std::slice::from_ref(own), |all| all));
        ensure!(
            values.iter().all(|value| value.is_null() || value.as_f64() == Some(0.0)),
            "its lens has distortion ({key}), which Scree does not draw; undistort the cameras, or set it to 0"
        );
    }
    let matrix = keys.get("transform_matrix").context("it has no \"transform_matrix\"")?;
    let rows = Vec::<[f64; 4]>::deserialize(matrix).ok();
    let world_from_camera = match rows.as_deref() {
        Some(&[x, y, z] | &[x, y, z, [0.0, 0.0, 0.0, 1.0]]) => {
            DAffine3::from_mat4(DMat4::from_cols(x.into(), y.into(), z.into(), DVec4::W).transpose())
        }
        _ => bail!("its \"transform_matrix\" must be four rows of four numbers, and the last row 0, 0, 0, 1"),
    };
    let lens = serde_path_to_error::deserialize::<_, Lens>(Value::from(keys))?.intrinsics(size, usual_size)?;
    Camera::calibrated(lens, &world_from_camera)?;
    Ok(Shooting { lens, world_from_camera })
}

impl Lens {
    fn intrinsics(&self, size: Option<UVec2>, usual_size: UVec2) -> Result<Intrinsics> {
        let own_size = match (self.w, self.h) {
            (Some(w), Some(h)) => DVec2::new(w, h),
            (None, None) if self.fl_x.or(self.fl_y).is_none() || size.is_some() => {
                size.unwrap_or(usual_size).as_dvec2()
            }
            _ => bail!("it needs both \"w\" and \"h\""),
        };
        ensure!(
            own_size.as_uvec2().as_dvec2() == own_size && own_size.min_element() > 0.0,
            "\"w\" and \"h\" must be whole numbers above 0"
        );
        let from_angle = |angle: Option<f64>, side: f64| angle.map(|angle| 0.5 * side / (0.5 * angle).tan());
        let fl_x = self.fl_x.or(from_angle(self.camera_angle_x, own_size.x));
        let fl_y = self.fl_y.or(from_angle(self.camera_angle_y, own_size.y));
        let (fl_x, fl_y) =
            fl_x.or(fl_y).zip(fl_y.or(fl_x)).context("it has neither \"fl_x\" nor \"camera_angle_x\"")?;
        let center = DVec2::new(self.cx.unwrap_or(own_size.x / 2.0), self.cy.unwrap_or(own_size.y / 2.0));

        let size = size.unwrap_or(own_size.as_uvec2());
        scree::headless::Shot::check_size(size)?;
        let scale = size.as_dvec2() / own_size;
        let mut lens = Intrinsics::new(size, DVec2::new(fl_x, fl_y) * scale, center * scale);
        lens.is_orthographic = match self.camera_model.as_deref() {
            None | Some("OPENCV" | "PINHOLE" | "SIMPLE_PINHOLE" | "SIMPLE_RADIAL" | "RADIAL") => false,
            Some("ORTHOPHOTO") => true,
            Some(other) => bail!("its camera model is {other:?}; Scree draws \"OPENCV\" and \"ORTHOPHOTO\""),
        };
        Ok(lens)
    }
}
