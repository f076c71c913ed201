//! A plant as one row of numbers, read without an allocation.

use std::fmt;

use glam::DVec3;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use crate::scene::foliage::patch::{Plant, PlantShape};

impl Serialize for Plant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [x, y, z] = self.position.to_array();
        match self.shape {
            PlantShape::Similar([i, j, k, w], scale) => (x, y, z, i, j, k, w, scale).serialize(serializer),
            PlantShape::General(matrix) => {
                let [a, b, c, d, e, f, g, h, i] = matrix.to_cols_array();
                (x, y, z, a, b, c, d, e, f, g, h, i).serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Plant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Row;

        impl<'de> Visitor<'de> for Row {
            type Value = Plant;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a plant of 8 or 12 numbers")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut numbers: A) -> Result<Plant, A::Error> {
                let (mut row, mut count) = ([0.0f64; 12], 0);
                while let Some(number) = numbers.next_element()? {
                    row[count.min(11)] = number;
                    count += 1;
                }
                let rest @ [i, j, k, w, scale, ..] = std::array::from_fn::<_, 9, _>(|place| row[3 + place] as f32);
                let shape = match count {
                    8 => PlantShape::Similar([i, j, k, w], scale),
                    12 => PlantShape::General(glam::Mat3::from_cols_array(&rest)),
                    _ => return Err(A::Error::invalid_length(count, &self)),
                };
                let plant = Plant { position: DVec3::from_slice(&row), shape };
                plant
                    .is_usable()
                    .then_some(plant)
                    .ok_or_else(|| A::Error::custom("the plant's rotation has no length, or a number is too large"))
            }
        }

        deserializer.deserialize_seq(Row)
    }
}
