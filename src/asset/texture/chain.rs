//! The mip levels that a texture of some size has, and the numbers of their tiles.

use glam::UVec2;

/// A multiple of JPEG's blocks, which fits 128 texels with its border.
pub(crate) const TILE_SIDE: u32 = 120;
/// The texels around a tile on the GPU, so that filtering needs no other tile.
pub(crate) const BORDER: u32 = 1;
/// The levels that have no longer side than this make up the tail.
const LONGEST_TAIL_SIDE: u32 = 24;
/// Holds the levels of any tail side by side, with their borders.
pub(crate) const TAIL_ROOM: UVec2 = UVec2::new(64, 32);

/// Each level is half as large as the one before, rounded up, down to one texel.
///
/// Tile 0 is the *tail*, which holds all the smallest levels and is always resident. The tiles of the other levels follow
/// from coarse to fine, each level's in rows.
#[derive(Clone)]
pub(crate) struct MipChain {
    /// The largest first.
    pub levels: Vec<Level>,
    /// How many of them come before the tail.
    pub tiled_levels: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub size: UVec2,
    /// Zero in the tail.
    pub first_tile: u32,
}

/// The texels that a tile stands for. It is stored with some more around them.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub level: usize,
    pub corner: UVec2,
    pub size: UVec2,
}

impl Level {
    /// Columns and rows.
    pub fn tiles(&self) -> UVec2 {
        self.size.map(|length| length.div_ceil(TILE_SIDE))
    }

    pub fn tile_numbers(&self) -> std::ops::Range<u32> {
        self.first_tile..self.first_tile + self.tiles().element_product()
    }
}

impl MipChain {
    pub fn of(size: UVec2) -> Self {
        let halved = |size: &UVec2| (size.max_element() > 1).then(|| size.map(|length| length.div_ceil(2)));
        let sizes = std::iter::successors(Some(size), halved);
        let mut levels: Vec<Level> = sizes.map(|size| Level { size, first_tile: 0 }).collect();
        let tiled_levels = levels.partition_point(|level| level.size.max_element() > LONGEST_TAIL_SIDE);
        let mut next = 1;
        for level in levels[..tiled_levels].iter_mut().rev() {
            level.first_tile = next;
            next = level.tile_numbers().end;
        }
        Self { levels, tiled_levels }
    }

    /// With the tail.
    pub fn tile_count(&self) -> u32 {
        self.levels[0].tile_numbers().end
    }

    /// Of any tile but the tail.
    pub fn patch(&self, tile: u32) -> Patch {
        let level = self.levels.partition_point(|level| level.first_tile > tile);
        let own = self.levels[level];
        let (within, columns) = (tile - own.first_tile, own.tiles().x);
        let corner = UVec2::new(within % columns, within / columns) * TILE_SIDE;
        Patch { level, corner, size: (own.size - corner).min(UVec2::splat(TILE_SIDE)) }
    }

    /// The tile of the next level that covers this one, unless that is the tail.
    pub fn coarser_tile(&self, tile: u32) -> Option<u32> {
        let Patch { level, corner, .. } = (tile != 0).then(|| self.patch(tile))?;
        let (coarser, place) = (self.levels[..self.tiled_levels].get(level + 1)?, corner / TILE_SIDE / 2);
        Some(coarser.first_tile + place.y * coarser.tiles().x + place.x)
    }

    /// For each level of the tail: the column at which it starts there, and its size. Both count its border.
    pub fn tail(&self) -> impl Iterator<Item = (u32, UVec2)> {
        let sizes = self.levels[self.tiled_levels..].iter().map(|level| level.size + 2 * BORDER);
        sizes.scan(0, |next, size| Some((std::mem::replace(next, *next + size.x), size)))
    }

    pub fn tail_size(&self) -> UVec2 {
        self.tail().fold(UVec2::ZERO, |all, (column, size)| all.max(size.with_x(column + size.x)))
    }
}

#[test]
fn the_tiles_of_each_level_cover_it_once_and_the_tail_fits() {
    for size in [(1, 1), (24, 24), (25, 3), (120, 121), (1130, 481), (32, 2048), (65_536, 239)].map(UVec2::from) {
        let chain = MipChain::of(size);
        let mut texels = vec![0; chain.tiled_levels];
        for tile in 1..chain.tile_count() {
            let patch = chain.patch(tile);
            texels[patch.level] += patch.size.element_product();
            assert_eq!(chain.coarser_tile(tile).is_some(), patch.level + 1 < chain.tiled_levels);
            if let Some(coarser) = chain.coarser_tile(tile).map(|coarser| chain.patch(coarser)) {
                let last = (patch.corner + patch.size - 1) / 2;
                assert!(coarser.level == patch.level + 1 && coarser.corner.cmple(patch.corner / 2).all());
                assert!(last.cmplt(coarser.corner + coarser.size).all());
            }
        }
        assert!(texels.iter().zip(&chain.levels).all(|(&count, level)| count == level.size.element_product()));
        assert!(chain.tail_size().cmple(TAIL_ROOM).all(), "{size}");
    }
}
