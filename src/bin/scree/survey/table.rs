//! Measurements as text, and as CSV.

use scree::glam::DVec3;
use scree::scene::{Measure, Measurement, Scene, Unit};

use super::axes::scale_of_file;
use crate::markup::csv_text;

pub fn name_of_measure(measure: Measure) -> String {
    format!("{measure:?}").to_lowercase()
}

/// In its file's coordinates, and the scene's unit.
pub fn shown_points(scene: &Scene, measurement: &Measurement) -> Vec<DVec3> {
    let scale = scale_of_file(scene, measurement.node);
    measurement.points.iter().map(|&point| point * scale).collect()
}

/// What its value is in. Empty if that is not known.
fn unit_of(measure: Measure, unit: Option<Unit>) -> String {
    match (measure, unit) {
        (Measure::Angle, _) => "deg".to_owned(),
        (Measure::Area, Some(unit)) => format!("{}2", unit.symbol()),
        (_, unit) => unit.map_or("", Unit::symbol).to_owned(),
    }
}

/// Writes numbers as finely as a model of some size can be baked, however far from the origin it lies.
#[derive(Clone, Copy)]
pub struct Numbers {
    decimals: usize,
    unit: Option<Unit>,
}

impl Numbers {
    pub fn new(size: f64, unit: Option<Unit>) -> Self {
        Self { decimals: (5.0 - size.log10().floor()).clamp(3.0, 12.0) as usize, unit }
    }

    pub fn number(self, value: f64) -> String {
        let text = format!("{value:.*}", self.decimals);
        if text.contains(|digit| ('1'..='9').contains(&digit)) { text } else { text.replace('-', "") }
    }

    pub fn point(self, point: DVec3) -> String {
        point.to_array().map(|value| self.number(value)).join(", ")
    }

    pub fn value(self, measure: Measure, value: f64) -> String {
        let unit = unit_of(measure, self.unit).replace('2', "²");
        match measure {
            Measure::Angle => format!("{value:.2}°"),
            // A small area needs more places than the lengths around it.
            Measure::Area if value < 1.0 => format!("{value:.*} {unit}", self.decimals + 2),
            _ => format!("{} {unit}", self.number(value)),
        }
        .trim_end()
        .to_owned()
    }

    /// Its value, its coordinates or its note.
    pub fn result(self, scene: &Scene, measurement: &Measurement) -> String {
        match measurement.measure.value_of(&scene.points_of(measurement)) {
            Some(value) => self.value(measurement.measure, value),
            None if measurement.measure == Measure::Note => measurement.note.clone(),
            None => shown_points(scene, measurement).into_iter().map(|point| self.point(point)).collect(),
        }
    }
}

/// A row for each point, with every digit that is known. The byte-order mark tells spreadsheets that it is UTF-8.
pub fn csv(scene: &Scene) -> String {
    let mut table = "\u{feff}number,name,type,value,unit,point,x,y,z,note\r\n".to_owned();
    for (measurement, number) in scene.settings().measurements.iter().zip(1..) {
        let Measurement { name, measure, note, .. } = measurement;
        let value = measure.value_of(&scene.points_of(measurement)).map_or(String::new(), |value| value.to_string());
        let (kind, unit) = (name_of_measure(*measure), unit_of(*measure, scene.settings().unit));
        let [name, note] = [name, note].map(|text| csv_text(text));
        for (DVec3 { x, y, z }, point) in shown_points(scene, measurement).into_iter().zip(1..) {
            table += &format!("{number},{name},{kind},{value},{unit},{point},{x},{y},{z},{note}\r\n");
        }
    }
    table
}
