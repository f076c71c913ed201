//! How a viewer notes the clip that its user has chosen.

use scree::Asset;

/// A clip's name, which still holds after another export. Its number if it has none, or if that name means an earlier clip.
pub fn choice_of(asset: &Asset, clip: usize) -> String {
    let name = &asset.clips()[clip].name;
    if !name.is_empty() && asset.find_clip(name).ok() == Some(clip) { name.clone() } else { clip.to_string() }
}
