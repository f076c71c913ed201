//! The profile of a section, as an SVG or a DXF drawing.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use scree::glam::{DVec2, DVec3};
use scree::scene::{ProfileLine, Scene};
use scree::{Progress, Section, Unit};

use super::axes::map_from_world;
use crate::markup::xml_text;

const SVG_PIXELS: f64 = 1600.0;
/// What release 12 of DXF allows.
const LAYER_NAME_LETTERS: usize = 31;

#[derive(Clone, Copy)]
pub enum Format {
    Svg,
    Dxf,
}

impl Format {
    pub fn of(file: &Path) -> Result<Self> {
        match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("dxf") => Ok(Self::Dxf),
            _ => bail!("{}: a profile is written as .svg or .dxf", file.display()),
        }
    }
}

/// The lines on one part or node.
struct Layer {
    name: String,
    /// Each with whether it is closed.
    lines: Vec<(Vec<DVec2>, bool)>,
}

/// A level cut has the map's east and north. Any other is seen from the side that is cut away, with the height upward.
pub struct Profile {
    layers: Vec<Layer>,
    unit: Option<Unit>,
}

impl Profile {
    /// Of the plane of the cutter of this number. Of a box, of the first side that cuts anything, starting with its top.
    pub fn of(scene: &Scene, cutter: usize, progress: &Progress) -> Result<Self> {
        let cutter = scene.settings().cutters.get(cutter).context("there is no section to take a profile of")?;
        for plane in cutter.sections()? {
            let others: Vec<_> = scene.sections().into_iter().filter(|other| *other != plane).collect();
            let lines = scene.profile(plane, &others, progress)?;
            if !lines.is_empty() {
                return Ok(Self::flattened(scene, plane, &lines));
            }
        }
        bail!("the section cuts nothing, so it has no profile")
    }

    fn flattened(scene: &Scene, plane: Section, lines: &[ProfileLine]) -> Self {
        let map_from_world = map_from_world(scene);
        let normal = (map_from_world.matrix3.inverse().transpose() * plane.normal()).normalize();
        let right = DVec3::Z.cross(normal);
        let axes = if right.length() < 1e-9 {
            [DVec3::X, DVec3::Y]
        } else {
            [right, normal.cross(right)].map(DVec3::normalize)
        };
        let flat = |&point: &DVec3| DVec2::from(axes.map(|axis| axis.dot(map_from_world.transform_point3(point))));
        let layer = |lines: &[ProfileLine]| {
            let ProfileLine { node, part, .. } = lines[0];
            let of_part = scene.parts(node).zip(part).and_then(|(parts, part)| parts.names(part).next());
            Layer {
                name: of_part.or(scene.node(node).map(|node| node.name.as_str())).unwrap_or_default().to_owned(),
                lines: lines.iter().map(|line| (line.points.iter().map(flat).collect(), line.is_closed)).collect(),
            }
        };
        let layers = lines.chunk_by(|a, b| (a.node, a.part) == (b.node, b.part)).map(layer).collect();
        Self { layers, unit: scene.settings().unit }
    }

    pub fn encode(&self, format: Format) -> String {
        match format {
            Format::Svg => self.svg(),
            Format::Dxf => self.dxf(),
        }
    }

    /// Its coordinates count from its top left corner, since programs that draw SVG have single precision.
    fn svg(&self) -> String {
        let points = self.layers.iter().flat_map(|layer| &layer.lines).flat_map(|(points, _)| points);
        let (low, high) =
            points.fold((DVec2::MAX, DVec2::MIN), |(low, high), &point| (low.min(point), high.max(point)));
        let margin = (high - low).max_element() / 50.0;
        let (corner, size) = (DVec2::new(low.x - margin, high.y + margin), high - low + 2.0 * margin);
        let (pixel, unit) = (size.max_element() / SVG_PIXELS, self.unit.map_or("unit", Unit::symbol));
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{:.0}\" height=\"{:.0}\" viewBox=\"0 0 {} {}\" \
             stroke=\"black\" stroke-width=\"{}\" stroke-linejoin=\"round\" fill=\"none\">\n\
             <desc>One unit is 1 {unit}. The top left corner is at {}, {}, and y runs down from there.</desc>\n",
            size.x / pixel,
            size.y / pixel,
            size.x,
            size.y,
            (1.5 * pixel) as f32,
            corner.x,
            corner.y
        );
        for layer in &self.layers {
            _ = writeln!(svg, "<g><title>{}</title>", xml_text(&layer.name));
            for (points, is_closed) in &layer.lines {
                let places = points
                    .iter()
                    .map(|point| format!("{},{}", (point.x - corner.x) as f32, (corner.y - point.y) as f32));
                let element = if *is_closed { "polygon" } else { "polyline" };
                _ = writeln!(svg, "<{element} points=\"{}\"/>", places.collect::<Vec<_>>().join(" "));
            }
            svg += "</g>\n";
        }
        svg + "</svg>\n"
    }

    /// Release 12, which every program reads: pairs of lines, a group code and its value.
    fn dxf(&self) -> String {
        let unit = match self.unit {
            Some(Unit::Inch) => 1,
            Some(Unit::Foot) => 2,
            Some(Unit::Millimetre) => 4,
            Some(Unit::Centimetre) => 5,
            Some(Unit::Metre) => 6,
            Some(Unit::Kilometre) => 7,
            _ => 0,
        };
        let mut dxf = format!("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{unit}\n0\nENDSEC\n");
        dxf += "0\nSECTION\n2\nENTITIES\n";
        for (Layer { name, lines }, number) in self.layers.iter().zip(1..) {
            let layer = layer_name(name, number);
            for (points, is_closed) in lines {
                _ = writeln!(dxf, "0\nPOLYLINE\n8\n{layer}\n66\n1\n10\n0\n20\n0\n30\n0\n70\n{}", u8::from(*is_closed));
                points.iter().for_each(|DVec2 { x, y }| _ = writeln!(dxf, "0\nVERTEX\n8\n{layer}\n10\n{x}\n20\n{y}"));
                _ = writeln!(dxf, "0\nSEQEND\n8\n{layer}");
            }
        }
        dxf + "0\nENDSEC\n0\nEOF\n"
    }
}

/// A name that DXF cannot hold gets its layer's number, so that no two become one.
fn layer_name(name: &str, number: usize) -> String {
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    if plain == name && (1..=LAYER_NAME_LETTERS).contains(&name.len()) {
        return plain;
    }
    let mark = format!("${number}");
    plain.chars().take(LAYER_NAME_LETTERS - mark.len()).chain(mark.chars()).collect()
}
