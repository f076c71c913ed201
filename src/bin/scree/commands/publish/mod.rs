//! `scree publish`: a static site that needs nothing from elsewhere.

mod flatten;
mod folder;
#[allow(dead_code, reason = "some of it serves only the web's viewer, which compiles it too")]
mod manifest;

use std::path::Path;

use anyhow::Result;
use scree::glam::UVec2;
use scree::headless::{Gpu, PictureFormat, Shot};
use scree::scene::Node;

use crate::arguments::Publish;
use crate::content::Content;
use crate::inputs::Kind;
use crate::markup::xml_text;
use crate::player::Player;
use crate::terminal;
use flatten::Flat;
use folder::{Contents, Folder, MANIFEST, MODEL, POSTER};

const POSTER_SIZE: UVec2 = UVec2::new(1280, 800);
/// With no other flag, a model shows as it does by itself, and needs no manifest. That saves a round trip.
const PLAIN_FLAGS: [&str; 9] =
    ["output", "viewer", "title", "size", "adapter", "no-cache", "gltf-scene", "precision", "lossless-textures"];

pub fn run(arguments: &Publish) -> Result<()> {
    let mut drawing = arguments.drawing.clone();
    drawing.is_for_window = true;
    drawing.size = drawing.size.or(Some(POSTER_SIZE));
    // Before the bake, which may take long.
    Shot::check_size(drawing.headless_size())?;
    let mut files = folder::read_viewer(&arguments.viewer)?;
    let preloads: String = files.iter().map(|(name, _)| preload(name)).collect();
    let folder = Folder::open(&arguments.output)?;
    let gpu = Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?;
    let file = arguments.file.as_deref();
    let mut player = Player::new(&gpu, Content::load_whole(file, &drawing)?, &drawing)?;
    warn_of_losses(&player);
    let flat = flatten::flatten(&player, &drawing)?;

    let shot = Shot::new(player.view.size, player.camera, player.view.settings.clone());
    let poster = terminal::with_bar("drawing the poster".to_owned(), |progress| player.shoot(&shot, progress))?;
    files.push((POSTER.to_owned(), Contents::Bytes(poster.encode(PictureFormat::Jpeg)?)));

    let is_plain_flag = |flag: &String| flag[2..].split('=').next().is_some_and(|name| PLAIN_FLAGS.contains(&name));
    let is_model = matches!(file.and_then(Kind::of), Some(Kind::Mesh | Kind::Baked));
    let source = match &flat.assets[..] {
        [asset] if is_model && arguments.given.iter().all(is_plain_flag) => {
            files.push((MODEL.to_owned(), Contents::Asset(asset)));
            MODEL
        }
        assets => {
            let Flat { manifest, copies, .. } = &flat;
            files
                .extend(manifest.models.iter().map(|model| model.file.clone()).zip(assets.iter().map(Contents::Asset)));
            files.extend(manifest.copies_file.clone().map(|file| (file, Contents::Bytes(copies.clone()))));
            files.push((MANIFEST.to_owned(), Contents::Bytes(serde_json::to_vec(manifest)?)));
            MANIFEST
        }
    };
    let name = file.and_then(Path::file_stem).map_or("Scree".into(), |stem| stem.to_string_lossy());
    let page = format!(
        include_str!("page.html"),
        title = xml_text(arguments.title.as_deref().unwrap_or(&name)),
        preloads = preloads,
        source = source,
        poster = POSTER,
        attributes = drawing.web_attributes(),
    );
    terminal::print(&folder.replace_site(&files, &page)?.display().to_string())
}

fn warn_of_losses(player: &Player) {
    let (name, settings) = (&player.content.name, &player.view.settings);
    let is_driven = |node: &Node| {
        let has_limbs = node.animation.as_ref().is_some_and(|animation| !animation.limbs.is_empty());
        node.behavior.is_some() || node.ik.is_some() || node.spring_arm.is_some() || has_limbs
    };
    let scene = &player.content.scene;
    let rides = |id| scene.parent(id).is_some_and(|(parent, _)| scene.player(parent).is_some());
    let losses = [
        (
            scene.nodes().any(|id| rides(id) || scene.node(id).is_some_and(is_driven)),
            "on the web it stands still, as it is in its first frame, but for its models' clips",
        ),
        (settings.lighting.environment.is_some(), "on the web the sky and the sun light it, and not its panorama"),
        (settings.transparent_background, "on the web its background is not transparent"),
    ];
    losses.iter().filter(|(applies, _)| *applies).for_each(|(_, loss)| log::warn!("{name}: {loss}"));
}

/// So that the viewer's files are fetched at once, and not one import after another.
fn preload(file: &str) -> String {
    match file.ends_with(".js") {
        true => format!("<link rel=\"modulepreload\" href=\"{}\">\n", xml_text(file)),
        false => format!("<link rel=\"preload\" href=\"{}\" as=\"fetch\" crossorigin>\n", xml_text(file)),
    }
}

#[cfg(test)]
#[test]
fn a_stored_manifest_is_read_whole() {
    let text = include_str!("../../../../../tests/formats/2/site.json");
    let manifest: manifest::Manifest = serde_json::from_str(text).unwrap();
    assert!(manifest.runs.iter().any(|run| run.motion.is_some_and(|motion| motion.playing.is_some())));
    // By way of text, as single precision would otherwise be widened.
    let read = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(read(&serde_json::to_string(&manifest).unwrap()), read(text));
}
