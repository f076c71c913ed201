//! Opening, adding, saving and exporting. All but saving runs in the background.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result, bail, ensure};
use scree::glam::UVec2;
use scree::scene::{Heightmap, Node, Prefab, Scene};
use scree::{AntiAliasing, Asset, Progress, Task};

use super::Editor;
use super::stand_in::StandIn;
use crate::content::{self, Content};
use crate::inputs::{Kind, is_heightmap};
use crate::viewer::core::background;
use crate::viewer::core::command::Command;
use crate::viewer::core::document::{Document, free_name, short_name};
use crate::viewer::core::notices::Weight;
use crate::viewer::core::requests::{Leave, Purpose};
use crate::viewer::core::rig::{Rig, Steering};
use crate::viewer::panels::{Dialog, FileChooser};
use crate::viewer::tools::brush::Brushes;
use crate::viewer::tools::modelling::Export;

/// What is left to do on the UI thread.
type Finish = Box<dyn FnOnce(&mut Editor) -> Result<()> + Send>;

/// Dropping it cancels it.
pub struct Job {
    pub label: String,
    /// Whether cancelling it would lose a file that the user counts on.
    writes: bool,
    pub task: Task<Result<Finish>>,
    /// Brings what an opening has to show meanwhile, with the revision of the document that it is to hide.
    pub coming: Option<(mpsc::Receiver<StandIn>, u64)>,
    pub stand_in: Option<StandIn>,
}

impl Editor {
    pub fn start<F>(&mut self, label: String, work: impl FnOnce(&Progress) -> Result<F> + Send + 'static)
    where
        F: FnOnce(&mut Self) -> Result<()> + Send + 'static,
    {
        let task = background::spawn(|progress| Ok(work(progress).map(|finish| Box::new(finish) as Finish)));
        self.job = Some(Job { label, writes: false, task, coming: None, stand_in: None });
    }

    pub fn finish_job(&mut self) -> Result<()> {
        // A preview or a question is about the scene as it is.
        let is_free = self.draft.is_none() && self.dialog.is_none();
        if is_free {
            self.receive_stand_in();
        }
        let Some(job) = self.job.take_if(|job| is_free && job.task.is_finished()) else { return Ok(()) };
        job.task.wait()??(self)?;
        if let Some(stand_in) = job.stand_in.filter(StandIn::has_been_steered) {
            self.rig = stand_in.rig;
        }
        Ok(())
    }

    fn receive_stand_in(&mut self) {
        let Some(job) = &mut self.job else { return };
        // Someone who has gone on working is not interrupted.
        if let Some((coming, _)) = job.coming.as_ref().filter(|(_, revision)| *revision == self.document.revision)
            && let Some(mut stand_in) = coming.try_iter().last()
        {
            match job.stand_in.take() {
                Some(rougher) if rougher.has_been_steered() => stand_in.rig = rougher.rig,
                Some(_) => {}
                None => job.label += " (a rough preview)",
            }
            job.stand_in = Some(stand_in);
            (self.selection, self.awaited, self.settings.frozen_camera) = (None, None, None);
        }
    }

    pub fn choose_file(&mut self, purpose: Purpose) {
        let near = self.document.file.as_ref().or(self.config.recent.first());
        self.dialog =
            Some(Dialog::File(FileChooser::new(purpose, near.and_then(|file| file.parent()), &self.document.name)));
    }

    pub fn use_file(&mut self, purpose: Purpose, file: PathBuf) -> Result<()> {
        match purpose {
            Purpose::Open => self.leave(Leave::Open(Some(file))),
            Purpose::Add => self.add_file(file)?,
            Purpose::Save(then) => self.save(&file, then)?,
            Purpose::Screenshot => self.screen.screenshot = Some(file),
            Purpose::Export => {
                let export = Export::of(&self.document.scene, self.selection.context("nothing is selected")?)?;
                self.start(format!("Exporting {}", short_name(&file)), move |progress| {
                    export.model(progress)?.save_glb(&file)?;
                    Ok(move |editor: &mut Self| editor.tell_saved(&file))
                });
                self.job.iter_mut().for_each(|job| job.writes = true);
            }
        }
        Ok(())
    }

    pub fn tell_saved(&mut self, file: &Path) -> Result<()> {
        self.notices.add(Weight::News, format!("Saved {}", file.display()));
        Ok(())
    }

    /// A prefab or a heightmap joins the scene, and with Shift so does a mesh. All else opens.
    pub fn dropped(&mut self, file: PathBuf, adds: bool) -> Result<()> {
        let joins = adds || Kind::of(&file) == Some(Kind::Prefab) || is_heightmap(&file);
        self.use_file(if joins { Purpose::Add } else { Purpose::Open }, file)
    }

    /// Asks first if work would be lost.
    pub fn leave(&mut self, leave: Leave) {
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

    pub fn save_then(&mut self, then: Option<Leave>) -> Result<()> {
        if self.can_run(Command::Accept) {
            self.accept_draft()?;
        }
        self.draft = None;
        self.document.drop_preview()?;
        match self.document.file.clone() {
            Some(file) => self.save(&file, then)?,
            None => self.choose_file(Purpose::Save(then)),
        }
        Ok(())
    }

    fn save(&mut self, file: &Path, then: Option<Leave>) -> Result<()> {
        self.document.save(file)?;
        self.remember(file);
        then.into_iter().for_each(|leave| self.leave_now(leave));
        self.tell_saved(file)
    }

    fn remember(&mut self, file: &Path) {
        _ = self.config.remember(file).inspect_err(|error| log::warn!("the recent files are not kept: {error:#}"));
    }

    fn replace(&mut self, document: Document) {
        (self.document, self.selection, self.awaited, self.settings.frozen_camera) = (document, None, None, None);
        self.panels.forget_scene();
    }

    pub fn open(&mut self, file: Option<PathBuf>) {
        let name = file.as_deref().map_or("demo".to_owned(), short_name);
        let (drawing, revision) = (self.drawing.clone(), self.document.revision);
        let size = UVec2::new((1000.0 * self.aspect()).max(1.0) as u32, 1000);
        self.drawing.forget_file();
        let (sender, coming) = mpsc::channel();
        self.start(format!("Opening {name}"), move |progress| {
            let show =
                |rough: Asset| _ = StandIn::of(rough, &drawing, size).map(|stand_in| sender.send(stand_in).is_ok());
            let content = Content::load(file.as_deref(), &drawing, Some(&show), progress)?;
            let (mut settings, camera) =
                (drawing.view_settings(&content.scene)?, content.camera_path(&drawing, size)?.start);
            let mut scene = content.scene;
            // So that the panels can offer them.
            scene.load_unused_meshes(|file| {
                content::open_meshes(&[file], &drawing, true, None, progress).map(|(mut assets, _)| assets.remove(0))
            });
            scene.wait_for_terrain()?;
            let (mut rig, instances) = (Rig::new(camera, drawing.near), instance_count(&scene));
            rig.steering = drawing.camera_node(&scene).map_or(Steering::Orbit, Steering::Follow);
            Ok(move |editor: &mut Self| {
                let limit = editor.screen.instance_limit.unwrap_or(u64::MAX);
                ensure!(instances <= limit, "{name}: it has {instances} instances; this device holds {limit}");
                // Edits that were made meanwhile have not been asked about. The bake is in the cache by now.
                if editor.document.revision != revision && editor.document.is_unsaved() {
                    editor.leave(Leave::Open(file));
                    return Ok(());
                }
                file.iter().for_each(|file| editor.remember(file));
                let (is_demo, is_software) = (file.is_none(), editor.screen.is_software);
                editor.replace(Document::new(scene, name, file.filter(|file| Kind::of(file) == Some(Kind::Scene))));
                // On the CPU, motion and anti-aliasing would keep the picture coarse or the window slow.
                editor.document.is_playing = is_demo && !is_software;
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
        ensure!(self.draft.is_none() && self.job.is_none(), "{}: other work must end first", file.display());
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
            let added = content::scene_of(&file, false)?;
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
        self.selection = Some(placed);
        if was_empty {
            self.rig.frame(self.document.scene.bounds(), self.aspect());
        }
        Ok(())
    }

    /// For when the window cannot go on. Gives the file.
    pub fn rescue(&mut self) -> Result<PathBuf> {
        // A scene that names files on a share can be saved only there.
        let scene = &self.document.scene;
        let files =
            self.document.file.as_deref().into_iter().chain(scene.meshes().filter_map(|mesh| scene.mesh_file(mesh)));
        let own_folders: Vec<PathBuf> = files.filter_map(|file| Some(file.parent()?.to_owned())).collect();
        let folder = self.config.folder.clone();
        let made = std::fs::create_dir_all(&folder).map_err(Into::into);
        made.and_then(|()| self.rescue_into(&folder))
            .or_else(|error| own_folders.iter().find_map(|folder| self.rescue_into(folder).ok()).ok_or(error))
    }

    fn rescue_into(&mut self, folder: &Path) -> Result<PathBuf> {
        let path = |name: &str| folder.join(format!("{name}.json"));
        let file = path(&free_name("rescued", |name| path(name).exists()));
        self.document.save(&file).map(|()| file)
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
