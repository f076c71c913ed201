//! What a visitor does to a content: hidden parts, sections and measurements.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3};
use scree::{Measure, Section, Unit};
use serde::Serialize;

use crate::handling::figure::{Figure, Step};
use crate::handling::projector::Projector;
use crate::manifest::{Manifest, Mark, Plane};
use crate::numbers::{Numbers, name_of_measure};

#[derive(Default)]
pub struct Review {
    /// For each part that was shown or hidden: the number of the latest such change, and whether it was hidden.
    toggles: BTreeMap<usize, (u64, bool)>,
    toggle_count: u64,
    /// In place of the scene's.
    sections: Option<Vec<Section>>,
    pub measurements: Vec<Mark>,
    /// What clicks measure, and the points so far.
    pub tool: Option<(Measure, Vec<DVec3>)>,
}

/// A measurement or a note, at its places in the picture.
#[derive(Serialize)]
pub struct Overlay {
    lines: Vec<[DVec2; 2]>,
    dots: Vec<DVec2>,
    anchor: Option<DVec2>,
    text: String,
}

pub fn measure_named(name: &str) -> Result<Measure> {
    let found = Measure::ALL.iter().copied().find(|&measure| name_of_measure(measure) == name);
    found.with_context(|| format!("{name:?} is no kind of measurement"))
}

pub fn numbers_of(manifest: &Manifest) -> Numbers {
    let unit = Unit::ALL.iter().copied().find(|unit| Some(unit.symbol()) == manifest.unit.as_deref());
    Numbers::new(manifest.bounds().size().max_element(), unit)
}

/// Empty while it has too few points.
fn text_of(manifest: &Manifest, measure: Measure, points: &[DVec3]) -> String {
    match (measure.value_of(points), measure, points) {
        (Some(value), ..) => numbers_of(manifest).value(measure, value),
        (_, Measure::Point, &[point]) => numbers_of(manifest).point(manifest.file_from_world.transform_point3(point)),
        _ => String::new(),
    }
}

impl Review {
    /// With all below it.
    pub fn set_hidden(&mut self, part: usize, is_hidden: bool) {
        self.toggle_count += 1;
        self.toggles.insert(part, (self.toggle_count, is_hidden));
    }

    pub fn show_parts_as_published(&mut self) {
        self.toggles.clear();
    }

    /// For each part. The latest change to it or to one above it counts.
    pub fn are_hidden(&self, manifest: &Manifest) -> Vec<bool> {
        let mut latest: Vec<Option<(u64, bool)>> = Vec::new();
        for (number, part) in manifest.parts.iter().enumerate() {
            latest.push(self.toggles.get(&number).copied().max(part.parent.and_then(|parent| latest[parent])));
        }
        latest
            .into_iter()
            .zip(&manifest.parts)
            .map(|(toggle, part)| toggle.map_or(part.is_hidden, |own| own.1))
            .collect()
    }

    /// None brings back the scene's.
    pub fn set_sections(&mut self, planes: Option<&[Plane]>) -> Result<()> {
        let count = planes.map_or(0, <[_]>::len);
        ensure!(count <= Section::MOST, "there are {count} sections; the limit is {}", Section::MOST);
        self.sections = planes.map(|planes| planes.iter().map(Plane::section).collect()).transpose()?;
        Ok(())
    }

    pub fn sections(&self, manifest: Option<&Manifest>) -> Vec<Section> {
        let published = || manifest.iter().flat_map(|own| &own.sections).flat_map(Plane::section).collect();
        self.sections.clone().unwrap_or_else(published)
    }

    /// Gives the measurement, if that completes one.
    pub fn add_point(&mut self, manifest: &Manifest, projector: &Projector, point: DVec3) -> Option<&Mark> {
        let (measure, points) = self.tool.as_mut()?;
        let step = Figure { measure: *measure, points }.step(projector, point);
        if step != Step::Ends {
            points.push(point);
        }
        if step == Step::Adds { None } else { self.finish(manifest) }
    }

    /// With too few points, they are dropped.
    pub fn finish(&mut self, manifest: &Manifest) -> Option<&Mark> {
        let (measure, points) = self.tool.as_mut().map(|(measure, points)| (*measure, std::mem::take(points)))?;
        if !measure.point_counts().contains(&points.len()) {
            return None;
        }
        let (kind, text) = (name_of_measure(measure), text_of(manifest, measure, &points));
        let name = format!("{kind} {}", self.measurements.len() + 1);
        self.measurements.push(Mark { name, kind, points, text, note: String::new() });
        self.measurements.last()
    }

    /// The scene's, the visitor's, and the one that is being made.
    pub fn overlays(&self, manifest: &Manifest, projector: &Projector) -> Vec<Overlay> {
        let overlay = |measure: Measure, points: &[DVec3], text: String| {
            let figure = Figure { measure, points };
            Overlay {
                lines: figure.lines().filter_map(|ends| projector.line(ends)).collect(),
                dots: points.iter().filter_map(|&point| projector.place(point)).collect(),
                anchor: projector.place(figure.anchor()),
                text,
            }
        };
        let made = manifest.marks.iter().chain(&self.measurements);
        let made =
            made.filter_map(|mark| Some(overlay(measure_named(&mark.kind).ok()?, &mark.points, mark.text.clone())));
        let begun =
            self.tool.iter().map(|(measure, points)| overlay(*measure, points, text_of(manifest, *measure, points)));
        made.chain(begun).collect()
    }
}
