//! What an address shows: one baked model, or a published scene.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_timer::Delay;
use futures_util::{StreamExt, TryStreamExt, stream};
use glam::{DAffine3, Vec3};
use js_sys::{Promise, Uint8Array};
use scree::{Asset, Floor, HttpSource, ViewSettings};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestCache, RequestInit, Response, Url};

use crate::handling::clips;
use crate::manifest::{self, COPY_BYTES, Look, Manifest, Motion, Part, Run};
use crate::staging;

const MODELS_AT_ONCE: usize = 24;
const TRIES_TO_DOWNLOAD: u32 = 5;

pub struct Content {
    pub manifest: Rc<Manifest>,
    /// One for each model.
    pub models: Vec<Model>,
    copies: Rc<[u8]>,
    /// For each run, where its copies start.
    first_copies: Vec<usize>,
    /// Whether the manifest is a file's, and not made up from a model.
    is_scene: bool,
}

#[derive(Clone)]
pub struct Model {
    pub source: HttpSource,
    pub asset: Asset,
    is_preview: bool,
    by_parts: bool,
}

impl Model {
    async fn open(url: String, by_parts: bool, may_be_preview: bool) -> scree::Result<Self> {
        let source = HttpSource::open(&url).await?;
        let preview = if may_be_preview { Asset::preview_from_source(source.clone()).await? } else { None };
        match preview {
            Some(asset) => Ok(Self { source, asset, is_preview: true, by_parts }),
            None => Self::open_whole(source, by_parts).await,
        }
    }

    async fn open_whole(source: HttpSource, by_parts: bool) -> scree::Result<Self> {
        let whole = Asset::from_source(source.clone()).await?;
        Ok(Self { source, asset: if by_parts { whole.by_parts().clone() } else { whole }, is_preview: false, by_parts })
    }
}

impl Content {
    /// `url` is absolute. Large models come as their previews.
    pub async fn open(url: &str) -> Result<Self> {
        if !resolve(url, url)?.pathname().to_ascii_lowercase().ends_with(".json") {
            return Self::of_model(Model::open(url.to_owned(), true, true).await?);
        }
        let (text, base) = download(url, Response::text).await?;
        let manifest = parse(&text.as_string().unwrap_or_default()).with_context(|| url.to_owned())?;
        let models = stream::iter(&manifest.models).map(async |model| {
            // A preview has no meshes for parts.
            anyhow::Ok(Model::open(resolve(&model.file, &base)?.href(), model.by_parts, !model.by_parts).await?)
        });
        let copies = async {
            let Some(file) = &manifest.copies_file else { return Ok(Vec::new()) };
            Ok(Uint8Array::new(&download(&resolve(file, &base)?.href(), Response::array_buffer).await?.0).to_vec())
        };
        let (models, copies) =
            futures_util::future::try_join(models.buffered(MODELS_AT_ONCE).try_collect(), copies).await?;
        Self::new(Rc::new(manifest), models, copies.into(), true).with_context(|| url.to_owned())
    }

    fn new(manifest: Rc<Manifest>, models: Vec<Model>, copies: Rc<[u8]>, is_scene: bool) -> Result<Self> {
        let (mut first_copies, mut count) = (Vec::new(), 0_usize);
        for run in &manifest.runs {
            first_copies.push(count);
            count = count.saturating_add(run.copies);
        }
        ensure!(count.checked_mul(COPY_BYTES) == Some(copies.len()), "its file of copies does not match it");
        Ok(Self { manifest, models, copies, first_copies, is_scene })
    }

    /// As `scree render` shows it.
    fn of_model(model: Model) -> Result<Self> {
        let (asset, bounds) = (&model.asset, model.asset.info().bounds);
        let (lights, mut settings) = (asset.lights(), ViewSettings::default());
        let is_studio = lights.is_empty();
        staging::turn_on_effects(&mut settings);
        settings.lighting = staging::lighting(lights, is_studio);
        settings.floor = Floor::under(bounds).filter(|_| is_studio);
        let parts =
            asset.nodes().iter().map(|node| Part { name: node.name.clone(), parent: node.parent, is_hidden: false });
        let runs = asset.placements().into_iter().map(|placement| Run {
            model: 0,
            mesh: placement.mesh,
            part: placement.node,
            transform: placement.transform,
            copies: 0,
            double_sided: None,
            tint: Vec3::ONE,
            ghost_color: None,
            motion: Some(Motion {
                node: placement.node,
                world_from_model: DAffine3::IDENTITY,
                first_copy: 0,
                playing: None,
            }),
        });
        let manifest =
            Manifest { parts: parts.collect(), runs: runs.collect(), ..Manifest::empty(bounds, Look::of(&settings)) };
        Self::new(Rc::new(manifest), vec![model], Rc::default(), false)
    }

    /// Whether it shows a preview in place of a model.
    pub fn is_rough(&self) -> bool {
        self.models.iter().any(|model| model.is_preview)
    }

    /// The same with every model whole. Its parts keep their numbers, and it may have more.
    pub async fn refined(&self) -> Result<Self> {
        let models = stream::iter(&self.models).map(async |model| match model.is_preview {
            true => Model::open_whole(model.source.clone(), model.by_parts).await,
            false => Ok(model.clone()),
        });
        let mut models: Vec<Model> = models.buffered(MODELS_AT_ONCE).try_collect().await?;
        match self.is_scene {
            true => Self::new(self.manifest.clone(), models, self.copies.clone(), true),
            false => Self::of_model(models.remove(0)),
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.sources().any(HttpSource::has_given_up)
    }

    pub fn sources(&self) -> impl Iterator<Item = &HttpSource> {
        self.models.iter().map(|model| &model.source)
    }

    /// Of a run's instance. The first has the number 0.
    pub fn transform(&self, run: usize, number: usize) -> DAffine3 {
        let first = self.manifest.runs[run].transform;
        let copy = |copy: usize| manifest::decode_copy(&self.copies.as_chunks().0[self.first_copies[run] + copy]);
        number.checked_sub(1).map_or(first, |number| first * copy(number))
    }

    /// Likewise, for a pose: the node of its model, and where that model stands.
    pub fn posed_place(&self, run: usize, number: usize) -> Option<(usize, DAffine3)> {
        let Run { motion, transform: first, .. } = &self.manifest.runs[run];
        let from_first = if number == 0 { DAffine3::IDENTITY } else { self.transform(run, number) * first.inverse() };
        motion.map(|motion| (motion.node, from_first * motion.world_from_model))
    }

    /// Of all its models, each name once: what chooses it, and its seconds.
    pub fn clips(&self) -> Vec<(String, f64)> {
        let mut named = HashSet::new();
        let of_models = self.models.iter().flat_map(|Model { asset, .. }| {
            asset.clips().iter().enumerate().map(|(number, clip)| (clips::choice_of(asset, number), clip.duration()))
        });
        of_models.filter(|(name, _)| named.insert(name.clone())).collect()
    }
}

fn parse(text: &str) -> Result<Manifest> {
    #[derive(serde::Deserialize)]
    struct Head {
        scree_site: Option<u32>,
    }
    let version = serde_json::from_str::<Head>(text)?.scree_site;
    let version = version.context("it is not a published scene; scripts/publish makes one of a scene file")?;
    ensure!(version == manifest::VERSION, "its version is {version}, and this viewer reads {}", manifest::VERSION);
    let manifest: Manifest = serde_json::from_str(text)?;
    let Manifest { parts, runs, models, .. } = &manifest;
    ensure!(
        parts.iter().enumerate().all(|(number, part)| part.parent.is_none_or(|parent| parent < number))
            && runs.iter().all(|run| run.model < models.len() && run.part < parts.len()),
        "it names a part or a model that it does not have"
    );
    Ok(manifest)
}

fn resolve(address: &str, base: &str) -> Result<Url> {
    Url::new_with_base(address, base).map_err(|_| anyhow!("{address}: it is not an address"))
}

type ReadBody = fn(&Response) -> Result<Promise, JsValue>;

/// The body, and the address that it has come from after any redirection.
async fn download(url: &str, read: ReadBody) -> Result<(JsValue, String)> {
    let mut cause = String::new();
    for failures in 0..TRIES_TO_DOWNLOAD {
        Delay::new(Duration::from_millis(200) * ((1 << failures) - 1)).await;
        cause = match download_once(url, read).await {
            Ok((response, body)) if response.ok() => return Ok((body, response.url())),
            Ok((response, _)) if response.status() >= 500 => {
                format!("the server is failing (HTTP {})", response.status())
            }
            Ok((response, _)) => bail!("{url}: the server did not send it (HTTP {})", response.status()),
            Err(_) => "the server cannot be reached, or does not let this site read from it (CORS)".to_owned(),
        };
    }
    bail!("{url}: {cause}")
}

async fn download_once(url: &str, read: ReadBody) -> Result<(Response, JsValue), JsValue> {
    let options = RequestInit::new();
    // The server is asked whether a cached copy is current, since the models beside it are always read afresh.
    options.set_cache(RequestCache::NoCache);
    let request = web_sys::window().ok_or(JsValue::NULL)?.fetch_with_str_and_init(url, &options);
    let response: Response = JsFuture::from(request).await?.unchecked_into();
    let body = JsFuture::from(read(&response)?).await?;
    Ok((response, body))
}
