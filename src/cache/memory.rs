//! What a bake takes of memory, by measurement, and how it stays within a limit.

use std::path::Path;

use super::recipe::files_of;
use crate::error::{Result, fault};
use crate::mesh::Model;

const MB: u64 = 1_000_000;
/// The program, and what its threads hold.
const BASE: u64 = 40 * MB;
/// In a region of a bake from disk, while it is simplified.
const OF_REGION_TRIANGLE: u64 = 280;
/// The regions that are joined.
const OF_TIERS: u64 = 330 * MB;
/// The groups, and where their clusters lie, for each triangle of a bake from disk.
const OF_STOWED_TRIANGLE: u64 = 4;
/// Beside the model, in a bake in memory.
const OF_TRIANGLE: u64 = 110;
/// In a mesh that is joined from slices and then cut up.
const OF_JOINED_TRIANGLE: u64 = 80;
/// For each byte of a file that is read whole.
const OF_FILE_BYTE: u64 = 3;
/// More at once would add little, since the groups of each are simplified side by side.
const MOST_REGIONS_AT_ONCE: usize = 4;

/// The most memory that a mesh file's bake may take.
#[derive(Clone, Copy)]
pub(super) struct Limit<'a> {
    pub bytes: Option<u64>,
    pub mesh_file: &'a Path,
}

impl Limit<'_> {
    /// `reason` says why it is not read in slices.
    pub fn check_reading(self, reason: &str) -> Result<()> {
        if self.bytes.is_none() {
            return Ok(());
        }
        let lengths = files_of(self.mesh_file)?.into_iter().filter_map(|file| Some(file.metadata().ok()?.len()));
        self.check(OF_FILE_BYTE * lengths.sum::<u64>(), &format!("it is read whole, since {reason}. That"))
    }

    /// Of a model whose meshes are empty, and are yet to get `sliced_triangles`, or of any other.
    pub fn check_bake_in_memory(self, model: &Model, sliced_triangles: usize, reason: &str) -> Result<()> {
        let times_baked = |mesh: &crate::Mesh| if mesh.triangle_parts.is_empty() { 1 } else { 2 };
        let triangles: usize = model.meshes.iter().map(|mesh| mesh.triangles.len() * times_baked(mesh)).sum();
        let of_geometry = OF_TRIANGLE * triangles as u64 + (OF_TRIANGLE + OF_JOINED_TRIANGLE) * sliced_triangles as u64;
        let subject = format!("it is baked in memory, since {reason}. That");
        self.check(model.bytes_held() + of_geometry + of_textures(model), &subject)
    }

    pub fn check_bake_from_disk(self, model: &Model, triangle_count: usize) -> Result<()> {
        let stowed = OF_STOWED_TRIANGLE * triangle_count as u64;
        self.check(model.bytes_held() + stowed + OF_TIERS.max(of_textures(model)), "its bake")
    }

    /// Of a bake from disk, whose largest region has this many triangles.
    pub fn regions_at_once(self, model: &Model, triangle_count: usize) -> Result<usize> {
        let (held, of_region) = (model.bytes_held(), OF_REGION_TRIANGLE * triangle_count.max(1) as u64);
        self.check(held + of_region, "its most crowded region")?;
        let room = self.bytes.map_or(u64::MAX, |bytes| (bytes - BASE - held) / of_region);
        // Two even on one thread, so that the serial steps of one leave no core idle.
        Ok((rayon::current_num_threads().clamp(2, MOST_REGIONS_AT_ONCE) as u64).min(room) as usize)
    }

    fn check(self, needed: u64, subject: &str) -> Result<()> {
        match self.bytes {
            Some(limit) if limit < BASE + needed => {
                let (needed, limit) = ((BASE + needed).div_ceil(MB), limit / MB);
                Err(fault!("{subject} takes about {needed} MB of memory, and the limit is {limit} MB")
                    .in_file(self.mesh_file))
            }
            _ => Ok(()),
        }
    }
}

fn of_textures(model: &Model) -> u64 {
    crate::bake::memory_for_textures(&model.images)
}
