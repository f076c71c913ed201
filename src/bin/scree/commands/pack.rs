//! `scree pack`: a scene or a model, and all that it names, in one folder.

use anyhow::Result;

use crate::arguments::{self, Pack};
use crate::content::Content;
use crate::terminal;

pub fn run(Pack { file, output, up }: Pack) -> Result<()> {
    let mut drawing = arguments::drawing_with(&[]);
    drawing.baking.up = up;
    // Loaded, so that what is packed is known to open.
    let content = Content::load_whole(Some(&file), &drawing)?;
    let packed =
        terminal::with_progress("packing".to_owned(), move |progress| Ok(content.scene.pack(output, progress)?))?;
    terminal::print(&packed.display().to_string())
}
