//! [Paint](crate::bake::paint) for a sliced mesh.
//!
//! A region has charts of most images, and a slice of few, since files list faces by material. So the images are read
//! slice by slice, for a *tint* at each vertex. A region then makes paint of the tints at each position.

use glam::Vec4;
use image::RgbaImage;

use crate::bake::materials::Materials;
use crate::bake::paint::{Charts, FEWEST_CHARTS};
use crate::bake::pieces::Piece;
use crate::mesh::Image;
use crate::mesh::color::linear_from_byte;

/// Marks the images on which the slice has many charts.
pub(super) fn note_fragmented(slice: &Piece, materials: &Materials, is_fragmented: &mut [bool]) {
    let mut counts = vec![0; is_fragmented.len()];
    for chart in Charts::of(slice, materials).list {
        counts[chart.map.image] += 1;
        is_fragmented[chart.map.image] |= counts[chart.map.image] >= FEWEST_CHARTS;
    }
}

pub(super) fn choose_painted(materials: &mut Materials, is_fragmented: &[bool]) {
    let is_painted =
        |material: usize| materials.paintable_map(material as u16).is_some_and(|map| is_fragmented[map.image]);
    materials.is_painted = (0..materials.materials.len()).map(is_painted).collect();
}

pub(super) struct Tinter<'a> {
    materials: &'a Materials,
    images: &'a [Image],
    /// With its number.
    latest_image: Option<(usize, RgbaImage)>,
}

impl<'a> Tinter<'a> {
    pub fn new(materials: &'a Materials, images: &'a [Image]) -> Self {
        Self { materials, images, latest_image: None }
    }

    /// One for each vertex, or none if no triangle of the slice is painted.
    pub fn tints(&mut self, mut slice: Piece) -> Vec<[u8; 4]> {
        if !self.materials.is_painted.contains(&true) {
            return Vec::new();
        }
        let mut charts = Charts::of(&slice, self.materials);
        charts.list.retain(|chart| self.materials.is_painted[usize::from(chart.material)]);
        charts.list.sort_by_key(|chart| chart.map.image);
        let mut sums = vec![Vec4::ZERO; charts.places.len()];
        for chart in &charts.list {
            let number = chart.map.image;
            self.latest_image.take_if(|(latest, _)| *latest != number);
            // An image that is broken is left white, and baking its texture will say so.
            let white = |_| RgbaImage::from_pixel(1, 1, [255; 4].into());
            let decoded = || (number, self.images[number].decode_sample().unwrap_or_else(white));
            let (_, image) = self.latest_image.get_or_insert_with(decoded);
            chart.gather(&slice, self.materials, image, &charts.places, &mut sums);
        }
        charts.paint(&mut slice, self.materials, &sums);
        slice.paint
    }
}

/// `tints` has one for each vertex of a painted triangle.
pub(super) fn paint(region: &mut Piece, materials: &Materials, tints: &[[u8; 4]]) {
    if tints.is_empty() {
        return;
    }
    let charts = Charts::of(region, materials);
    let mut sums = vec![Vec4::ZERO; charts.places.len()];
    for chart in charts.list.iter().filter(|chart| materials.is_painted[usize::from(chart.material)]) {
        for vertex in chart.triangles.iter().flat_map(|&triangle| region.mesh.triangles[triangle as usize]) {
            let tint = Vec4::from(tints[vertex as usize].map(linear_from_byte));
            sums[charts.places[vertex as usize] as usize] += tint.with_w(1.0);
        }
    }
    charts.paint(region, materials, &sums);
}
