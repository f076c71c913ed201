//! A scene's measurements as text, and as CSV.

use scree::Measure;
use scree::glam::DVec3;
use scree::scene::{Measurement, Scene};

use super::axes::scale_of_file;
use super::numbers::{Numbers, name_of_measure, unit_of};
use crate::markup::csv_text;

/// In its file's coordinates, and the scene's unit.
pub fn shown_points(scene: &Scene, measurement: &Measurement) -> Vec<DVec3> {
    let scale = scale_of_file(scene, measurement.node);
    measurement.points.iter().map(|&point| point * scale).collect()
}

/// Its value, its coordinates or its note.
pub fn result(scene: &Scene, measurement: &Measurement, numbers: Numbers) -> String {
    match measurement.measure.value_of(&scene.points_of(measurement)) {
        Some(value) => numbers.value(measurement.measure, value),
        None if measurement.measure == Measure::Note => measurement.note.clone(),
        None => shown_points(scene, measurement).into_iter().map(|point| numbers.point(point)).collect(),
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
