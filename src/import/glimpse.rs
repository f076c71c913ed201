//! Vertices from all over a large file, without reading it through. They show its shape while it is imported.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use glam::DVec3;

use super::layout::Layout;
use super::{extension, ply, stl};
use crate::files;
use crate::random::Random;

/// Holds any header that is not mostly comments.
const START_BYTES: u64 = 1 << 16;
/// Holds the end of one line and all of the next vertex, also between an STL's facets.
const TEXT_BYTES: u64 = 400;
const MOST_POINTS: usize = 150_000;
/// A slow disk gives fewer points, and so a coarser shape.
const LONGEST_TIME: Duration = Duration::from_millis(1500);

/// Empty if the file is of another kind than PLY, STL and OBJ, or is flawed. Its import will say how.
pub(crate) fn glimpse(path: &Path) -> Vec<DVec3> {
    let mut points = Vec::new();
    gather(path, &mut points);
    points
}

fn gather(path: &Path, points: &mut Vec<DVec3>) -> Option<()> {
    let (start_time, (mut file, length)) = (Instant::now(), files::open(path).ok()?);
    let start = read_at(&mut file, 0, START_BYTES.min(length))?;
    let layout = match extension(path).as_str() {
        "ply" => ply::layout(&start, length)?,
        "stl" => stl::layout(&start, length),
        "obj" => Layout::after_keyword("v"),
        _ => return None,
    };
    // Even steps would fall in line with the rows of a grid.
    let mut random = Random(0);
    for _ in 0..10 * MOST_POINTS {
        let point = match &layout {
            Layout::Records { first_byte, bytes, count, position_in } => {
                position_in(&read_at(&mut file, first_byte + random.bits().checked_rem(*count)? * bytes, *bytes)?)
            }
            Layout::Lines(position_in) => {
                let offset = random.bits().checked_rem(length)?;
                let text = read_at(&mut file, offset, TEXT_BYTES.min(length - offset))?;
                let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
                let whole_lines = text.split_inclusive(is_end).skip(1).filter(|line| line.last().is_some_and(is_end));
                whole_lines.into_iter().find_map(position_in)
            }
        };
        points.extend(point.filter(|point| point.as_vec3().is_finite()));
        if points.len() == MOST_POINTS || start_time.elapsed() > LONGEST_TIME {
            break;
        }
    }
    Some(())
}

fn read_at(file: &mut File, offset: u64, count: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; count as usize];
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
    Some(bytes)
}
