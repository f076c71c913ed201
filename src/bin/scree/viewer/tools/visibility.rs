//! Hiding, isolating and ghosting nodes and parts.

use anyhow::Result;
use scree::scene::{Node, NodeId, PartOverride, Scene};

use crate::viewer::core::selection::{Item, Selection};

/// A way of getting things out of the way.
#[derive(Clone, Copy)]
pub enum Veil {
    Hidden,
    Ghost,
}

impl Veil {
    fn of_node(self, node: &mut Node) -> &mut bool {
        match self {
            Self::Hidden => &mut node.is_hidden,
            Self::Ghost => &mut node.is_ghost,
        }
    }

    fn of_part(self, part: &mut PartOverride) -> &mut Option<bool> {
        match self {
            Self::Hidden => &mut part.is_hidden,
            Self::Ghost => &mut part.is_ghost,
        }
    }

    pub fn covers(self, scene: &Scene, item: Item) -> bool {
        match self {
            Self::Hidden => item.is_hidden(scene),
            Self::Ghost => item.is_ghost(scene),
        }
    }

    /// From a node and all its parts.
    fn lift(self, node: &mut Node) {
        *self.of_node(node) = false;
        if let Some(overrides) = &mut node.parts {
            overrides.iter_mut().for_each(|own| *self.of_part(own) = None);
            overrides.retain(PartOverride::has_effect);
        }
    }

    /// Leaves just these parts of a node uncovered.
    fn spare(self, scene: &mut Scene, id: NodeId, parts: &[usize]) -> Result<()> {
        scene.change(id, |node| {
            self.lift(node);
            let mut all = PartOverride::named("*");
            *self.of_part(&mut all) = Some(true);
            node.parts.get_or_insert_default().push(all);
        })?;
        Ok(scene.change_parts(id, parts, |own| *self.of_part(own) = Some(false))?)
    }

    /// Covers the selection, or uncovers it if all of it is covered.
    pub fn toggle(self, scene: &mut Scene, selection: &Selection) -> Result<()> {
        let covers = !selection.items().all(|item| self.covers(scene, item));
        for id in selection.whole_nodes(scene) {
            scene.change(id, |node| *self.of_node(node) = covers)?;
        }
        for (id, parts) in selection.parts() {
            if !covers && self.covers(scene, id.into()) {
                self.spare(scene, id, &parts)?;
            } else {
                scene.change_parts(id, &parts, |own| *self.of_part(own) = Some(covers))?;
            }
        }
        Ok(())
    }

    /// Covers all but the selection, in place of whatever was hidden or a ghost.
    pub fn cover_the_rest(self, scene: &mut Scene, selection: &Selection) -> Result<()> {
        show_all(scene)?;
        let (whole, parts) = (selection.whole_nodes(scene), selection.parts());
        for id in scene.nodes().filter(|id| !whole.contains(id)).collect::<Vec<_>>() {
            match parts.get(&id) {
                Some(parts) => self.spare(scene, id, parts)?,
                None => scene.change(id, |node| *self.of_node(node) = node.mesh.is_some() || node.terrain.is_some())?,
            }
        }
        Ok(())
    }
}

pub fn show_all(scene: &mut Scene) -> Result<()> {
    let may_be_covered = |node: &Node| node.is_hidden || node.is_ghost || node.parts.is_some();
    for id in scene.nodes().filter(|&id| scene.node(id).is_some_and(may_be_covered)).collect::<Vec<_>>() {
        scene.change(id, |node| [Veil::Hidden, Veil::Ghost].into_iter().for_each(|veil| veil.lift(node)))?;
    }
    Ok(())
}
