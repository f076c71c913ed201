//! Paint: vertex colours that take the place of a fragmented atlas, from afar.
//!
//! A chart is a piece of surface that lies in one piece in its texture. Once it is only a few pixels wide, mip levels mix
//! it with whatever was packed beside it. So the vertices of a painted material hold the texture's mean colour around
//! them, and in alpha their chart's *reach*: the width of a pixel, in grid steps, from which on only the paint shows.

/// Codes in alpha for each doubling of the reach.
pub(crate) const CODES_PER_OCTAVE: f32 = 8.0;
/// The paint sets in at this share of the reach.
pub(crate) const ONSET: f32 = 0.6;
/// The code of a vertex that has paint alone, and no texture coordinates.
#[cfg(feature = "bake")]
pub(crate) const ONLY_PAINT: u8 = 0;

#[cfg(feature = "bake")]
pub(crate) fn encode_reach(reach: f32) -> u8 {
    ((reach.log2() * CODES_PER_OCTAVE).round() as u8).max(ONLY_PAINT + 1)
}

#[cfg(feature = "bake")]
pub(crate) fn decode_reach(code: u8) -> f32 {
    (f32::from(code) / CODES_PER_OCTAVE).exp2()
}
