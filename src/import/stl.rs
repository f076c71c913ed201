//! STL, binary and text. Its facet normals are often wrong, so the bake makes its own.

use std::io::BufRead;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::builder::{MeshBuilder, guessed_color};
use super::companions::Companions;
use super::flaws::{BAD_COLOR, EXTRA_VALUES, UNFILLED_COUNT};
use super::slicer::Slicer;
use super::text::{self, Lines};
use crate::error::{Fault, ensure, fault};
use crate::mesh::Mesh;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;
/// What writers leave in place of the count: zeros, ones or spaces.
const PLACEHOLDERS: [u32; 3] = [0, u32::MAX, 0x2020_2020];
const WHITE: [u8; 4] = [255; 4];
const FLAG: u16 = 1 << 15;

/// Joins equal corners as they arrive: STL repeats each about six times.
#[derive(Default)]
struct Welder<'a> {
    builder: MeshBuilder,
    indices: FxHashMap<[u64; 3], u32>,
    slicer: Option<&'a mut Slicer>,
}

impl Welder<'_> {
    fn is_slice_due(&self) -> bool {
        self.slicer.as_ref().is_some_and(|slicer| slicer.is_due(self.builder.mesh.triangles.len()))
    }

    fn cut(&mut self) -> Result<(), Fault> {
        self.indices.clear();
        self.slicer.as_mut().map_or(Ok(()), |slicer| slicer.cut(&mut self.builder))
    }

    /// Paints the triangles by the last two bytes of their facets. `seen` is of all slices so far.
    fn paint_by(&mut self, attributes: &[u16], header: &[u8], seen: &mut Seen) -> Result<(), Fault> {
        seen.any_value |= attributes.iter().any(|&attribute| attribute != 0);
        seen.flagged_color |= attributes.iter().any(|&attribute| (FLAG + 1..u16::MAX).contains(&attribute));
        let scheme = ColorScheme::of(header, seen);
        if let Some(slicer) = &mut self.slicer {
            slicer.insist_on(
                [matches!(scheme, ColorScheme::Magics(_)), scheme == ColorScheme::VisCam].map(usize::from),
            )?;
        }
        paint(&mut self.builder, &Vec::from_iter(attributes.iter().map_while(|&attribute| scheme.color(attribute))));
        Ok(())
    }

    fn vertex(&mut self, position: DVec3) -> Result<u32, Fault> {
        let key = text::finite(position)?.to_array().map(f64::to_bits);
        Ok(*self.indices.entry(key).or_insert_with(|| {
            self.builder.positions.push(position);
            self.builder.positions.len() as u32 - 1
        }))
    }
}

pub(super) fn read(
    mut reader: impl BufRead,
    length: u64,
    companions: &mut Companions,
    slicer: Option<&mut Slicer>,
) -> Result<Mesh, Fault> {
    let mut welder = Welder { slicer, ..Welder::default() };
    match count_if_binary(reader.fill_buf()?, length) {
        Some(count) => read_binary(reader, count, length, &mut welder)?,
        None => read_text(reader, &mut welder)?,
    }
    let mut mesh = welder.builder.finish_with(companions);
    if let Some(slicer) = welder.slicer {
        slicer.complete(&mut mesh);
    }
    Ok(mesh)
}

/// What the header counts, from the file's first bytes.
fn count_if_binary(start: &[u8], length: u64) -> Option<u32> {
    let count = u32::from_le(bytemuck::pod_read_unaligned(start.get(80..HEADER_BYTES)?));
    // Binary files may start with "solid" too, so the length decides first.
    (binary_length(count) == length || !looks_like_text(start)).then_some(count)
}

/// Where a [glimpse](super::glimpse) finds its vertices.
#[cfg(feature = "cache")]
pub(super) fn layout(start: &[u8], length: u64) -> super::layout::Layout {
    use super::layout::Layout;

    if count_if_binary(start, length).is_none() {
        return Layout::after_keyword("vertex");
    }
    let first_corner =
        |facet: &[u8]| Some(Vec3::from([3, 4, 5].map(|word| f32::from_le_bytes(facet.as_chunks().0[word]))).as_dvec3());
    let (first_byte, bytes) = (HEADER_BYTES as u64, FACET_BYTES as u64);
    Layout::Records { first_byte, bytes, count: (length - first_byte) / bytes, position_in: Box::new(first_corner) }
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
    let room = (length - HEADER_BYTES as u64) / FACET_BYTES as u64;
    let count = match u32::try_from(room) {
        Ok(room) if room != count && PLACEHOLDERS.contains(&count) && binary_length(room) == length => {
            welder.builder.flaws.note_at(UNFILLED_COUNT, "the header");
            room
        }
        _ => count,
    };
    let needed = binary_length(count);
    // A little padding is common; room for whole facets means that the count is wrong.
    ensure!(
        (needed..needed + FACET_BYTES as u64).contains(&length),
        "the header counts {count} triangles, which take {needed} bytes, but the file has {length}"
    );
    let (mut header, mut attributes, mut seen) = ([0; HEADER_BYTES], Vec::new(), Seen::default());
    reader.read_exact(&mut header)?;
    for triangle in 0..count {
        if welder.is_slice_due() {
            welder.paint_by(&std::mem::take(&mut attributes), &header, &mut seen)?;
            welder.cut()?;
        }
        let mut facet = [0; FACET_BYTES];
        reader.read_exact(&mut facet)?;
        let numbers = facet.as_chunks().0;
        let mut corner = |first: usize| {
            let position = Vec3::from(std::array::from_fn(|axis| f32::from_le_bytes(numbers[first + axis])));
            welder.vertex(position.as_dvec3()).map_err(|fault| fault.at(format_args!("triangle {triangle}")))
        };
        let corners = [corner(3)?, corner(6)?, corner(9)?];
        welder.builder.add_polygon(&corners);
        attributes.push(u16::from_le_bytes([facet[FACET_BYTES - 2], facet[FACET_BYTES - 1]]));
    }
    welder.paint_by(&attributes, &header, &mut seen)
}

/// What the facets' last two bytes have held.
#[derive(Default)]
struct Seen {
    any_value: bool,
    flagged_color: bool,
}

/// What those bytes mean. They may hold five bits of each channel, in one of two ways.
#[derive(Clone, Copy, PartialEq)]
enum ColorScheme {
    Colorless,
    /// Magics has the whole part's colour in its header.
    OfPart([u8; 4]),
    /// It flags the facets that take that.
    Magics([u8; 4]),
    /// VisCAM and SolidView flag the facets that have a colour.
    VisCam,
}

impl ColorScheme {
    fn of(header: &[u8], seen: &Seen) -> Self {
        match header.windows(9).find_map(|window| window.strip_prefix(b"COLOR=")) {
            Some(&[red, green, blue]) if seen.any_value => Self::Magics([red, green, blue, 255]),
            Some(&[red, green, blue]) => Self::OfPart([red, green, blue, 255]),
            _ if seen.flagged_color => Self::VisCam,
            _ => Self::Colorless,
        }
    }

    fn color(self, attribute: u16) -> Option<[u8; 4]> {
        let channel = |shift: u16| ((attribute >> shift & 31) * 255 / 31) as u8;
        Some(match self {
            Self::Colorless => return None,
            Self::OfPart(color) => color,
            Self::Magics(of_part) if matches!(attribute, FLAG | u16::MAX) => of_part,
            Self::Magics(_) => [channel(0), channel(5), channel(10), 255],
            Self::VisCam if attribute & FLAG == 0 => WHITE,
            Self::VisCam => [channel(10), channel(5), channel(0), 255],
        })
    }
}

/// `colors` has one for each of the first triangles.
fn paint(builder: &mut MeshBuilder, colors: &[[u8; 4]]) {
    let mut triangles = std::mem::take(&mut builder.mesh.triangles);
    for (corners, &color) in triangles.iter_mut().zip(colors) {
        builder.split_corners(corners, &[], Some(color));
    }
    builder.mesh.triangles = triangles;
}

fn read_text(reader: impl BufRead, welder: &mut Welder) -> Result<(), Fault> {
    let mut lines = Lines::new(crate::files::decode_text(reader)?);
    let (mut corners, mut in_solid) = (Vec::new(), false);
    let (mut color, mut colors) = (None, Vec::new());
    while lines.advance_to_data()? {
        welder.builder.flaws.place = ("line", lines.number());
        let mut statements = || {
            let mut words = lines.words();
            while let Some(word) = words.next() {
                match word.to_ascii_lowercase().as_slice() {
                    keyword @ (b"solid" | b"endsolid") => {
                        in_solid = keyword == b"solid";
                        color = None;
                        break;
                    }
                    b"vertex" => corners.push(welder.vertex(text::vector(&mut words)?)?),
                    b"endloop" => {
                        let first = welder.builder.mesh.triangles.len();
                        welder.builder.add_polygon(&std::mem::take(&mut corners));
                        if let Some(color) = color {
                            colors.resize(first, WHITE);
                            colors.resize(welder.builder.mesh.triangles.len(), color);
                        }
                    }
                    b"facet" => {
                        words.find(|word| word.eq_ignore_ascii_case(b"outer"));
                        if corners.is_empty() && welder.is_slice_due() {
                            paint(&mut welder.builder, &std::mem::take(&mut colors));
                            welder.cut()?;
                        }
                    }
                    b"color" => {
                        color = text::vector(&mut words).ok().filter(|color| color.is_finite()).map(guessed_color);
                        if color.is_none() {
                            welder.builder.flaws.note(BAD_COLOR);
                        }
                        break;
                    }
                    b"outer" | b"loop" | b"endfacet" => {}
                    _ if text::starts_comment(word) => break,
                    _ if text::number(word).is_ok() => welder.builder.flaws.note(EXTRA_VALUES),
                    _ => return Err(fault!("{} is not an STL keyword", text::quoted(word))),
                }
            }
            Ok(())
        };
        statements().map_err(|fault| lines.locate(fault))?;
    }
    ensure!(!in_solid && corners.is_empty(), "the file ends before \"endsolid\"");
    paint(&mut welder.builder, &colors);
    Ok(())
}
