//! Painting foliage and sculpting terrain.

use anyhow::{Context, Result};
use scree::scene::{Brush, FoliageType, Hit, NodeId, Scene, Sculpt};
use scree::{Bounds, Ray};

use crate::viewer::core::document::free_name;
use crate::viewer::core::mode::Mode;

/// Of a dab. Each is a trace, and the window waits for them.
const MOST_PLACES: f64 = 1e6;

pub struct Brushes {
    pub radius: f64,
    /// It erases, or lowers.
    pub is_inverted: bool,
    pub smooths: bool,
    /// The share of the radius by which the ground rises in a second.
    pub strength: f64,
    pub chosen_type: String,
    seed: u64,
}

impl Default for Brushes {
    fn default() -> Self {
        Self::for_reach(10.0)
    }
}

impl Brushes {
    pub fn for_reach(reach: f64) -> Self {
        Self {
            radius: reach / 8.0,
            is_inverted: false,
            smooths: false,
            strength: 0.5,
            chosen_type: String::new(),
            seed: 0,
        }
    }

    /// The chosen one, or else the first.
    pub fn foliage_type(&self, scene: &Scene) -> Option<String> {
        let names = || scene.foliage_types().map(|(name, _)| name);
        names().find(|&name| name == self.chosen_type).or_else(|| names().next()).map(str::to_owned)
    }

    /// Where the mode's brush lands.
    pub fn aim(scene: &Scene, mode: Mode, ray: &Ray) -> Result<Option<Hit>> {
        Ok(scene.trace_where(
            ray,
            |_, node| if mode == Mode::Sculpt { node.terrain.is_some() } else { node.volume.is_none() },
        )?)
    }

    /// `inverts` is for this dab alone.
    pub fn dab(&mut self, scene: &mut Scene, mode: Mode, hit: Hit, inverts: bool, seconds: f64) -> Result<()> {
        let is_inverted = self.is_inverted != inverts;
        if mode == Mode::Sculpt {
            let share = self.strength * seconds;
            let sculpt = match (self.smooths, is_inverted) {
                (true, _) => Sculpt::Smooth((16.0 * share).min(1.0)),
                (false, false) => Sculpt::Raise(share * self.radius),
                (false, true) => Sculpt::Lower(share * self.radius),
            };
            return Ok(scene.sculpt(hit.node, hit.point, self.radius, sculpt)?);
        }
        let name = self.foliage_type(scene).context("add a foliage type to paint with")?;
        check_area(scene, &name, if is_inverted { 0.0 } else { 4.0 * self.radius * self.radius })?;
        let mut brush = Brush::new(hit.point, self.radius);
        if !hit.is_foliage {
            brush.normal = hit.normal;
        }
        self.seed += 1;
        Ok(if is_inverted { scene.erase(&name, brush) } else { scene.paint(&name, brush, self.seed) }.map(drop)?)
    }

    /// Gives the type, the area and the seed that fill a node's box.
    pub fn plan_scatter(&mut self, scene: &Scene, node: NodeId) -> Result<(String, Bounds, u64)> {
        let (name, bounds) = (self.foliage_type(scene).context("there is no foliage type")?, scene.bounds_of(node));
        anyhow::ensure!(!bounds.is_empty(), "the selection has no mesh or terrain to plant on");
        self.seed += 1;
        Ok((name, bounds.grown(bounds.size().max_element() * 1e-3), self.seed))
    }

    /// Adds and chooses a type of which a dab plants about twenty, none larger than a quarter of the radius.
    pub fn add_type(&mut self, scene: &mut Scene, mesh: &str) -> Result<()> {
        let size = scene.mesh_asset(mesh).map_or(1.0, |asset| asset.info().bounds.size().max_element());
        let (mut kind, scale) = (FoliageType::new(mesh), (self.radius / 4.0 / size).min(1.0));
        kind.density = 6.0 / (self.radius * self.radius);
        kind.scale = [0.6 * scale, scale];
        self.chosen_type = free_name(mesh, |name| scene.foliage_types().any(|(own, _)| own == name));
        Ok(scene.set_foliage_type(&self.chosen_type, kind)?)
    }
}

fn check_area(scene: &Scene, name: &str, area: f64) -> Result<()> {
    let density = scene.foliage_types().find(|(own, _)| *own == name).map_or(0.0, |(_, kind)| kind.density);
    anyhow::ensure!(
        area * density <= MOST_PLACES,
        "that is over a million plants at once; lower the density, or paint in parts"
    );
    Ok(())
}
