//! Cutting a board into bands of rows that fit the device, and copying them to and from it.

use super::tuning::STRIP_WIDTH;
use super::{Gpu, GpuTuning};
use crate::{Board, Edges, Error};
use std::ops::Range;
use wgpu::{Buffer, BufferUsages};

/// A dispatch steps one band, so this keeps it well inside a watchdog's two seconds on a slow GPU.
const MAX_BYTES: u64 = 129 << 20;
/// How much is copied to or from the device at a time.
const TRANSFER_BYTES: usize = 16 << 20;

/// The `Shape` of `shape.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Shape {
    width: u32,
    stride: u32,
    rows: u32,
    rows_above: u32,
    rows_below: u32,
    strips: u32,
    strip_rows: u32,
    padding: u32,
}

pub(super) struct Band {
    pub rows: Range<usize>,
    pub shape: Buffer,
    /// Stepping goes from one to the other.
    pub cells: [Buffer; 2],
    /// How many invocations step it.
    pub invocations: usize,
    row_bytes: usize,
}

pub(super) fn create_bands(
    gpu: &Gpu,
    width: usize,
    height: usize,
    edges: Edges,
    tuning: GpuTuning,
) -> Result<Vec<Band>, Error> {
    let strips = width.div_ceil(STRIP_WIDTH);
    // A ghost word before the strips, and two after, so that a row can be copied as whole `u64`s.
    let stride = strips * 3 + 3;
    let limits = gpu.device().limits();
    let max_bytes =
        MAX_BYTES.min(limits.max_storage_buffer_binding_size).min(limits.max_buffer_size);
    let max_rows = max_bytes as usize / (stride * 4);
    // A band takes its margins from the next ones alone, so none may be thinner than those.
    if max_rows < height.min(2 * tuning.depth as usize) {
        return Err(Error::TooLarge(format!(
            "a board {width} cells wide is too large for the {max_bytes}-byte buffers of the GPU `{}`",
            gpu.adapter_name()
        )));
    }
    let count = height.div_ceil(max_rows);
    let start = |band: usize| (band as u64 * height as u64 / count as u64) as usize;
    let rows_of = |band: usize| (start(band % count + 1) - start(band % count)) as u32;

    let strip_rows = tuning.strip_rows as usize;
    let bands = (0..count).map(|band| {
        let rows = start(band)..start(band + 1);
        let is_joined = |is_edge: bool| u32::from(edges == Edges::Torus || !is_edge);
        let shape = Shape {
            width: width as u32,
            stride: stride as u32,
            rows: rows_of(band),
            rows_above: rows_of(band + count - 1) * is_joined(band == 0),
            rows_below: rows_of(band + 1) * is_joined(band == count - 1),
            strips: strips as u32,
            strip_rows: strip_rows as u32,
            padding: 0,
        };
        let uniform =
            gpu.buffer(size_of::<Shape>(), BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        gpu.queue().write_buffer(&uniform, 0, bytemuck::bytes_of(&shape));
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Band {
            shape: uniform,
            cells: [(); 2].map(|()| gpu.buffer(rows.len() * stride * 4, usage)),
            invocations: rows.len().div_ceil(strip_rows) * strips,
            row_bytes: stride * 4,
            rows,
        }
    });
    Ok(bands.collect())
}

impl Band {
    /// Fills the first buffer, less its ghosts. `wait` is called after each part.
    pub fn upload(
        &self,
        gpu: &Gpu,
        board: &Board,
        wait: impl Fn() -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.transfers().try_for_each(|(rows, offset)| {
            let mut bytes = vec![0; rows.len() * self.row_bytes];
            for (y, row) in rows.zip(bytes.chunks_exact_mut(self.row_bytes)) {
                let cells = bytemuck::cast_slice(board.row(y));
                row[4..][..cells.len()].copy_from_slice(cells);
            }
            gpu.queue().write_buffer(&self.cells[0], offset, &bytes);
            wait()
        })
    }

    pub fn download(&self, gpu: &Gpu, side: usize, board: &mut Board) -> Result<(), Error> {
        self.transfers().try_for_each(|(rows, offset)| {
            gpu.download(&self.cells[side], offset, rows.len() * self.row_bytes, |bytes| {
                for (y, row) in rows.zip(bytes.chunks_exact(self.row_bytes)) {
                    board.set_row(
                        y,
                        row[4..].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)),
                    );
                }
            })
        })
    }

    /// The board's rows in each transfer, and where they start in a buffer.
    fn transfers(&self) -> impl Iterator<Item = (Range<usize>, u64)> {
        let step = TRANSFER_BYTES / self.row_bytes;
        let firsts = self.rows.clone().step_by(step);
        firsts.map(move |y| {
            (y..self.rows.end.min(y + step), ((y - self.rows.start) * self.row_bytes) as u64)
        })
    }
}
