//! Encodes and writes a model's pictures, while the next ones are drawn.

use std::sync::{Mutex, PoisonError, mpsc};

use anyhow::{Context, Result, ensure};
use scree::glam::{DMat3, Vec3};
use scree::headless::{Picture, PictureFormat, Values};
use scree::{Output, Task};
use serde_json::Value;

use super::folder::{self, Draft};
use crate::{camera_file, saving};

/// Drawing takes the other cores on a software adapter, and more threads would only wait for the disk.
const MOST_THREADS: usize = 8;

/// A view that has been drawn.
pub struct Drawn {
    pub number: usize,
    pub picture: Picture,
    /// For the normals. None leaves them in the world.
    pub camera_from_world: Option<DMat3>,
}

/// All of a folder but its pictures.
pub struct Contents {
    /// With a frame for each view, which is yet to name its files.
    pub transforms: Value,
    pub parts: Option<Value>,
    pub arrays: Vec<Output>,
    pub depth_scale: f64,
}

fn picture_name(number: usize) -> String {
    format!("rgba/{number:04}.png")
}

fn array_name(output: Output, number: usize) -> String {
    let folder = match output {
        Output::Depth => "depth",
        Output::Normal => "normals",
        Output::Albedo => "albedo",
        _ => "ids",
    };
    format!("{folder}/{number:04}.npy")
}

/// The task puts the folder in place, unless the sender is dropped before the last view.
pub fn start(draft: Draft, contents: Contents) -> (mpsc::SyncSender<Drawn>, Task<Result<()>>) {
    let threads = (rayon::current_num_threads() / 2).clamp(1, MOST_THREADS);
    let (sender, receiver) = mpsc::sync_channel(threads);
    (sender, Task::spawn(move |_| Ok(contents.write(draft, receiver, threads))))
}

impl Contents {
    fn write(mut self, draft: Draft, views: mpsc::Receiver<Drawn>, threads: usize) -> Result<()> {
        let views = Mutex::new(views);
        let next = || views.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
        let work =
            || std::iter::from_fn(next).try_fold(0, |count, view| self.write_view(&draft, view).map(|()| count + 1));
        let written: usize = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().ok().context("a picture could not be encoded")?)
                .sum::<Result<_>>()
        })?;

        let frames = self.transforms["frames"].as_array_mut().context("there are no frames")?;
        ensure!(written == frames.len(), "not all views were drawn");
        for (number, frame) in frames.iter_mut().enumerate() {
            frame["file_path"] = picture_name(number).into();
            for &output in &self.arrays {
                frame[camera_file::key_of(output)] = array_name(output, number).into();
            }
        }
        if let Some(parts) = &self.parts {
            self.transforms["parts_path"] = "parts.json".into();
            draft.write("parts.json", format!("{parts:#}\n").as_bytes())?;
        }
        draft.write(folder::TRANSFORMS, format!("{:#}\n", self.transforms).as_bytes())?;
        draft.finish()
    }

    fn write_view(&self, draft: &Draft, Drawn { number, picture, camera_from_world }: Drawn) -> Result<()> {
        draft.write(&picture_name(number), &picture.encode(PictureFormat::Png)?)?;
        for &output in &self.arrays {
            let mut array = picture.output(output)?;
            match (output, &mut array.values, camera_from_world) {
                (Output::Depth, Values::Floats(depths), _) => {
                    depths.iter_mut().for_each(|depth| *depth = (f64::from(*depth) * self.depth_scale) as f32)
                }
                (Output::Normal, Values::Floats(normals), Some(turn)) => {
                    let turn = turn.as_mat3();
                    normals
                        .as_chunks_mut()
                        .0
                        .iter_mut()
                        .for_each(|normal| *normal = (turn * Vec3::from(*normal) + 0.0).into())
                }
                _ => {}
            }
            draft.write(&array_name(output, number), &saving::npy(&array))?;
        }
        Ok(())
    }
}
