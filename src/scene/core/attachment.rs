//! How a node's transform follows its parent, and what becomes of it under another.

use serde::{Deserialize, Serialize};

use super::transform::Transform;

/// The parts of a node's transform that do not follow its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "an object of flags")]
pub struct Absolute {
    /// Its translation is a point in the world.
    pub location: bool,
    /// Its rotation is the one that it has in the world.
    pub rotation: bool,
    /// Its scale is the one that it has in the world.
    pub scale: bool,
}

impl Absolute {
    /// The absolute parts of `absolute`, and the other parts of `relative`.
    pub(in crate::scene) fn choose(self, absolute: Transform, relative: Transform) -> Transform {
        Transform {
            translation: if self.location { absolute.translation } else { relative.translation },
            rotation: if self.rotation { absolute.rotation } else { relative.rotation },
            scale: if self.scale { absolute.scale } else { relative.scale },
        }
    }
}

/// What becomes of one part of a node's transform when it gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttachRule {
    /// Its own value stays, and now counts from the new socket.
    KeepRelative,
    /// Its own value changes, so that nothing does in the world.
    KeepWorld,
    /// It takes the socket's. On detaching, that is the world's origin.
    SnapToTarget,
}

/// An [`AttachRule`] for each part of a transform. One rule converts into the same for all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttachRules {
    /// For its translation.
    pub location: AttachRule,
    /// For its rotation.
    pub rotation: AttachRule,
    /// For its scale.
    pub scale: AttachRule,
}

impl From<AttachRule> for AttachRules {
    fn from(rule: AttachRule) -> Self {
        Self { location: rule, rotation: rule, scale: rule }
    }
}
