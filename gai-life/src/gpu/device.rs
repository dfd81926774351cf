//! A wgpu device, and turning its failures into errors.

use super::GpuTuning;
use super::adapter::{find_adapter, is_software};
use crate::Error;
use pollster::block_on;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use wgpu::{Adapter, Buffer, Device, ErrorFilter, Queue};

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    device: Device,
    queue: Queue,
    /// Overrides [`GpuTuning::for_board`].
    tuning: Option<GpuTuning>,
}

impl Gpu {
    /// Opens the best adapter: hardware before software, then Vulkan, Metal or Direct3D before
    /// OpenGL, then discrete before integrated.
    ///
    /// `WGPU_POWER_PREF=low` puts integrated before discrete. `WGPU_ADAPTER_NAME` admits only adapters
    /// whose name contains it, in any letter case, and `WGPU_BACKEND` only those of its back ends.
    ///
    /// # Errors
    ///
    /// If no admitted adapter runs compute shaders, or the best one gives no device.
    pub fn open() -> Result<Self, Error> {
        Self::open_adapter(&find_adapter()?)
    }

    /// Shares a device that the caller already has. Its limits are respected, and its error handler
    /// and lost-device callback are left alone.
    pub fn new(device: Device, queue: Queue) -> Self {
        Self { device, queue, tuning: None }
    }

    /// Replaces the default tuning of every [`Life`](crate::Life) that is created on the result.
    ///
    /// # Errors
    ///
    /// If a field of `tuning` is outside its range.
    pub fn with_tuning(self, tuning: GpuTuning) -> Result<Self, Error> {
        Ok(Self { tuning: Some(tuning.validate(&self.device.limits())?), ..self })
    }

    pub(super) fn get_tuning(&self, width: usize, height: usize) -> GpuTuning {
        self.tuning
            .unwrap_or_else(|| GpuTuning::for_board(&self.device.adapter_info(), width, height))
    }

    /// The name of the device's adapter.
    pub fn adapter_name(&self) -> String {
        self.device.adapter_info().name
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Its queue.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Like [`open`](Self::open), but returns `None` for a software adapter or an error.
    pub fn open_hardware() -> Option<Self> {
        let adapter = find_adapter().ok().filter(|adapter| !is_software(&adapter.get_info()))?;
        Self::open_adapter(&adapter).ok()
    }

    fn open_adapter(adapter: &Adapter) -> Result<Self, Error> {
        let descriptor =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(|error| {
            Error::Gpu(format!("cannot open the GPU `{}`: {error}", adapter.get_info().name))
        })?;
        Ok(Self::new(device, queue))
    }

    fn create_error(&self, predicate: impl Display) -> Error {
        Error::Gpu(format!("the GPU `{}` {predicate}", self.adapter_name()))
    }

    fn create_lost_error(&self) -> Error {
        self.create_error("was lost")
    }

    /// Does `work`, and returns as an error what wgpu would otherwise panic with.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        // Once a device is lost, everything made on it is invalid, so that is what wgpu reports.
        let is_lost = || {
            let probe = || self.read(&self.buffer(4, wgpu::BufferUsages::MAP_READ), |_| ());
            self.capture(probe).0.is_err()
        };
        match self.capture(work) {
            (_, Some(wgpu::Error::OutOfMemory { .. })) => {
                Err(self.create_error("is out of memory"))
            }
            (_, Some(_)) if is_lost() => Err(self.create_lost_error()),
            (_, Some(error)) => Err(self.create_error(format_args!("failed: {error}"))),
            (result, None) => result,
        }
    }

    fn capture<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> (Result<T, Error>, Option<wgpu::Error>) {
        let [internal, invalid, memory] =
            [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors = [memory, invalid, internal].map(|scope| block_on(scope.pop()));
        (result, errors.into_iter().flatten().next())
    }

    /// Waits for everything that was submitted, and hands a buffer that can be mapped to `read`. On a
    /// lost device, work is dropped without a word, but mapping fails.
    pub(crate) fn read<T>(
        &self,
        buffer: &Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        catch_poll_panic(|| self.device.poll(wgpu::PollType::wait_indefinitely()))
            .map_err(|cause| self.create_error(format_args!("was lost: {cause}")))?
            .map_err(|_| self.create_lost_error())?;
        mapped.recv().ok().and_then(Result::ok).ok_or_else(|| self.create_lost_error())?;
        let result = read(&buffer.get_mapped_range(..).map_err(|_| self.create_lost_error())?);
        buffer.unmap();
        Ok(result)
    }

    /// Hands `length` bytes of a buffer that can be copied to `read`.
    pub(crate) fn download<T>(
        &self,
        buffer: &Buffer,
        offset: u64,
        length: usize,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let staging =
            self.buffer(length, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, staging.size());
        self.queue.submit([encoder.finish()]);
        self.read(&staging, read)
    }

    /// Submits one dispatch of a shader whose workgroups are 64 wide, with this many invocations.
    pub(crate) fn dispatch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        groups: &[&wgpu::BindGroup],
        (x, y): (usize, usize),
    ) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        groups.iter().zip(0..).for_each(|(&group, index)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(x.div_ceil(64) as u32, y as u32, 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub(crate) fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> Buffer {
        let (label, size) = (Some("gai-life"), size as u64);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Binds whole buffers, in order, to a layout.
    pub(crate) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&Buffer],
    ) -> wgpu::BindGroup {
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        let entries = resources
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let entries: Vec<_> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub(crate) fn pipeline(&self, source: &str, entry_point: &str) -> wgpu::ComputePipeline {
        let (label, source) = (Some(entry_point), wgpu::ShaderSource::Wgsl(source.into()));
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &self
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

/// `Device::poll` reports a device that is lost during the wait by panicking; this returns the cause.
/// It also runs the callbacks of whoever shares the device, whose panics are propagated.
fn catch_poll_panic<T>(poll: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(poll)).map_err(|payload| {
        let message = payload.downcast_ref::<String>();
        match message.and_then(|message| message.strip_prefix("Error in Device::poll: ")) {
            Some(cause) => cause.trim().to_owned(),
            None => resume_unwind(payload),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_panic_of_a_failed_poll_is_caught() {
        let poll = |message: &str| catch_poll_panic::<()>(|| panic!("{message}"));
        assert_eq!(poll("Error in Device::poll: device is lost\n"), Err("device is lost".into()));
        assert!(catch_unwind(|| poll("index out of bounds")).is_err());
    }
}
