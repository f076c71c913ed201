//! What a surveyor takes away, in the coordinates of the model's file: orthophotos, profiles and tables of measurements.

pub mod axes;
pub mod numbers;
pub mod orthophoto;
pub mod profile;
pub mod table;
