//! Measured values as text. The web's viewer compiles this too.

use scree::glam::DVec3;
use scree::{Measure, Unit};

pub fn name_of_measure(measure: Measure) -> String {
    format!("{measure:?}").to_lowercase()
}

/// What its value is in. Empty if that is not known.
pub fn unit_of(measure: Measure, unit: Option<Unit>) -> String {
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
}
