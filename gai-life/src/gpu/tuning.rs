//! The parameters of the stepping shader, and their defaults.

use super::adapter::is_software;
use crate::Error;

/// The cells that one invocation computes in each row.
pub(super) const STRIP_WIDTH: usize = 96;

/// How the GPU back end divides its work. Every tuning gives the same cells. `life-bench gpu` times a
/// range of them, and [`Gpu::with_tuning`](crate::Gpu::with_tuning) applies one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuTuning {
    /// The generations per dispatch, from 1 to 16.
    pub depth: u32,
    /// The length of an invocation's strip, in rows, from 1 to 4,096.
    pub strip_rows: u32,
    /// The invocations per workgroup, from 1 to the device's limit.
    pub workgroup_size: u32,
}

impl GpuTuning {
    /// The default for a board of `width` by `height` cells on `adapter`.
    pub fn for_board(adapter: &wgpu::AdapterInfo, width: usize, height: usize) -> Self {
        // Long strips recompute fewer halo rows, but hardware needs many invocations to be occupied.
        let invocation_count = if is_software(adapter) { 1 << 9 } else { 1 << 16 };
        let strip_rows = height.saturating_mul(width.div_ceil(STRIP_WIDTH)) / invocation_count;
        Self { depth: 8, strip_rows: strip_rows.clamp(16, 256) as u32, workgroup_size: 64 }
    }

    pub(super) fn validate(self, limits: &wgpu::Limits) -> Result<Self, Error> {
        let max_workgroup_size =
            limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup);
        let is_valid = (1..=16).contains(&self.depth)
            && (1..=4096).contains(&self.strip_rows)
            && (1..=max_workgroup_size).contains(&self.workgroup_size);
        is_valid.then_some(self).ok_or_else(|| {
            Error::Invalid(format!(
                "invalid {self:?}: expected depth in 1..=16, strip_rows in 1..=4096 and \
                 workgroup_size in 1..={max_workgroup_size}"
            ))
        })
    }
}
