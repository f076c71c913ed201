//! STL, binary and text. Its facet normals are often wrong, so the bake makes its own.

use std::io::BufRead;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::builder::MeshBuilder;
use super::text::{self, Lines};
use crate::error::{Fault, ensure, fault};
use crate::mesh::Mesh;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

/// Joins equal corners as they arrive: STL repeats each about six times.
#[derive(Default)]
struct Welder {
    builder: MeshBuilder,
    indices: FxHashMap<[u64; 3], u32>,
}

impl Welder {
    fn vertex(&mut self, position: DVec3) -> Result<u32, Fault> {
        let key = text::finite(position)?.to_array().map(f64::to_bits);
        Ok(*self.indices.entry(key).or_insert_with(|| {
            self.builder.positions.push(position);
            self.builder.positions.len() as u32 - 1
        }))
    }
}

pub(super) fn read(mut reader: impl BufRead, length: u64) -> Result<Mesh, Fault> {
    let start = reader.fill_buf()?;
    let count = start.get(80..HEADER_BYTES).map(bytemuck::pod_read_unaligned).map(u32::from_le);
    // Binary files may start with "solid" too, so the length decides first.
    let exact = count.is_some_and(|count| binary_length(count) == length);
    let mut welder = Welder::default();
    match count {
        Some(count) if exact || !looks_like_text(start) => read_binary(reader, count, length, &mut welder)?,
        _ => read_text(reader, &mut welder)?,
    }
    Ok(welder.builder.finish())
}

fn binary_length(count: u32) -> u64 {
    HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count)
}

fn looks_like_text(start: &[u8]) -> bool {
    let letters: Vec<u8> = start.iter().take(4096).filter(|&&byte| byte != 0).map(u8::to_ascii_lowercase).collect();
    let mentions = |word: &[u8]| letters.windows(word.len()).any(|window| window == word);
    mentions(b"endsolid") || (mentions(b"facet") && mentions(b"vertex"))
}

fn read_binary(mut reader: impl BufRead, count: u32, length: u64, welder: &mut Welder) -> Result<(), Fault> {
    let needed = binary_length(count);
    // A little padding is common; room for whole facets means that the count is wrong.
    ensure!(
        (needed..needed + FACET_BYTES as u64).contains(&length),
        "the header counts {count} triangles, which take {needed} bytes, but the file has {length}"
    );
    reader.read_exact(&mut [0; HEADER_BYTES])?;
    for triangle in 0..count {
        let mut facet = [0; FACET_BYTES];
        reader.read_exact(&mut facet)?;
        let numbers = facet.as_chunks().0;
        let mut corner = |first: usize| {
            let position = Vec3::from(std::array::from_fn(|axis| f32::from_le_bytes(numbers[first + axis])));
            welder.vertex(position.as_dvec3()).map_err(|fault| fault.at(format_args!("triangle {triangle}")))
        };
        let corners = [corner(3)?, corner(6)?, corner(9)?];
        welder.builder.add_polygon(&corners);
    }
    Ok(())
}

fn read_text(reader: impl BufRead, welder: &mut Welder) -> Result<(), Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let (mut corners, mut in_solid) = (Vec::new(), false);
    while lines.advance()? {
        let mut statements = || {
            let mut words = lines.words();
            while let Some(word) = words.next() {
                match word.to_ascii_lowercase().as_slice() {
                    keyword @ (b"solid" | b"endsolid") => {
                        in_solid = keyword == b"solid";
                        break;
                    }
                    b"vertex" => corners.push(welder.vertex(text::vector(&mut words)?)?),
                    b"endloop" => {
                        ensure!(corners.len() >= 3, "a facet needs three vertices, and this has {}", corners.len());
                        welder.builder.add_polygon(&std::mem::take(&mut corners));
                    }
                    b"facet" => _ = words.find(|word| word.eq_ignore_ascii_case(b"outer")),
                    b"color" => break,
                    b"outer" | b"loop" | b"endfacet" => {}
                    _ => return Err(fault!("{} is not an STL keyword", text::quoted(word))),
                }
            }
            Ok(())
        };
        statements().map_err(|fault| lines.locate(fault))?;
    }
    ensure!(!in_solid && corners.is_empty(), "the file ends before \"endsolid\"");
    Ok(())
}
