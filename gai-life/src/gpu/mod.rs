//! The wgpu back end. The board stays on the device, a bit a cell, in one or more bands of rows.

mod adapter;
mod band;
mod device;
mod pacer;
mod shader;
mod stepper;
mod tuning;

pub use adapter::select_adapter;
pub use device::Gpu;
pub(crate) use stepper::GpuLife;
pub use tuning::GpuTuning;
