//! Bind groups, kept from frame to frame. Each is known by all that it binds, so none can go stale.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

/// What a bind group has at one binding.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Buffer(wgpu::Buffer),
    /// One value of the buffer of arguments.
    Argument(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Argument(buffer) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(16),
            }),
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

/// Each with its binding number.
pub(crate) type Resources = Vec<(u32, Resource)>;

/// Anti-aliasing's two histories take turns.
const FRAMES_KEPT: u32 = 2;

struct Kept {
    group: wgpu::BindGroup,
    /// Frames that have ended since it was last asked for.
    age: u32,
}

type Groups = FxHashMap<(wgpu::BindGroupLayout, Resources), Kept>;

/// Those of one view, so that they go with it.
#[derive(Default)]
pub(crate) struct KeptGroups(Arc<Mutex<Groups>>);

impl KeptGroups {
    fn groups(&self) -> MutexGuard<'_, Groups> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get(
        &self,
        device: &wgpu::Device,
        layout: wgpu::BindGroupLayout,
        resources: Resources,
    ) -> wgpu::BindGroup {
        let mut groups = self.groups();
        let kept = groups.entry((layout, resources)).or_insert_with_key(|(layout, resources)| {
            let entries: Vec<_> = (resources.iter())
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding: *binding, resource: resource.binding() })
                .collect();
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            Kept { group, age: 0 }
        });
        kept.age = 0;
        kept.group.clone()
    }

    /// Lets go of those that frames no longer use, and so of what they bind.
    pub fn end_frame(&self) {
        self.groups().retain(|_, kept| {
            kept.age += 1;
            kept.age <= FRAMES_KEPT
        });
    }

    pub fn clear(&self) {
        self.groups().clear();
    }

    #[cfg(test)]
    pub fn all(&self) -> Vec<wgpu::BindGroup> {
        let mut all: Vec<_> = self.groups().values().map(|kept| kept.group.clone()).collect();
        all.sort();
        all
    }
}

/// Those of all views of a renderer. A view that is no longer drawn must not hold on to a pool that has been replaced.
#[derive(Default)]
pub(crate) struct AllKeptGroups {
    of_views: Vec<Weak<Mutex<Groups>>>,
    shared: Resources,
}

impl AllKeptGroups {
    /// Before a view's frame. `shared` is what all views bind.
    pub fn begin_frame(&mut self, of_view: &KeptGroups, shared: Resources) {
        self.of_views.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(&of_view.0));
        self.of_views.push(Arc::downgrade(&of_view.0));
        if self.shared != shared {
            self.shared = shared;
            self.of_views.iter().filter_map(Weak::upgrade).for_each(|groups| KeptGroups(groups).clear());
        }
    }
}
