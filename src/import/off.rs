//! Geomview's Object File Format, as text.

use std::io::BufRead;

use glam::DVec3;

use super::builder::{MeshBuilder, guessed_color};
use super::companions::Companions;
use super::text::{self, Lines};
use crate::error::{Fault, ensure, fault};
use crate::mesh::Mesh;

/// What follows each position, as the letters before "OFF" say.
#[derive(Default)]
struct Layout {
    has_normals: bool,
    has_colors: bool,
    has_uvs: bool,
}

pub(super) fn read(reader: impl BufRead, length: u64, companions: &mut Companions) -> Result<Mesh, Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    Ok(read_lines(&mut lines, length).map_err(|fault| lines.locate(fault))?.finish_with(companions))
}

fn read_lines(lines: &mut Lines<impl BufRead>, length: u64) -> Result<MeshBuilder, Fault> {
    let (layout, [vertices, faces]) = header(lines)?;
    ensure!(
        vertices.saturating_add(faces) <= length / 2,
        "the header counts {vertices} vertices and {faces} faces, too many for {length} bytes"
    );
    let (mut builder, mut corners) = (MeshBuilder::default(), Vec::new());
    for _ in 0..vertices {
        ensure!(lines.advance()?, "the file ends before its {vertices} vertices");
        let mut words = lines.words();
        builder.positions.push(text::finite(text::vector(&mut words)?)?);
        builder.mesh.normals.extend(
            layout.has_normals.then(|| text::vector(&mut words)).transpose()?.map(|normal| normal.as_vec3().to_array()),
        );
        let mut rest: Vec<&[u8]> = words.collect();
        if layout.has_uvs {
            let [u, v] =
                rest.last_chunk().ok_or_else(|| fault!("the vertex has no texture coordinate"))?.map(text::number);
            builder.mesh.uvs.push([u? as f32, 1.0 - v? as f32]);
            rest.truncate(rest.len() - 2);
        }
        if layout.has_colors {
            match color(&rest)? {
                Some(color) => builder.add_color(color),
                None => builder.mesh.colors.push([255; 4]),
            }
        }
    }
    for _ in 0..faces {
        ensure!(lines.advance()?, "the file ends before its {faces} faces");
        let words: Vec<&[u8]> = lines.words().collect();
        let count = usize::try_from(text::integer(words[0])?).unwrap_or(usize::MAX);
        let (indices, rest) =
            words[1..].split_at_checked(count).ok_or_else(|| fault!("the face has fewer corners than it counts"))?;
        corners.clear();
        for word in indices {
            let index = text::integer(word)?;
            ensure!((0..vertices as i64).contains(&index), "the face uses vertex {index}, but there are {vertices}");
            corners.push(index as u32);
        }
        if let Some(color) = color(rest)? {
            builder.split_corners(&mut corners, &[], Some(guessed_color(color)));
        }
        builder.add_polygon(&corners);
    }
    ensure!(!lines.advance()?, "the file goes on after its {faces} faces");
    Ok(builder)
}

fn header(lines: &mut Lines<impl BufRead>) -> Result<(Layout, [u64; 2]), Fault> {
    let next_line = |lines: &mut Lines<_>| {
        ensure!(lines.advance()?, "the file ends within its header");
        Ok::<_, Fault>(String::from_utf8_lossy(&lines.words().collect::<Vec<_>>().join(&b' ')).to_ascii_uppercase())
    };
    let first = next_line(lines)?;
    // The keyword may be missing, and the counts may follow it at once.
    let (letters, counts) = first.split_once("OFF").unwrap_or(("", &first));
    ensure!(
        letters.chars().all(|letter| "STCN".contains(letter)) && !counts.contains("BINARY"),
        "only three-dimensional OFF files in text are read"
    );
    let counts = if counts.is_empty() { next_line(lines)? } else { counts.to_owned() };
    let mut counts = counts.split_whitespace().map(str::parse);
    let (Some(Ok(vertices)), Some(Ok(faces))) = (counts.next(), counts.next()) else {
        return Err(fault!("not an OFF file: the counts of vertices and faces are missing"));
    };
    Ok((
        Layout {
            has_normals: letters.contains('N'),
            has_colors: letters.contains('C'),
            has_uvs: letters.contains("ST"),
        },
        [vertices, faces],
    ))
}

/// From 0 to 255, or from 0 to 1. A single number is an index into a table that the file lacks.
fn color(words: &[&[u8]]) -> Result<Option<DVec3>, Fault> {
    words.get(..3).map(|channels| text::vector(&mut channels.iter().copied())).transpose()
}
