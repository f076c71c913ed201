//! The vertices of a glTF primitive.

use super::attributes::{Reader, narrow};
use super::pose::DefaultPose;
use crate::error::Fault;
use crate::import::builder::color_byte;
use crate::import::deformations::{self, extend};
use crate::import::flaws::{BAD_COLOR, BAD_NORMAL, BAD_TANGENT, BAD_UV, Flaws};
use crate::mesh::Mesh;
use crate::mesh::color::srgb_from_linear;

const WHITE: [u8; 4] = [255; 4];

/// As a mesh without triangles. None if the primitive has no positions.
pub(super) fn read(reader: &Reader, pose: &DefaultPose, flaws: &mut Flaws) -> Result<Option<Mesh>, Fault> {
    let Some(positions) = reader.attribute("POSITION", 3, narrow::<3>)? else { return Ok(None) };
    let mut optional = Optional { reader, count: positions.len(), flaws };
    let normals = optional.read("NORMAL", 3, narrow::<3>, [0.0; 3], BAD_NORMAL)?;
    let tangents = match normals.is_empty() {
        true => Vec::new(),
        false => optional.read("TANGENT", 4, narrow::<4>, [0.0; 4], BAD_TANGENT)?,
    };
    let uvs = optional.read("TEXCOORD_0", 2, narrow::<2>, [0.0; 2], BAD_UV)?;
    let second_uvs = optional.read("TEXCOORD_1", 2, narrow::<2>, [0.0; 2], BAD_UV)?;
    let colors = optional.read("COLOR_0", 3, encode_color, Some(WHITE), BAD_COLOR)?;
    if colors.contains(&None) {
        flaws.note(BAD_COLOR);
    }
    let colors = colors.into_iter().map(|color| color.unwrap_or(WHITE)).collect();
    let mut mesh = Mesh { positions, normals, tangents, uvs, second_uvs, colors, ..Mesh::default() };
    pose.apply(reader, &mut mesh, flaws)?;
    Ok(Some(mesh))
}

/// Appends some of the vertices of `from`. An attribute that only one of the two has gets its default in the other.
pub(super) fn append(mesh: &mut Mesh, from: &Mesh, chosen: &[u32]) {
    let first = mesh.positions.len();
    extend(&mut mesh.positions, first, &from.positions, chosen, [0.0; 3]);
    extend(&mut mesh.normals, first, &from.normals, chosen, [0.0; 3]);
    extend(&mut mesh.tangents, first, &from.tangents, chosen, [0.0; 4]);
    extend(&mut mesh.uvs, first, &from.uvs, chosen, [0.0; 2]);
    extend(&mut mesh.second_uvs, first, &from.second_uvs, chosen, [0.0; 2]);
    extend(&mut mesh.colors, first, &from.colors, chosen, WHITE);
    if let Some(own) = &from.deformation {
        deformations::append(mesh.deformation.get_or_insert_default(), first, own, chosen);
    }
}

/// Reads the attributes that a model can do without.
struct Optional<'a> {
    reader: &'a Reader<'a>,
    count: usize,
    flaws: &'a mut Flaws,
}

impl Optional<'_> {
    /// A value for each vertex, or none at all.
    fn read<const N: usize, T: Clone>(
        &mut self,
        name: &str,
        least: usize,
        convert: impl Fn([f64; N]) -> T,
        absent: T,
        flaw: &'static str,
    ) -> Result<Vec<T>, Fault> {
        let Reader { primitive, buffers, .. } = self.reader;
        let accessor = primitive.attributes.get(name).and_then(|&index| buffers.document.accessors.get(index));
        if let Some(view) = accessor
            .and_then(|accessor| accessor.buffer_view)
            .filter(|&view| view < buffers.document.buffer_views.len())
        {
            // A buffer that is cut short stays an error.
            buffers.view(view)?;
        }
        let Some(values) = self.reader.attribute(name, least, convert).transpose() else { return Ok(Vec::new()) };
        let mut values = values.unwrap_or_default();
        if values.len() != self.count {
            self.flaws.note(flaw);
        }
        if !values.is_empty() {
            values.resize(self.count, absent);
        }
        Ok(values)
    }
}

fn encode_color(linear @ [red, green, blue, alpha]: [f64; 4]) -> Option<[u8; 4]> {
    let srgb = |linear: f64| srgb_from_linear(linear as f32).into();
    linear
        .iter()
        .all(|channel| channel.is_finite())
        .then(|| [srgb(red), srgb(green), srgb(blue), alpha].map(color_byte))
}
