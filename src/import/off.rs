//! Geomview's Object File Format, as text.

use std::io::BufRead;

use glam::DVec3;

use super::builder::{MeshBuilder, guessed_color};
use super::companions::Companions;
use super::flaws::{BAD_COLOR, EXTRA_VALUES, UNFILLED_COUNT};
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
    let mut builder = MeshBuilder::default();
    for _ in 0..vertices {
        ensure!(lines.advance_to_data()?, "the file ends before its {vertices} vertices");
        builder.flaws.place = ("line", lines.number());
        add_vertex(lines.words(), &layout, &mut builder)?;
    }
    builder.finish_vertices()?;
    let mut read = 0;
    while lines.advance_to_data()? {
        builder.flaws.place = ("line", lines.number());
        ensure!(read < faces || faces == 0, "the file goes on after its {faces} faces");
        add_face(lines.words(), vertices, &mut builder)?;
        read += 1;
    }
    ensure!(read >= faces, "the file ends before its {faces} faces");
    if read > faces {
        builder.flaws.note_at(UNFILLED_COUNT, "the header");
    }
    Ok(builder)
}

fn add_vertex<'a>(
    mut words: impl Iterator<Item = &'a [u8]>,
    layout: &Layout,
    builder: &mut MeshBuilder,
) -> Result<(), Fault> {
    builder.positions.push(text::finite(text::vector(&mut words)?)?);
    if layout.has_normals {
        builder.mesh.normals.push(text::optional_vector(&mut words)?.as_vec3().into());
    }
    let mut rest = optional_values(words)?;
    if layout.has_uvs {
        let [u, v] = rest.last_chunk().copied().unwrap_or([f64::NAN; 2]);
        builder.mesh.uvs.push([u as f32, 1.0 - v as f32]);
        rest.truncate(rest.len().saturating_sub(2));
    }
    if !layout.has_colors {
        builder.add_extra_values(&rest);
    } else if let Some(color) = color(&rest) {
        builder.add_color(color);
    } else {
        builder.mesh.colors.push([255; 4]);
    }
    Ok(())
}

fn add_face<'a>(
    mut words: impl Iterator<Item = &'a [u8]>,
    vertices: u64,
    builder: &mut MeshBuilder,
) -> Result<(), Fault> {
    let count = text::integer(words.next().unwrap_or_default())?;
    ensure!(count >= 0, "the face counts {count} corners");
    let mut corners = Vec::new();
    for _ in 0..count {
        let index = text::integer(words.next().ok_or_else(|| fault!("the face has fewer corners than it counts"))?)?;
        ensure!((0..vertices as i64).contains(&index), "the face uses vertex {index}, but there are {vertices}");
        corners.push(index as u32);
    }
    let rest = optional_values(words)?;
    match color(&rest) {
        Some(color) if color.is_finite() => builder.split_corners(&mut corners, &[], Some(guessed_color(color))),
        Some(_) => builder.flaws.note(BAD_COLOR),
        None => {}
    }
    if rest.len() > 4 {
        builder.flaws.note(EXTRA_VALUES);
    }
    builder.add_polygon(&corners);
    Ok(())
}

fn optional_values<'a>(words: impl Iterator<Item = &'a [u8]>) -> Result<Vec<f64>, Fault> {
    words.take_while(|word| !text::starts_comment(word)).map(|word| text::optional_number(Some(word))).collect()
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
fn color(values: &[f64]) -> Option<DVec3> {
    match *values {
        [] | [_] => None,
        [_, _] => Some(DVec3::NAN),
        [red, green, blue, ..] => Some(DVec3::new(red, green, blue)),
    }
}
