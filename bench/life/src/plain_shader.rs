//! Life as it is usually written for a GPU: a word for each cell, and an invocation for each.

use anyhow::Result;
use gai_life::wgpu::util::{BufferInitDescriptor, DeviceExt};
use gai_life::wgpu::{self, BufferUsages};
use gai_life::{Board, Gpu};

const SHADER: &str = "
@group(0) @binding(0) var<storage, read> old: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= SIDE || id.y >= SIDE {
        return;
    }
    let left = select(id.x, SIDE, id.x == 0u) - 1u;
    let right = select(id.x + 1u, 0u, id.x == SIDE - 1u);
    let up = (select(id.y, SIDE, id.y == 0u) - 1u) * SIDE;
    let row = id.y * SIDE;
    let down = select(id.y + 1u, 0u, id.y == SIDE - 1u) * SIDE;
    let around = old[up + left] + old[up + id.x] + old[up + right] + old[row + left]
        + old[row + right] + old[down + left] + old[down + id.x] + old[down + right];
    next[row + id.x] = u32((around | old[row + id.x]) == 3u);
}";

pub struct PlainLife<'a> {
    gpu: &'a Gpu,
    side: usize,
    cells: wgpu::Buffer,
    pipeline: wgpu::ComputePipeline,
    there_and_back: [wgpu::BindGroup; 2],
}

impl<'a> PlainLife<'a> {
    /// `board` is square. `None` if it does not fit a binding in this form.
    pub fn new(gpu: &'a Gpu, board: &Board) -> Option<Self> {
        let (device, side) = (gpu.device(), board.width());
        if (side * side * 4) as u64 > device.limits().max_storage_buffer_binding_size {
            return None;
        }
        let words =
            Vec::from_iter((0..side * side).map(|i| u32::from(board.get(i % side, i / side))));
        let (contents, usage) =
            (bytemuck::cast_slice(&words), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let [cells, other] = [(); 2].map(|()| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        });
        let source = wgpu::ShaderSource::Wgsl(format!("const SIDE = {side}u;{SHADER}").into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let there_and_back = [[&cells, &other], [&other, &cells]].map(|pair| {
            let entries = [0, 1].map(|i| wgpu::BindGroupEntry {
                binding: i,
                resource: pair[i as usize].as_entire_binding(),
            });
            let layout = &pipeline.get_bind_group_layout(0);
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        });
        Some(Self { gpu, side, cells, pipeline, there_and_back })
    }

    /// `generations` is even.
    pub fn step(&self, generations: u64) -> Result<()> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        let groups = self.side.div_ceil(16) as u32;
        for bindings in self.there_and_back.iter().cycle().take(generations as usize) {
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(groups, groups, 1);
        }
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
        self.gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    pub fn board(&self) -> Result<Board> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(
            self.gpu.device(),
            self.gpu.queue(),
            &self.cells.slice(..),
            move |bytes| {
                _ = sender.send(bytes.map(|bytes| bytes.to_vec()));
            },
        );
        self.gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        let mut board = Board::new(self.side, self.side)?;
        for (i, word) in receiver.recv()??.chunks(4).enumerate() {
            board.set(i % self.side, i / self.side, word[0] == 1);
        }
        Ok(board)
    }
}
