//! Joins regions, two boxes of space at a time, and halves each joint's triangles before the next. So few are ever in memory.
//!
//! Every level is still measured against the source itself, which is read from disk where it is needed.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::cells::halves;
use super::journal::Journal;
use super::region::{Region, Shared};
use crate::asset::codec;
use crate::bake::budget::Budget;
use crate::bake::graph::{BakedGroup, Builder, Graph};
use crate::bake::materials::Materials;
use crate::bake::regions::REGION_LEVELS;
use crate::bake::surface::{CodedCluster, Surface};
use crate::error::Result;
use crate::scratch::Scratch;

pub(super) struct Tiers<'a> {
    /// It has every region.
    pub journal: &'a Journal,
    pub scratch: &'a Arc<Scratch>,
    pub materials: &'a Materials,
    pub budget: Budget,
    /// Told of the triangles that each group removes.
    pub progress: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

/// The regions of a range of cells, as one.
#[derive(Default)]
struct Joint {
    graph: Graph,
    /// Its clusters at full detail.
    source: Vec<CodedCluster>,
    /// With the cells outside the range.
    border: Vec<Shared>,
    widest_gap: f64,
}

impl Tiers<'_> {
    /// The whole graph's groups, and the widest gap that was closed. The first joints have up to `per_tier` regions.
    pub fn join_all(&self, cell_count: usize, per_tier: usize) -> Result<(Vec<BakedGroup>, f64)> {
        let level = REGION_LEVELS + cell_count.div_ceil(per_tier).next_power_of_two().ilog2() as u8;
        let mut whole = self.joint(0..cell_count, level)?;
        self.simplify(&mut whole, |graph, builder| graph.complete(builder, level))?;
        Ok((whole.graph.groups, whole.widest_gap))
    }

    /// With all levels below `level`.
    fn joint(&self, cells: Range<usize>, level: u8) -> Result<Joint> {
        let mut joint = Joint::default();
        if level == REGION_LEVELS {
            for cell in cells.clone() {
                joint.add(self.stowed(self.journal.get(cell)?)?);
            }
        } else {
            for half in halves(cells.clone()) {
                let mut half = self.joint(half, level - 1)?;
                self.simplify(&mut half, |graph, builder| graph.add_level(builder, level - 1, false))?;
                joint.add(half);
            }
        }
        joint.border.retain(|shared| shared.cells.iter().any(|&cell| !cells.contains(&cell.into())));
        Ok(joint)
    }

    fn stowed(&self, region: Region) -> Result<Joint> {
        let Region { mut graph, border, widest_gap } = region;
        let codes: Vec<_> = graph.source_codes().collect();
        let bounds: Vec<_> = codes.into_par_iter().map(|code| Some(codec::decode(&code.get())?.0.bounds())).collect();
        graph.stow(self.scratch)?;
        let coded =
            graph.source_codes().zip(bounds).filter_map(|(code, bounds)| Some(CodedCluster { bounds: bounds?, code }));
        Ok(Joint { source: coded.collect(), graph, border, widest_gap })
    }

    fn simplify(&self, joint: &mut Joint, add_levels: impl FnOnce(&mut Graph, Builder) -> Result<()>) -> Result<()> {
        if joint.source.is_empty() {
            return Ok(());
        }
        let builder = Builder {
            source: &Surface::of_coded(&joint.source),
            materials: self.materials,
            budget: self.budget,
            skin: None,
            ceiling: None,
            pinned: &joint.border.iter().map(|shared| shared.position).collect(),
            scratch: Some(self.scratch),
            progress: self.progress,
        };
        add_levels(&mut joint.graph, builder)
    }
}

impl Joint {
    fn add(&mut self, other: Self) {
        self.graph.join(other.graph);
        self.source.extend(other.source);
        self.border.extend(other.border);
        self.widest_gap = self.widest_gap.max(other.widest_gap);
    }
}
