//! A shape or an operation that is being adjusted. Each change is worked out and baked in the background, and previewed.

mod export;
mod operation;
mod source;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use scree::glam::{DAffine3, DVec3};
use scree::scene::{Node, NodeId, Scene, Volume};
use scree::{Asset, Model, Progress, Ray, Task};

pub use export::Export;
pub use operation::{Operation, TriangleEdit};
use source::{Source, Stored};

use crate::viewer::core::background;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::{Document, forget_if_modelled, free_name};
use crate::viewer::core::rig::Rig;

/// What the result becomes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Editable,
    Baked,
    Volume,
}

pub struct Product {
    pub model: Model,
    asset: Asset,
    pub is_closed: bool,
}

/// The node that an operation is for.
struct Original {
    node: NodeId,
    stored: Stored,
    mesh: String,
    is_z_up: bool,
    world_from_model: DAffine3,
    /// Unpacked by the first piece of work, and kept for the later ones.
    source: Option<Arc<Source>>,
}

type Work = Task<(Option<Arc<Source>>, Result<Product>)>;

pub struct Draft {
    pub title: &'static str,
    pub operation: Operation,
    pub form: Form,
    /// Where a shape stands.
    pub place: DVec3,
    /// If it stands on a surface: how far its place is above that, so that it stays on it as it grows.
    lift: Option<f64>,
    /// The size of the original, for the steps of lengths.
    pub scale: f64,
    /// Of the latest work that has ended.
    pub outcome: Option<Result<Product>>,
    name: String,
    original: Option<Original>,
    work: Option<Work>,
    /// What the latest work was started for.
    started: Option<Operation>,
    /// Where the preview shows the latest outcome, and its node.
    shown: Option<(DVec3, NodeId)>,
}

impl Draft {
    pub fn is_working(&self) -> bool {
        self.work.is_some() || self.started != Some(self.operation)
    }

    pub fn can_accept(&self) -> bool {
        let product = self.outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
        !self.is_working() && product.is_some_and(|product| product.is_closed || self.form != Form::Volume)
    }

    /// A click stands a shape on the surface there, or chooses an operation's triangle.
    pub fn point_at(&mut self, scene: &Scene, ray: &Ray) -> Result<()> {
        if let Some(original) = &self.original {
            let inward = original.world_from_model.inverse();
            self.operation
                .aim(Ray::new(inward.transform_point3(ray.at(0.0)), inward.transform_vector3(ray.direction())));
        } else if let Some((_, own)) = self.shown
            && let Some(hit) = scene.trace_where(ray, |id, node| id != own && node.volume.is_none())?
        {
            let lift = self.place.y - scene.bounds_of(own).min.y;
            self.place = hit.point + DVec3::Y * lift;
            self.lift = Some(lift);
        }
        Ok(())
    }

    fn start_work(&mut self) {
        let (operation, original) =
            (self.operation, self.original.as_ref().map(|own| (own.stored.clone(), own.source.clone())));
        self.started = Some(operation);
        self.work = Some(background::spawn(move |progress| {
            let source = original.map(|(stored, source)| source.map_or_else(|| Source::of(&stored).map(Arc::new), Ok));
            Ok(match source.transpose() {
                Ok(source) => (source.clone(), make(operation, source.as_deref(), progress)),
                Err(error) => (None, Err(error)),
            })
        }));
    }

    /// Gives the node that shows the product.
    fn put(&self, scene: &mut Scene, form: Form) -> Result<NodeId> {
        let Some(Ok(Product { model, asset, .. })) = &self.outcome else { anyhow::bail!("there is no result yet") };
        // Under a new name, since other nodes may show the old mesh.
        let mesh = free_name(&self.name, |name| scene.meshes().any(|own| own == name));
        match form {
            Form::Baked => scene.add_mesh(&mesh, asset.clone())?,
            Form::Editable | Form::Volume => scene.add_editable_mesh(&mesh, model.clone(), asset.clone())?,
        }
        scene.set_z_up(&mesh, self.original.as_ref().is_some_and(|original| original.is_z_up))?;
        let id = match &self.original {
            Some(original) => original.node,
            None => scene.add(Node::named(&mesh).at(self.place))?,
        };
        scene.change(id, |node| {
            (node.mesh, node.volume) =
                (Some(mesh), (form == Form::Volume).then(|| node.volume.unwrap_or(Volume::default())));
        })?;
        if let Some(original) = &self.original {
            forget_if_modelled(scene, &original.mesh);
        }
        Ok(id)
    }
}

/// The surface that the pivot lies on or hovers over, or the terrain that it lies under.
fn ground_near(scene: &Scene, rig: &Rig) -> Result<Option<DVec3>> {
    let (above, far) = (rig.pivot + DVec3::Y * rig.reach / 100.0, DVec3::Y * rig.reach);
    let below = scene.trace(&Ray::between(above, above - far))?.filter(|hit| !hit.is_back);
    let over = scene.trace_where(&Ray::between(above, above + far), |_, node| node.terrain.is_some())?;
    Ok(over.or(below).map(|hit| hit.point))
}

fn make(operation: Operation, source: Option<&Source>, progress: &Progress) -> Result<Product> {
    let (model, is_closed) = operation.apply(source, &progress.stage(0.0..0.5))?;
    ensure!(model.triangle_count() > 0, "no triangle would be left");
    let asset = scree::bake_with_progress(&model, &Default::default(), &progress.stage(0.5..1.0))?;
    Ok(Product { model, asset, is_closed })
}

impl Draft {
    /// A shape on the ground at the pivot, or an operation on the selection.
    pub fn begin(command: Command, scene: &Scene, selection: Option<NodeId>, rig: &Rig) -> Result<Self> {
        let (mut name, mut scale, mut form, mut original) =
            (command.label().to_lowercase(), rig.reach / 4.0, Form::Editable, None);
        if Operation::of(command, 1.0).is_some_and(|operation| !operation.is_shape()) {
            let id = selection.context("nothing is selected")?;
            let (mesh, node) =
                scene.node(id).and_then(|node| Some((node.mesh.as_ref()?, node))).context("it has no mesh")?;
            let stored = Stored::of(scene, id, mesh)?;
            // A prefab's meshes have its name and a slash before their own.
            (name, scale) = (mesh.rsplit('/').next().unwrap_or(mesh).to_owned(), stored.size());
            form = if node.volume.is_some() { Form::Volume } else { Form::Editable };
            let world_from_model =
                source::world_from_model(scene, id).next().context("it shows no copy of its mesh")?;
            original = Some(Original {
                node: id,
                stored,
                mesh: mesh.clone(),
                is_z_up: scene.is_z_up(mesh),
                world_from_model,
                source: None,
            });
        }
        // A round number, so that the lengths that follow from it are easy to read.
        let scale = 10f64.powf(scale.max(1e-12).log10().round());
        let operation = Operation::of(command, scale).context("it is no modelling command")?;
        let ground = if original.is_none() { ground_near(scene, rig)? } else { None };
        Ok(Self {
            title: command.label(),
            operation,
            form,
            place: ground.unwrap_or(rig.pivot),
            lift: ground.map(|_| 0.0),
            scale,
            outcome: None,
            name,
            original,
            work: None,
            started: None,
            shown: None,
        })
    }

    /// Takes in work that has ended, and starts more. Gives the node of a new preview.
    pub fn update(&mut self, document: &mut Document) -> Option<NodeId> {
        if let Some(work) = self.work.take_if(|work| work.is_finished()) {
            let (source, outcome) = work.wait().unwrap_or_else(|error| (None, Err(error.into())));
            if let Some(original) = &mut self.original {
                original.source = source;
            }
            if let Some((lift, product)) = self.lift.as_mut().zip(outcome.as_ref().ok()) {
                let lowest = product.model.bounds().min.y;
                self.place.y -= lowest + std::mem::replace(lift, -lowest);
            }
            self.outcome = Some(outcome);
            self.shown = None;
        }
        // One at a time, so that a slider that is dragged still gets previews.
        if self.work.is_none() && self.is_working() {
            self.start_work();
        }
        if !matches!(self.outcome, Some(Ok(_))) || self.shown.is_some_and(|(place, _)| place == self.place) {
            return None;
        }
        let previewed = document.preview(|scene| self.put(scene, Form::Baked));
        let node = previewed.map_err(|error| self.outcome = Some(Err(error))).ok()?;
        self.shown = Some((self.place, node));
        Some(node)
    }

    /// Makes its result one step of the document, and gives its node.
    pub fn accept(self, document: &mut Document) -> Result<NodeId> {
        document.drop_preview()?;
        document.change(|scene| self.put(scene, self.form))
    }
}
