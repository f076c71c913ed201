//! Renderers, and the pictures that they give.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, anyhow};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use scree::headless::{self, Gpu, PictureFormat, Shot, Values};
use scree::scene::Link;
use scree::{Bounds, Intrinsics, Output, Progress, View, ViewSettings};

use crate::arguments::{self, Drawing, Space};
use crate::calls::{locked, long, short};
use crate::camera_file::{self, Shooting};
use crate::scenes::{Rows, Scene, affine, rows};
use crate::{parts, reports, series};

/// Size, focal lengths, centre, whether it is orthographic, pose, and near plane.
type Camera = ([u32; 2], [f64; 2], [f64; 2], bool, Rows, Option<f64>);

fn output_named(name: &str) -> anyhow::Result<Output> {
    Ok(match name {
        "depth" => Output::Depth,
        "normals" => Output::Normal,
        "albedo" => Output::Albedo,
        "ids" => Output::Instances,
        _ => anyhow::bail!("there is no output {name:?}; there are rgba, depth, normals, albedo and ids"),
    })
}

#[pyfunction]
pub fn read_cameras(py: Python, path: PathBuf, size: Option<[u32; 2]>) -> PyResult<Vec<Camera>> {
    let shootings = long(py, |_| camera_file::read(&path, size.map(Into::into), series::USUAL_SIZE))?;
    let camera = |Shooting { lens, world_from_camera }| {
        (lens.size.into(), lens.focal.into(), lens.center.into(), lens.is_orthographic, rows(world_from_camera), None)
    };
    Ok(shootings.into_iter().map(camera).collect())
}

/// What is on the GPU for the scene that was drawn last.
struct Stage {
    scene_number: u64,
    renderer: scree::Renderer,
    link: Link,
    view: View,
    settings: ViewSettings,
    bounds: Bounds,
    /// Of the instances' parts, as JSON, if it has been needed since they last changed.
    names: Option<Arc<str>>,
}

struct Device {
    gpu: Gpu,
    stage: Option<Stage>,
}

#[pyclass(frozen)]
pub struct Renderer {
    drawing: Drawing,
    light: Option<Space>,
    device: Mutex<Device>,
}

fn open(drawing: &Drawing) -> anyhow::Result<Device> {
    Ok(Device { gpu: Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?, stage: None })
}

#[pymethods]
impl Renderer {
    /// `flags` are those of `scree render`.
    #[new]
    fn new(py: Python, flags: Vec<String>, light_follows: Option<bool>) -> PyResult<Self> {
        long(py, |_| {
            let parsed = arguments::drawing_from(&Vec::from_iter(flags.iter().map(String::as_str)));
            let mut drawing = parsed.map_err(|usage| {
                let text = usage.to_string();
                anyhow!("{}", text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
            })?;
            series::fill_in(&mut drawing);
            let light = light_follows.map(|follows| if follows { Space::Camera } else { Space::World });
            Ok(Self { device: open(&drawing)?.into(), drawing, light })
        })
    }

    fn adapter(&self, py: Python) -> PyResult<String> {
        short(py, || Ok(locked(&self.device).gpu.name()))
    }

    fn render(&self, py: Python, scene: &Scene, camera: Camera, outputs: Vec<String>) -> PyResult<Picture> {
        long(py, |progress| {
            let arrays = outputs.iter().filter(|name| *name != "rgba").map(|name| output_named(name));
            let (arrays, mut device) = (arrays.collect::<anyhow::Result<Vec<_>>>()?, locked(&self.device));
            let first = self.draw(&mut device, scene, camera, &arrays, progress);
            let Some(loss) = series::failure_of(&device.gpu) else { return first };
            log::warn!("the graphics device is started anew. {loss}");
            *device = open(&self.drawing)?;
            self.draw(&mut device, scene, camera, &arrays, progress)
        })
    }
}

impl Renderer {
    fn draw(
        &self,
        Device { gpu, stage }: &mut Device,
        shown: &Scene,
        (size, focal, center, is_orthographic, pose, near): Camera,
        arrays: &[Output],
        progress: &Progress,
    ) -> anyhow::Result<Picture> {
        let mut scene = locked(&shown.scene);
        // Another scene gets another renderer, so that its instances count from 0.
        stage.take_if(|stage| stage.scene_number != shown.number);
        let stage = match stage {
            Some(stage) => stage,
            None => {
                let renderer = gpu.create_renderer(&self.drawing.renderer_settings())?;
                let (view, settings) = (renderer.create_view(size.into()), self.drawing.view_settings(&scene)?);
                let (scene_number, link, bounds) = (shown.number, Link::new(), Bounds::EMPTY);
                stage.insert(Stage { scene_number, renderer, link, view, settings, bounds, names: None })
            }
        };
        if stage.link.update(&mut scene, &mut stage.renderer)? {
            self.drawing.lights.follow(&scene, &OnceCell::new(), &mut stage.settings);
            stage.bounds = scene.shown_bounds();
            stage.names = None;
        }
        let list_names = || parts::names_of_instances(&scene, &stage.link).to_string().into();
        let names = arrays.contains(&Output::Instances).then(|| stage.names.get_or_insert_with(list_names).clone());

        let mut lens = Intrinsics::new(size.into(), focal.into(), center.into());
        lens.is_orthographic = is_orthographic;
        let camera = Shooting { lens, world_from_camera: affine(pose)? }.camera(stage.bounds, near)?;
        let mut settings = series::settings_for(&camera, &stage.settings, &self.drawing, self.light);
        settings.outputs = series::outputs_for(arrays);
        let shot = Shot::new(lens.size, camera, settings);
        let picture = gpu.shoot_in(&mut stage.renderer, &mut stage.view, &shot, progress)?;
        stage.renderer.take_streaming_error().map_or(Ok(()), Err)?;
        stage.settings.occlusion = series::is_worth_occlusion(picture.statistics());
        reports::warn_of_lacks(picture.statistics(), shot.settings.error_px);
        Ok(Picture { picture, names })
    }
}

#[pyclass(frozen)]
pub struct Picture {
    picture: headless::Picture,
    names: Option<Arc<str>>,
}

#[pymethods]
impl Picture {
    fn array<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyByteArray>> {
        if name == "rgba" {
            return Ok(PyByteArray::new(py, self.picture.pixels().as_flattened()));
        }
        let array = short(py, || {
            self.picture.output(output_named(name)?).ok().context(format!("{name} was not among the outputs"))
        })?;
        let bytes = match &array.values {
            Values::Floats(values) => bytemuck::cast_slice(values),
            Values::Integers(values) => bytemuck::cast_slice(values),
        };
        Ok(PyByteArray::new(py, bytes))
    }

    fn names(&self) -> Option<&str> {
        self.names.as_deref()
    }

    /// As a file of this name would hold it.
    fn encode(&self, py: Python, file: PathBuf) -> PyResult<Vec<u8>> {
        short(py, || {
            let format = PictureFormat::of(&file).filter(|&format| format != PictureFormat::Exr);
            Ok(self.picture.encode(
                format.with_context(|| format!("{}: a picture is saved as .png, .jpg or .tif", file.display()))?,
            )?)
        })
    }
}
