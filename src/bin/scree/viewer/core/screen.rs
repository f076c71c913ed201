//! What passes between the editor and the window that draws for it.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;
use egui::Rect;
use scree::Statistics;
use scree::glam::{DVec2, DVec3};

use super::selection::Item;

#[derive(Clone, Copy)]
pub struct Pick {
    pub item: Option<Item>,
    pub point: DVec3,
}

/// Tells what the latest picture shows at a place, from (0, 0) at its top left to (1, 1).
pub type Picker<'a> = &'a mut dyn FnMut(DVec2) -> Result<Option<Pick>>;

#[derive(Default)]
pub struct Screen {
    /// Where the picture is.
    pub rect: Option<Rect>,
    /// The picture, and what goes over it.
    pub layers: Vec<egui::TextureId>,
    pub adapter: String,
    pub is_software: bool,
    pub pool_bytes: u64,
    pub instance_limit: Option<u64>,
    /// Of the latest frames, oldest first, each with its count of pixels.
    pub history: VecDeque<(Statistics, u32)>,
    /// By how much the picture's sides are divided just now.
    pub reduction: u32,
    pub screenshot: Option<PathBuf>,
    /// For the clipboard.
    pub copied: Option<String>,
    pub restarts_device: bool,
    pub quits: bool,
}
