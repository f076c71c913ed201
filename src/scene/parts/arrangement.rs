//! What a node's overrides make of each part of its mesh.

use glam::{DAffine3, Vec3};

use super::overrides::PartOverride;
use crate::mesh::{self, Alpha, Material, Parts};
use crate::render::{Appearance, Visibility};
use crate::scene::core::transform::Transform;
use crate::scene::node::Node;

/// So faint that a few layers of it still leave what is behind them clear.
const GHOST_COLOR: [f32; 4] = [0.6, 0.7, 0.8, 0.05];

/// How a part is shown.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::scene) struct Look {
    pub is_hidden: bool,
    pub is_ghost: bool,
    pub tint: Vec3,
}

impl Look {
    pub const PLAIN: Self = Self { is_hidden: false, is_ghost: false, tint: Vec3::ONE };

    pub fn of(node: &Node) -> Self {
        Self { is_hidden: node.is_hidden, is_ghost: node.is_ghost, ..Self::PLAIN }
    }

    /// That of a part of a node that has the look `whole`.
    pub fn within(self, whole: Self) -> Self {
        Self { is_hidden: self.is_hidden || whole.is_hidden, is_ghost: self.is_ghost || whole.is_ghost, ..self }
    }

    pub fn appearance(self) -> Appearance {
        let mut appearance = Appearance { tint: self.tint, ..Appearance::default() };
        if self.is_hidden {
            appearance.visibility = Visibility::Hidden;
        } else if self.is_ghost {
            appearance.visibility = Visibility::WithoutShadow;
            appearance.material =
                Some(Material { base_color: GHOST_COLOR, alpha: Alpha::Blend, ..Material::default() });
        }
        appearance
    }

    pub fn is_hit(self) -> bool {
        !self.is_hidden && !self.is_ghost
    }
}

/// One part after the overrides.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Arranged {
    pub node_from_part: DAffine3,
    /// From where it is at rest, in the node's space.
    pub moved: Option<DAffine3>,
    pub look: Look,
}

/// For each property of a part, the number of the last override that sets it.
#[derive(Clone, Copy, Default)]
struct Winners {
    hiding: Option<usize>,
    ghosting: Option<usize>,
    tint: Option<usize>,
    transform: Option<usize>,
}

/// Each part in order. `turn` leads from the model's space to the node's.
pub(in crate::scene) fn arrange(parts: &Parts, turn: DAffine3, overrides: &[PartOverride]) -> Vec<Arranged> {
    let mut winners = vec![Winners::default(); parts.nodes().len()];
    for (number, own) in overrides.iter().enumerate() {
        for part in parts.topmost(own.targets(parts)) {
            let winners = &mut winners[part];
            winners.hiding = own.is_hidden.and(Some(number)).or(winners.hiding);
            winners.ghosting = own.is_ghost.and(Some(number)).or(winners.ghosting);
            winners.tint = own.tint.and(Some(number)).or(winners.tint);
            winners.transform = own.transform.and(Some(number)).or(winners.transform);
        }
    }
    // For each part, from where it is at rest to where it is now. Both are in the node's space.
    let mut moves: Vec<Option<DAffine3>> = Vec::new();
    let mut arranged = Vec::new();
    for (part, (node, model_from_part)) in mesh::in_model_space(parts.nodes()).enumerate() {
        if let Some(above) = node.parent.map(|parent| winners[parent]) {
            winners[part].hiding = winners[part].hiding.max(above.hiding);
            winners[part].ghosting = winners[part].ghosting.max(above.ghosting);
            winners[part].tint = winners[part].tint.max(above.tint);
        }
        let Winners { hiding, ghosting, tint, transform } = winners[part];
        let at_rest = turn * model_from_part;
        let own_move = transform.and_then(|number| overrides[number].transform).map(|own| about(own, &at_rest));
        let moved = node.parent.and_then(|parent| moves[parent]).into_iter().chain(own_move).reduce(|a, b| a * b);
        moves.push(moved);
        let look = Look {
            is_hidden: hiding.and_then(|number| overrides[number].is_hidden).unwrap_or(false),
            is_ghost: ghosting.and_then(|number| overrides[number].is_ghost).unwrap_or(false),
            tint: tint.and_then(|number| overrides[number].tint).unwrap_or(Vec3::ONE),
        };
        arranged.push(Arranged { node_from_part: moved.map_or(at_rest, |moved| moved * at_rest), moved, look });
    }
    arranged
}

fn about(transform: Transform, pivot: &DAffine3) -> DAffine3 {
    DAffine3::from_translation(pivot.translation)
        * DAffine3::from(transform)
        * DAffine3::from_translation(-pivot.translation)
}
