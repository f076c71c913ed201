//! The plants of one type on one base. They are kept in the base's space, and so follow whatever it does.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat3, Quat};

use crate::spatial::Bounds;

/// A change to one plant costs this many.
const BED_PLANTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) struct Plant {
    pub position: DVec3,
    pub shape: PlantShape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::scene) enum PlantShape {
    /// A rotation, of about unit length, and a scale.
    Similar([f32; 4], f32),
    /// For one that was planted upright on a stretched or mirrored base.
    General(Mat3),
}

impl Plant {
    pub fn new(transform: DAffine3) -> Self {
        let (linear, scale) = (transform.matrix3, transform.matrix3.determinant().cbrt());
        let rotation = DQuat::from_mat3(&(linear / scale)).normalize();
        let shape = match scale > 0.0 && (linear / scale).abs_diff_eq(DMat3::from_quat(rotation), 1e-6) {
            true => PlantShape::Similar(rotation.as_quat().into(), scale as f32),
            false => PlantShape::General(linear.as_mat3()),
        };
        Self { position: transform.translation, shape }
    }

    pub fn transform(&self) -> DAffine3 {
        let linear = match self.shape {
            PlantShape::Similar(rotation, scale) => {
                DMat3::from_quat(Quat::from_array(rotation).as_dquat().normalize()) * f64::from(scale)
            }
            PlantShape::General(linear) => linear.as_dmat3(),
        };
        DAffine3::from_mat3_translation(linear, self.position)
    }

    pub fn is_usable(&self) -> bool {
        self.position.is_finite()
            && match self.shape {
                PlantShape::Similar(rotation, scale) => {
                    Quat::from_array(rotation).length().is_normal() && scale.is_finite()
                }
                PlantShape::General(linear) => linear.is_finite(),
            }
    }
}

/// Plants that were set one after another, and so stand near each other. It never changes, so that its address tells whether they have.
#[derive(Debug)]
pub(in crate::scene) struct Bed {
    pub plants: Vec<Plant>,
    /// Around their positions.
    pub bounds: Bounds,
}

impl Bed {
    pub fn new(plants: Vec<Plant>) -> Arc<Self> {
        Arc::new(Self { bounds: plants.iter().map(|plant| plant.position).collect(), plants })
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::scene) struct Patch {
    /// One that has been emptied keeps its place, so that the others keep theirs.
    pub beds: Vec<Arc<Bed>>,
}

impl Patch {
    pub fn plants(&self) -> impl Iterator<Item = &Plant> {
        self.beds.iter().flat_map(|bed| &bed.plants)
    }

    pub fn count(&self) -> usize {
        self.beds.iter().map(|bed| bed.plants.len()).sum()
    }

    pub fn extend(&mut self, plants: impl IntoIterator<Item = Plant>) {
        let unfilled = self.beds.pop_if(|bed| bed.plants.len() < BED_PLANTS);
        let mut plants = unfilled.iter().flat_map(|bed| &bed.plants).copied().chain(plants).peekable();
        while plants.peek().is_some() {
            self.beds.push(Bed::new(plants.by_ref().take(BED_PLANTS).collect()));
        }
    }

    /// Replaces or drops the plants of the beds whose boxes pass a test. Tells whether any has changed.
    pub fn revise(&mut self, is_near: impl Fn(&Bounds) -> bool, revised: impl Fn(&Plant) -> Option<Plant>) -> bool {
        let mut has_changed = false;
        for bed in self.beds.iter_mut().filter(|bed| !bed.plants.is_empty() && is_near(&bed.bounds)) {
            let plants: Vec<Plant> = bed.plants.iter().filter_map(&revised).collect();
            if plants != bed.plants {
                *bed = Bed::new(plants);
                has_changed = true;
            }
        }
        has_changed
    }
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.beds.iter().map(Arc::as_ptr).eq(other.beds.iter().map(Arc::as_ptr)) || self.plants().eq(other.plants())
    }
}
