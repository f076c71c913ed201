//! Reads the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use scree::glam::{DVec3, UVec2};
use scree::{Bounds, Section};

use crate::survey::axes::Up;

/// One of several equal shares of a list of inputs.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub fn select<T>(self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.index).step_by(self.count).collect()
    }
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let parsed = text
        .split_once('/')
        .and_then(|(index, count)| Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? }));
    parsed
        .filter(|shard| shard.index < shard.count)
        .ok_or_else(|| "expected I/N with I from 0 to N-1, such as 0/4".to_owned())
}

pub fn size(text: &str) -> Result<UVec2, String> {
    let parsed = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)));
    parsed
        .filter(|size| size.min_element() > 0)
        .ok_or_else(|| "expected a width and a height, such as 1920x1080".to_owned())
}

fn numbers<const COUNT: usize>(text: &str) -> Option<[f64; COUNT]> {
    text.split(',').map(number).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

pub fn point(text: &str) -> Result<DVec3, String> {
    numbers(text).map(DVec3::from).ok_or_else(|| "expected three numbers, such as 0,1.5,-2".to_owned())
}

pub fn section(text: &str) -> Result<Section, String> {
    let [x, y, z, distance] = numbers(text).ok_or("expected four numbers, such as 0,1,0,2.5")?;
    Section::new(DVec3::new(x, y, z), distance).map_err(|error| error.to_string())
}

pub fn corners(text: &str) -> Result<Bounds, String> {
    let [x, y, z, other @ ..] = numbers::<6>(text).ok_or("expected two corners, such as -1,0,-1,1,2,1")?;
    let bounds: Bounds = [DVec3::new(x, y, z), other.into()].into_iter().collect();
    Some(bounds).filter(|bounds| bounds.size().min_element() > 0.0).ok_or_else(|| "the box is flat".to_owned())
}

pub fn range(text: &str) -> Result<[f64; 2], String> {
    numbers(text).ok_or_else(|| "expected two numbers, such as 410,435".to_owned())
}

pub fn up() -> impl TypedValueParser<Value = Up> {
    choice(Up::ALL.map(|up| (up.name(), up)))
}

pub fn count(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| "expected a whole number above 0".to_owned())
}

pub fn positive(text: &str) -> Result<f64, String> {
    number(text).filter(|&value| value > 0.0).ok_or_else(|| "expected a number above 0".to_owned())
}

pub fn not_negative(text: &str) -> Result<f64, String> {
    number(text).filter(|&value| value >= 0.0).ok_or_else(|| "expected a number, 0 or more".to_owned())
}

pub fn angle(text: &str) -> Result<f64, String> {
    number(text)
        .filter(|&value| value > 0.0 && value < 180.0)
        .ok_or_else(|| "expected degrees between 0 and 180".to_owned())
}

pub fn elevation(text: &str) -> Result<f64, String> {
    number(text).filter(|value| value.abs() <= 90.0).ok_or_else(|| "expected degrees from -90 to 90".to_owned())
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse::<f64>().ok().filter(|&value| (value as f32).is_finite())
}

/// Takes one of the names, and gives the value beside it.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |name| {
        choices.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or("unknown name")
    })
}
