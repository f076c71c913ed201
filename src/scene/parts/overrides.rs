//! How a node shows some parts of its mesh differently.

use glam::Vec3;

use crate::error::{Fault, ensure};
use crate::mesh::Parts;
use crate::scene::core::transform::Transform;

/// Hides, tints or moves the [parts](Parts) of a name, and all below them. A later one wins over an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PartOverride {
    /// In it, `*` stands for any text.
    pub name: String,
    /// Takes just one of the parts of that name, counted from 0.
    pub nth: Option<usize>,
    /// Whether they are neither drawn nor hit. `Some(false)` shows what an earlier override has hidden.
    pub is_hidden: Option<bool>,
    /// Whether they are only hinted at: nearly clear, without a shadow, and not hit.
    pub is_ghost: Option<bool>,
    /// Multiplies their base colour. Linear red, green and blue.
    pub tint: Option<Vec3>,
    /// Scales and turns each about its own origin, and moves it; all along the axes of the scene's node, and in its units.
    /// A part that lies below another of the name just goes along.
    pub transform: Option<Transform>,
}

impl PartOverride {
    /// One that changes nothing yet.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Whether it sets anything.
    pub fn has_effect(&self) -> bool {
        self.is_hidden.is_some() || self.is_ghost.is_some() || self.tint.is_some() || self.transform.is_some()
    }

    pub(in crate::scene) fn targets(&self, parts: &Parts) -> Vec<usize> {
        let found = parts.find(&self.name);
        match self.nth {
            Some(nth) => found.get(nth).copied().into_iter().collect(),
            None => found,
        }
    }

    pub(in crate::scene) fn normalize(&mut self) -> Result<(), Fault> {
        ensure!(
            self.tint.is_none_or(|tint| tint.is_finite() && tint.min_element() >= 0.0),
            "its tint must be finite, and not negative"
        );
        self.transform = self.transform.map(Transform::checked).transpose()?;
        Ok(())
    }
}
