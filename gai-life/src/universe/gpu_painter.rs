//! Drawing a universe on the GPU.

use super::paint::HUE_CYCLE;
use super::{Picture, View};
use crate::{Edges, Error, Gpu};
use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, Texture, TextureUsages};

const SHADER: &str = concat!(include_str!("cell.wgsl"), include_str!("paint.wgsl"));

pub(super) struct Painter {
    size: (usize, usize),
    edges: Edges,
    uniform: Buffer,
    /// With its bindings for either side of the universe.
    colour_cells: (ComputePipeline, [BindGroup; 2]),
    draw_pixels: (ComputePipeline, BindGroup),
    target: Option<(Texture, BindGroup)>,
}

impl Painter {
    pub fn new(
        gpu: &Gpu,
        size: (usize, usize),
        edges: Edges,
        words: &[Buffer; 2],
        memories: &Buffer,
    ) -> Self {
        let uniform = gpu.buffer(48, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let colours = gpu.buffer(size.0 * size.1 * 4, BufferUsages::STORAGE);
        let [cells, pixels] =
            ["colour_cells", "draw_pixels"].map(|name| gpu.pipeline(SHADER, name));
        let bind_cells = |words| {
            gpu.bind(&cells.get_bind_group_layout(0), &[&uniform, &colours, words, memories])
        };
        let (cell_bindings, pixel_bindings) = (
            words.each_ref().map(bind_cells),
            gpu.bind(&pixels.get_bind_group_layout(0), &[&uniform, &colours]),
        );
        Self {
            size,
            edges,
            uniform,
            colour_cells: (cells, cell_bindings),
            draw_pixels: (pixels, pixel_bindings),
            target: None,
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, side: usize, generation: i64, view: &View) -> Texture {
        let View { pixels, corner, cell_size, layer, live, dead } = *view;
        let turn = generation.rem_euclid(HUE_CYCLE) as f32 / HUE_CYCLE as f32;
        // The `View` of `paint.wgsl`.
        let uniform = [
            [self.size.0 as u32, self.size.1 as u32],
            corner.map(f32::to_bits),
            [live.brightness, live.saturation].map(f32::to_bits),
            [dead.brightness, dead.saturation].map(f32::to_bits),
            [cell_size.to_bits(), layer as u32],
            [turn.to_bits(), (self.edges == Edges::Torus).into()],
        ];
        gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));

        self.target.take_if(|(texture, _)| (texture.width(), texture.height()) != pixels);
        let (pipeline, bindings) = &self.draw_pixels;
        let (texture, target) =
            self.target.get_or_insert_with(|| new_target(gpu, pipeline, pixels));
        gpu.dispatch(&self.colour_cells.0, &[&self.colour_cells.1[side]], self.size);
        gpu.dispatch(pipeline, &[bindings, target], (pixels.0 as usize, pixels.1 as usize));
        texture.clone()
    }
}

fn new_target(
    gpu: &Gpu,
    pipeline: &ComputePipeline,
    (width, height): (u32, u32),
) -> (Texture, BindGroup) {
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("gai-life picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let resource = wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()));
    let bindings = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(1),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    });
    (texture, bindings)
}

pub(super) fn download(gpu: &Gpu, texture: &Texture) -> Result<Picture, Error> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer =
        &gpu.buffer((stride * height) as usize, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(stride),
        rows_per_image: None,
    };
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    gpu.queue().submit([encoder.finish()]);
    gpu.read(buffer, |bytes| {
        let rows =
            bytes.chunks(stride as usize).flat_map(|row| &row.as_chunks().0[..width as usize]);
        Picture { size: (width, height), pixels: rows.copied().collect() }
    })
}
