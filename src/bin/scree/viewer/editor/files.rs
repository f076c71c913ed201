//! Choosing, opening and adding files, and leaving a scene.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use scree::glam::UVec2;
use scree::scene::{Heightmap, Node, Prefab, Scene};
use scree::{AntiAliasing, Asset};

use super::Editor;
use super::stand_in::Rough;
use crate::content::{self, Content};
use crate::inputs::{Kind, is_heightmap};
use crate::viewer::core::document::{Document, free_name, short_name};
use crate::viewer::core::notices::Weight;
use crate::viewer::core::requests::{Leave, Purpose};
use crate::viewer::core::rig::{Rig, Steering};
use crate::viewer::panels::{Dialog, FileChooser};
use crate::viewer::tools::brush::Brushes;

impl Editor {
    pub fn choose_file(&mut self, purpose: Purpose) {
        let near = self.document.file.as_ref().or(self.document.source.as_ref()).or(self.config.recent.first());
        self.dialog =
            Some(Dialog::File(FileChooser::new(purpose, near.and_then(|file| file.parent()), &self.document.name)));
    }

    pub fn use_file(&mut self, purpose: Purpose, file: PathBuf) -> Result<()> {
        match purpose {
            Purpose::Open => self.leave(Leave::Open(Some(file))),
            Purpose::Add => self.add_file(file)?,
            Purpose::Save(then) => self.save(&file, then)?,
            Purpose::Screenshot => self.screen.screenshot = Some(file),
            Purpose::Export => self.export_glb(file)?,
            Purpose::Picture(order) => self.save_picture(order, file)?,
            Purpose::Measurements => self.export_measurements(&file)?,
            Purpose::Profile => self.export_profile(file)?,
            Purpose::Pack => self.pack(file)?,
        }
        Ok(())
    }

    /// A prefab or a heightmap joins the scene, and with Shift so does a mesh. All else opens.
    pub fn dropped(&mut self, file: PathBuf, adds: bool) -> Result<()> {
        let joins = adds || Kind::of(&file) == Some(Kind::Prefab) || is_heightmap(&file);
        self.use_file(if joins { Purpose::Add } else { Purpose::Open }, file)
    }

    /// Asks first if work would be lost.
    pub fn leave(&mut self, leave: Leave) {
        if let Some(saving) = &mut self.saving {
            saving.then = Some(leave);
            return;
        }
        match &self.job {
            Some(job) if job.writes => {
                self.notices.add(Weight::Warning, format!("{} must end first, or be cancelled.", job.label))
            }
            _ if self.document.is_unsaved() => self.dialog = Some(Dialog::Unsaved(leave)),
            _ => self.leave_now(leave),
        }
    }

    pub fn leave_now(&mut self, leave: Leave) {
        self.draft = None;
        self.notices.report(self.document.drop_preview());
        match leave {
            Leave::New => {
                self.replace(Document::empty());
                (self.job, self.settings.lighting.environment) = (None, None);
                (self.rig, self.brushes) = Default::default();
            }
            Leave::Open(file) => self.open(file),
            Leave::Quit => self.screen.quits = true,
        }
    }

    pub(super) fn remember(&mut self, file: &Path) {
        _ = self.config.remember(file).inspect_err(|error| log::warn!("the recent files are not kept: {error:#}"));
    }

    /// A size with the picture's proportions.
    pub(super) fn shape(&self) -> UVec2 {
        UVec2::new((1000.0 * self.aspect()).max(1.0) as u32, 1000)
    }

    fn replace(&mut self, document: Document) {
        self.document = document;
        (self.selection, self.derived, self.awaited, self.settings.frozen_camera) = Default::default();
        (self.measuring.points, self.measuring.hovered, self.bookmark, self.eye_height) = Default::default();
        self.recording = None;
        self.panels.forget_scene();
    }

    pub fn open(&mut self, file: Option<PathBuf>) {
        let name = file.as_deref().map_or("demo".to_owned(), short_name);
        let (drawing, revision) = (self.drawing.clone(), self.document.revision);
        self.drawing.forget_file();
        let (sender, coming) = mpsc::channel();
        self.start(format!("Opening {name}"), move |progress| {
            let show = |rough: Asset| _ = sender.send(Rough(rough, drawing.clone()));
            let mut content = Content::load(file.as_deref(), &drawing, Some(&show), progress)?;
            let mut settings = drawing.view_settings(&content.scene)?;
            let scene = &mut content.scene;
            // So that the panels can offer them.
            scene.load_unused_meshes(|file| {
                content::open_meshes(&[file], &drawing, true, None, progress).map(|(mut assets, _)| assets.remove(0))
            });
            scene.wait_for_terrain()?;
            let instances = instance_count(scene);
            let followed = drawing.aiming.camera_node(scene).filter(|_| scene.settings().view.is_none());
            Ok(move |editor: &mut Self| {
                let limit = editor.screen.instance_limit.unwrap_or(u64::MAX);
                ensure!(instances <= limit, "{name}: it has {instances} instances; this device holds {limit}");
                // Edits that were made meanwhile have not been asked about. The bake is in the cache by now.
                if editor.document.revision != revision && editor.document.is_unsaved() {
                    editor.leave(Leave::Open(file));
                    return Ok(());
                }
                let mut rig = Rig::new(content.first_camera(&drawing, editor.shape())?, drawing.aiming.near);
                rig.steering = followed.map_or(Steering::Orbit, Steering::Follow);
                file.iter().for_each(|file| editor.remember(file));
                let (is_demo, is_software) = (file.is_none(), editor.screen.is_software);
                let is_scene = file.as_deref().and_then(Kind::of) == Some(Kind::Scene);
                editor.replace(Document::new(content.scene, name, file.clone().filter(|_| is_scene)));
                editor.document.source = file.filter(|_| !is_scene);
                editor.document.is_altered_by_flags = drawing.alters_scene();
                editor.document.gltf_scene = drawing.baking.gltf_scene;
                // On the CPU, motion and anti-aliasing would keep the picture coarse or the window slow.
                editor.document.is_playing = (is_demo && !is_software) || drawing.playing.animation.is_some();
                if is_software {
                    settings.anti_aliasing = drawing.aa.unwrap_or(AntiAliasing::None);
                }
                (editor.brushes, editor.rig, editor.settings) = (Brushes::for_reach(rig.reach), rig, settings);
                Ok(())
            })
        });
        if let Some(job) = &mut self.job {
            job.coming = Some((coming, revision));
        }
    }

    /// Places a mesh, a prefab or a terrain at the pivot.
    pub fn add_file(&mut self, file: PathBuf) -> Result<()> {
        self.check_free(&file)?;
        let (label, drawing) = (format!("Adding {}", short_name(&file)), self.drawing.clone());
        let name = file.file_stem().unwrap_or_default().display().to_string();
        if is_heightmap(&file) {
            self.start(label, move |_| {
                let heightmap = Heightmap::open(&file)?;
                Ok(move |editor: &mut Self| editor.add_terrain(&name, heightmap))
            });
            return Ok(());
        }
        if matches!(Kind::of(&file), Some(Kind::Scene | Kind::Rules)) {
            bail!("{}: only meshes, prefabs and heightmaps can be added to a scene", file.display());
        }
        self.start(label, move |progress| {
            let prefab = (Kind::of(&file) == Some(Kind::Prefab)).then(|| Prefab::open(&file)).transpose()?;
            let added = content::scene_of(&file, Default::default())?;
            let (files, needs_parts) = (added.missing_meshes(), crate::parts::are_needed(&added, &drawing));
            let (assets, _) =
                content::within(&file, content::open_meshes(&files, &drawing, needs_parts, None, progress))?;
            let assets = files.into_iter().zip(assets).collect();
            Ok(move |editor: &mut Self| editor.place(&name, &file, prefab, &assets))
        });
        Ok(())
    }

    fn place(
        &mut self,
        name: &str,
        file: &Path,
        prefab: Option<Prefab>,
        assets: &HashMap<PathBuf, Asset>,
    ) -> Result<()> {
        let (mut node, was_empty) = (Node::named(name).at(self.rig.pivot), self.document.scene.roots().len() == 0);
        let placed = self.document.change(|scene| {
            let placed = if let Some(prefab) = prefab {
                let known = scene.prefabs().find(|(_, own)| own.file() == prefab.file()).map(|(own, _)| own.to_owned());
                let name = match known {
                    Some(name) => name,
                    None => {
                        let name = free_name(name, |name| scene.prefabs().any(|(own, _)| own == name));
                        scene.add_prefab(&name, prefab)?;
                        name
                    }
                };
                scene.spawn(&name, node, &Default::default())?
            } else {
                let name = free_name(name, |name| scene.meshes().any(|own| own == name));
                scene.add_mesh_file(&name, file)?;
                node.mesh = Some(name);
                scene.add(node)?
            };
            scene.load_meshes(|file| {
                assets.get(file).cloned().with_context(|| format!("{} was not loaded", file.display()))
            })?;
            Ok(placed)
        })?;
        self.selection.set(placed);
        if was_empty {
            self.frame(self.rig.camera, &[])?;
        }
        Ok(())
    }
}

/// Without terrain's few.
fn instance_count(scene: &Scene) -> u64 {
    let counts = |asset: &Asset| [asset, asset.by_parts()].map(|asset| asset.placements().len() as u64);
    let placements: HashMap<&str, [u64; 2]> =
        scene.meshes().map(|mesh| (mesh, scene.mesh_asset(mesh).map_or([0; 2], counts))).collect();
    let of_node = |id| {
        let by_parts = scene.node(id).filter(|node| node.parts.is_some()).and_then(|node| node.mesh.as_deref());
        let each = |mesh| placements[mesh][usize::from(by_parts == Some(mesh))];
        scene.copies(id).map(|copies| copies.transforms().len() as u64 * each(copies.mesh())).sum::<u64>()
    };
    scene.nodes().map(of_node).sum()
}
