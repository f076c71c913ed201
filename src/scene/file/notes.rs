//! Cutters and measurements, to and from their JSON.

use super::{json, nodes};
use crate::error::Fault;
use crate::scene::review::notes::{Cutter, Measurement};

pub(super) fn cutter(source: &json::Section) -> Result<Cutter, Fault> {
    let transform = nodes::transform(source.translation, source.rotation, source.size).checked()?;
    Ok(Cutter { is_box: source.size.is_some(), transform, is_on: !source.off })
}

pub(super) fn cutter_json(cutter: &Cutter) -> json::Section {
    let json::Socket { translation, rotation, .. } = nodes::socket_json(&cutter.transform);
    json::Section {
        translation,
        rotation,
        size: cutter.is_box.then(|| cutter.transform.scale.into()),
        off: !cutter.is_on,
    }
}

pub(super) fn measurement(source: &json::Measurement, resolve: nodes::Resolve) -> Result<Measurement, Fault> {
    Ok(Measurement {
        name: source.name.clone(),
        measure: source.measure,
        node: source.node.as_ref().map(resolve).transpose()?,
        points: source.points.iter().map(|&point| point.into()).collect(),
        note: source.note.clone(),
    })
}

pub(super) fn measurement_json(measurement: &Measurement) -> json::Measurement {
    json::Measurement {
        name: measurement.name.clone(),
        measure: measurement.measure,
        node: measurement.node.map(Into::into),
        points: measurement.points.iter().map(|&point| point.into()).collect(),
        note: measurement.note.clone(),
    }
}

/// Converts each of a list, and says of a fault which it is in.
pub(super) fn each<S, T>(kind: &str, all: &[S], convert: impl Fn(&S) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    let numbered = all.iter().enumerate();
    numbered.map(|(index, own)| convert(own).map_err(|fault| fault.at(format_args!("{kind} {index}")))).collect()
}
