//! Asks for a report on each frame, and acts on those that come back.

use bytemuck::Zeroable;

use super::View;
use super::page_demand::Asker;
use super::read_back::{Recorded, Report};
use super::statistics::Statistics;
use crate::render::gpu::Timer;
use crate::render::gpu::layout::SOFTWARE_BINS;
use crate::render::gpu::records::Counters;
use crate::render::shadows::ShadowPool;
use crate::render::world::World;

impl View {
    /// Ends a frame. `known` has the counts that only its recorder knows.
    pub(in crate::render) fn request_report(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        timer: &mut Timer,
        world: &World,
        known: Statistics,
    ) {
        let (settings, shadows) = (&self.settings, &self.shading.shadows);
        let tests_each_instance = world.instances.hierarchy.branch_count() == 0 && self.frozen.is_none();
        let recorded = Recorded {
            statistics: Statistics {
                frame: self.frames,
                instances: world.instances.count(),
                instances_tested: if tests_each_instance { world.instances.count() } else { 0 },
                source_triangles: world.instances.source_triangles,
                texture_bytes: world.streamer.textures.resident_bytes(),
                resident_bytes: world.streamer.geometry.resident_bytes(),
                streamed_bytes: world.streamer.read_bytes(),
                ..known
            },
            camera: self.selection.culling.setup(settings.error_px),
            shadows: shadows.setup,
            frozen: self.frozen.as_ref().map(|frozen| frozen.culling.setup(settings.error_px)),
            has_converged: self.shading.temporal.has_converged() && !world.poses.is_lagging,
            is_unmoved: self.shading.is_unmoved,
            residency_version: world.streamer.version(),
        };
        let runs =
            [&self.selection.culling, &shadows.culling, &self.frozen.as_ref().unwrap_or(&self.selection).culling];
        self.read_back.record(world, encoder, timer, runs.map(|run| &run.counters), &self.page_demand, recorded);
        self.frames += 1;
    }

    /// `period` is the nanoseconds of a timestamp's tick.
    pub(in crate::render) fn receive_reports(&mut self, world: &mut World, pool: &mut ShadowPool, period: f32) {
        while let Some(report) = self.read_back.receive(period) {
            self.act_on(report, world, pool);
        }
    }

    /// Asks for pages, grows lists, and keeps the frame's statistics.
    fn act_on(&mut self, report: Report, world: &mut World, pool: &mut ShadowPool) {
        let Report { recorded, counters: [counters, of_shadows, of_frozen], requests } = report;
        let of_shadows = recorded.shadows.map_or(Counters::zeroed(), |_| of_shadows);
        let (has_all_requests, has_coarse_mask) = (requests.are_all_listed(), requests.has_coarse_mask);
        let drew_shadows = of_shadows.pages_drawn != 0;
        let has_all_shadows = !drew_shadows && of_shadows.pages_unconfirmed == 0;
        self.page_demand.request(
            world,
            requests,
            Asker { drew_shadows, has_all_shadows, is_unmoved: recorded.is_unmoved },
        );
        let has_all_pages =
            has_all_requests && world.is_settled() && world.streamer.version() == recorded.residency_version;

        let camera = self.selection.culling.adapt(recorded.camera, &counters, &world.profile);
        let frozen = self.frozen.as_mut().zip(recorded.frozen);
        let frozen = frozen.map(|(frozen, setup)| frozen.culling.adapt(setup, &of_frozen, &world.profile));
        let shadows = recorded.shadows.map(|setup| {
            self.shading.shadows.adapt(pool, setup, &of_shadows, &world.profile, (has_all_pages, has_coarse_mask))
        });
        let has_final_shadows = shadows.as_ref().is_none_or(|shadows| shadows.is_final);
        self.shading.have_shadows_changed |= !has_final_shadows;

        let overflow = camera.overflowed
            || frozen.as_ref().is_some_and(|run| run.overflowed)
            || shadows.is_some_and(|run| run.overflowed);
        let are_lists_final = camera.is_final && frozen.is_none_or(|run| run.is_final);
        let clusters_software = counters.bins[..SOFTWARE_BINS as usize].iter().sum();
        self.statistics = Some(Statistics {
            instances_tested: recorded.statistics.instances_tested + counters.instances_tested,
            nodes_tested: counters.nodes_tested,
            clusters_tested: counters.clusters_tested,
            queue_leftover: counters.leftover,
            queue_repushed: counters.repushed,
            clusters_software,
            clusters_hardware: counters.bins.iter().sum::<u32>() - clusters_software,
            triangles_rasterized: counters.triangles,
            shadow_pages: of_shadows.pages_wanted,
            shadow_pages_drawn: of_shadows.pages_drawn,
            cascades_drawn: of_shadows.sun_levels_drawn.count_ones(),
            shadow_triangles: of_shadows.triangles,
            error_px: recorded.camera.error.max(world.streamer.geometry.unmet_error),
            overflow,
            overflowed_frames: self.statistics.as_ref().map_or(0, |earlier| earlier.overflowed_frames)
                + u64::from(overflow),
            settled: has_all_pages
                && are_lists_final
                && has_final_shadows
                && of_shadows.pages_unconfirmed == 0
                && recorded.has_converged,
            retries_pending: world.has_retries_pending(),
            ..recorded.statistics
        });
    }
}
