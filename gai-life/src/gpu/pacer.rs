//! Submits dispatches in batches that are short enough for a desktop's watchdog and its other windows.

use super::Gpu;
use crate::Error;
use std::cell::Cell;
use std::time::{Duration, Instant};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandBuffer, ComputePipeline};

const TARGET_BATCH_DURATION: Duration = Duration::from_millis(25);
/// Bounds the time for which the device is idle while the first batch is encoded.
const MAX_BATCH_DISPATCHES: usize = 256;

pub(super) struct Dispatch<'a> {
    pub pipeline: &'a ComputePipeline,
    pub bindings: &'a BindGroup,
    pub workgroup_count: u32,
    /// An estimate of its duration, in cell updates.
    pub cost: u64,
}

pub(super) struct Pacer {
    gpu: Gpu,
    /// A batch ends when its cost reaches this. It starts low, and adapts to the measured rate.
    budget: Cell<u64>,
    /// Mapping it fails if the device is lost.
    fence: Buffer,
}

impl Pacer {
    pub fn new(gpu: &Gpu) -> Self {
        let fence = gpu.buffer(4, BufferUsages::MAP_READ);
        Self { gpu: gpu.clone(), budget: Cell::new(1 << 24), fence }
    }

    /// Runs `dispatches` in order, and waits for them. A batch is encoded while the previous one runs.
    pub fn run<'a>(&self, dispatches: impl IntoIterator<Item = Dispatch<'a>>) -> Result<(), Error> {
        let mut dispatches = dispatches.into_iter().fuse();
        let mut next_batch = self.encode_batch(&mut dispatches);
        while let Some((commands, cost)) = next_batch {
            let start_time = Instant::now();
            self.gpu.queue().submit([commands]);
            next_batch = self.encode_batch(&mut dispatches);
            self.gpu.read(&self.fence, |_| ())?;
            let scale = TARGET_BATCH_DURATION.div_duration_f64(start_time.elapsed()).min(4.0);
            let estimate = (cost as f64 * scale) as u64 + 1;
            // A batch that ended on time is no reason to lower the budget.
            self.budget.update(|budget| if scale < 1.0 { estimate } else { budget.max(estimate) });
        }
        Ok(())
    }

    /// Returns the commands and the cost of the next batch, or `None` if no dispatch is left.
    fn encode_batch<'a>(
        &self,
        dispatches: impl Iterator<Item = Dispatch<'a>>,
    ) -> Option<(CommandBuffer, u64)> {
        let mut dispatches = dispatches.take(MAX_BATCH_DISPATCHES).peekable();
        dispatches.peek()?;
        let max_workgroups = self.gpu.device().limits().max_compute_workgroups_per_dimension;
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let (mut pass, mut cost) = (encoder.begin_compute_pass(&Default::default()), 0);
        for dispatch in dispatches {
            let y_count = dispatch.workgroup_count.div_ceil(max_workgroups);
            pass.set_pipeline(dispatch.pipeline);
            pass.set_bind_group(0, dispatch.bindings, &[]);
            pass.dispatch_workgroups(dispatch.workgroup_count.div_ceil(y_count), y_count, 1);
            cost += dispatch.cost;
            if cost >= self.budget.get() {
                break;
            }
        }
        drop(pass);
        Some((encoder.finish(), cost))
    }

    /// Waits for all submissions and buffer writes.
    pub fn wait(&self) -> Result<(), Error> {
        self.gpu.queue().submit([]);
        self.gpu.read(&self.fence, |_| ())
    }
}
