//! Cameras and views, to and from their JSON.

use glam::DVec3;

use super::json;
use crate::camera::{Camera, Projection};
use crate::error::{Fault, ensure};
use crate::scene::camera_path::CameraPath;
use crate::scene::settings::Settings;
use crate::scene::text::literal::is_default;

pub(super) fn view(source: &json::View) -> Camera {
    let plain = Camera::looking_at(source.eye.into(), source.target.into());
    let orthographic = source.ortho_height.map(|height| Projection::Orthographic { height });
    let pinhole = source.fov_y.map(|fov_y| Projection::Perspective { fov_y });
    Camera {
        up: source.up.map_or(plain.up, DVec3::from),
        projection: orthographic.or(pinhole).unwrap_or(plain.projection),
        near: source.near.unwrap_or(plain.near),
        lens_shift: source.lens_shift.into(),
        pixel_aspect: source.pixel_aspect.unwrap_or(1.0),
        ..plain
    }
}

pub(super) fn view_json(name: &str, camera: &Camera) -> json::View {
    let (fov_y, ortho_height) = match camera.projection {
        Projection::Perspective { fov_y } => (Some(fov_y), None),
        Projection::Orthographic { height } => (None, Some(height)),
    };
    json::View {
        name: name.to_owned(),
        eye: camera.eye.into(),
        target: camera.target.into(),
        up: (camera.up != DVec3::Y).then(|| camera.up.into()),
        fov_y,
        ortho_height,
        near: Some(camera.near),
        lens_shift: camera.lens_shift.into(),
        pixel_aspect: Some(camera.pixel_aspect).filter(|&aspect| aspect != 1.0),
    }
}

pub(super) fn path(source: &json::Camera) -> Result<CameraPath, Fault> {
    let json::Camera { fov_y, near, ortho_height, up, lens_shift, pixel_aspect, .. } = *source;
    ensure!(source.node.is_some() || !source.path.is_empty(), "the camera's path has no key");
    let mut keys = source.path.iter().map(|key| (key.eye, key.target));
    let (eye, target) = keys.next().unwrap_or(([0.0; 3], DVec3::NEG_Z.into()));
    let first =
        json::View { name: String::new(), eye, target, up, fov_y, ortho_height, near, lens_shift, pixel_aspect };
    let mut path = CameraPath::from(view(&first));
    keys.for_each(|(eye, target)| path.push(eye.into(), target.into()));
    Ok(path)
}

pub(super) fn camera_json(settings: &Settings) -> Option<json::Camera> {
    let node = settings.camera_node.map(Into::into);
    let Some(path) = &settings.camera else {
        return Some(json::Camera { node, ..Default::default() }).filter(|camera| !is_default(camera));
    };
    let json::View { fov_y, near, ortho_height, up, lens_shift, pixel_aspect, .. } = view_json("", &path.start);
    let path = path.keys().map(|key| json::Key { eye: key.eye.into(), target: key.target.into() }).collect();
    Some(json::Camera { fov_y, near, ortho_height, up, lens_shift, pixel_aspect, node, path })
}
