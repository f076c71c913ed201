//! Painting foliage and sculpting terrain.

use anyhow::{Context, Result};
use scree::Ray;
use scree::scene::{Brush, Hit, NodeId, Scene, Sculpt};

use crate::viewer::core::mode::Mode;

/// Each is a trace, and the window waits for them.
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

    /// Fills a node's box, and tells how many plants that took.
    pub fn scatter(&mut self, scene: &mut Scene, node: NodeId) -> Result<usize> {
        let (name, bounds) = (self.foliage_type(scene).context("there is no foliage type")?, scene.bounds_of(node));
        anyhow::ensure!(!bounds.is_empty(), "the selection has no mesh or terrain to plant on");
        check_area(scene, &name, bounds.size().x * bounds.size().z)?;
        self.seed += 1;
        Ok(scene.scatter(&name, bounds.grown(bounds.size().max_element() * 1e-3), self.seed)?)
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
