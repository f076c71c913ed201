//! Appearances. Those that are not the default, or that come with a pose, are records in the tables, which instances that look alike share.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::materials::{self, MaterialKinds};
use crate::error::{Result, ensure};
use crate::mesh::Material;
use crate::render::gpu::Tables;
use crate::render::gpu::layout::{DEFAULT_LAYERS, MATERIAL_OVERRIDES, Row, rows};
use crate::render::gpu::records::{MaterialWithMaps, StyleRecord};

/// How one instance differs from the others of its mesh. See [`Renderer::set_appearance`](crate::Renderer::set_appearance).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// Whether it is seen, and whether it casts a shadow.
    pub visibility: Visibility,
    /// A bit for each of 32 layers. It is drawn, with its shadow, in the views whose
    /// [`layers`](crate::ViewSettings::layers) hold one of them. The default is 1.
    pub layers: u32,
    /// Multiplies its base colour. Linear red, green and blue.
    pub tint: Vec3,
    /// Takes the place of all its materials and its vertex colours. It cannot have maps.
    pub material: Option<Material>,
}

impl Default for Appearance {
    fn default() -> Self {
        Self { visibility: Visibility::Shown, layers: DEFAULT_LAYERS, tint: Vec3::ONE, material: None }
    }
}

/// Whether an instance is seen, and whether it casts a shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Both.
    #[default]
    Shown,
    /// It is seen, and casts none.
    WithoutShadow,
    /// Only its shadow is seen.
    OnlyShadow,
    /// Neither.
    Hidden,
}

/// Whether the style at this address shows in no view and casts no shadow.
pub(super) fn is_hidden(address: u32, tables: &Tables) -> bool {
    let layers = |record: StyleRecord| record.camera_layers | record.shadow_layers;
    address != 0 && layers(tables.read(address)) == 0
}

/// The address of the pose in the style at this address, or zero.
pub(super) fn pose_in(address: u32, tables: &Tables) -> u32 {
    if address == 0 { 0 } else { tables.read::<StyleRecord>(address).pose }
}

struct Style {
    /// Its record, without the address of a material of its own; and then that material's.
    key: Vec<Row>,
    kinds: MaterialKinds,
    instances: u32,
}

#[derive(Default)]
pub(crate) struct Styles {
    addresses: FxHashMap<Vec<Row>, u32>,
    styles: FxHashMap<u32, Style>,
    /// How many styles there are of each kind, so that a frame need not look at them all.
    counts: FxHashMap<MaterialKinds, u32>,
}

impl Styles {
    pub fn kinds(&self) -> MaterialKinds {
        self.counts.keys().copied().fold(MaterialKinds::default(), MaterialKinds::union)
    }

    /// Adds an instance to a style, and gives the style's address: zero for the default appearance without a pose.
    pub fn join(
        &mut self,
        appearance: &Appearance,
        assets_materials: u32,
        pose: u32,
        tables: &mut Tables,
    ) -> Result<u32> {
        if *appearance == Appearance::default() && pose == 0 {
            return Ok(0);
        }
        let Appearance { visibility, layers, tint, ref material } = *appearance;
        ensure!(tint.is_finite() && tint.min_element() >= 0.0, "a tint must be finite, and not negative");
        ensure!(!material.as_ref().is_some_and(Material::has_maps), "an instance's own material cannot have maps");
        let mut record = StyleRecord {
            tint: tint.into(),
            materials: if material.is_some() { 0 } else { assets_materials },
            material_step: if material.is_some() { 0 } else { rows::<MaterialWithMaps>() },
            camera_layers: if matches!(visibility, Visibility::Shown | Visibility::WithoutShadow) { layers } else { 0 },
            shadow_layers: if matches!(visibility, Visibility::Shown | Visibility::OnlyShadow) { layers } else { 0 },
            pose,
        };
        let own = material.as_ref().map(|material| materials::record(material, MATERIAL_OVERRIDES, &[]));
        let own = own.as_ref().map_or(&[][..], MaterialWithMaps::without_maps);
        let key: Vec<Row> = [bytemuck::cast_slice::<_, Row>(&[record]), own].concat();
        let address = match self.addresses.get(&key) {
            Some(&address) => address,
            None => {
                let address = tables.allocate(key.len())?.start;
                if !own.is_empty() {
                    record.materials = address + rows::<StyleRecord>();
                    tables.write(record.materials, own);
                }
                tables.write(address, &[record]);
                self.addresses.insert(key.clone(), address);
                address
            }
        };
        let style = self.styles.entry(address).or_insert_with(|| {
            let kinds = material.as_ref().map(MaterialKinds::of).unwrap_or_default();
            *self.counts.entry(kinds).or_default() += 1;
            Style { key, kinds, instances: 0 }
        });
        style.instances += 1;
        Ok(address)
    }

    pub fn leave(&mut self, address: u32, tables: &mut Tables) {
        let Some(style) = self.styles.get_mut(&address) else { return };
        style.instances -= 1;
        if style.instances > 0 {
            return;
        }
        tables.free(address..address + style.key.len() as u32);
        self.addresses.remove(&style.key);
        if let Some(count @ 2..) = self.counts.remove(&style.kinds) {
            self.counts.insert(style.kinds, count - 1);
        }
        self.styles.remove(&address);
    }
}
