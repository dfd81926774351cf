//! Steps, edits and reads a board that is stored on the device.

use super::band::{Band, create_bands};
use super::pacer::{Dispatch, Pacer};
use super::tuning::STRIP_WIDTH;
use super::{Gpu, GpuTuning, shader};
use crate::life::Stepper;
use crate::{Backend, Board, Edges, Error, Rule, Settings, Square};
use std::cell::OnceCell;
use std::collections::BTreeMap;
use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

/// The `Edit` of `edit.wgsl`: `y`, `word`, `born` and `killed`.
type Edit = [u32; 4];

pub(crate) struct GpuLife {
    gpu: Gpu,
    pacer: Pacer,
    rule: Rule,
    edges: Edges,
    width: usize,
    height: usize,
    tuning: GpuTuning,
    bands: Vec<Band>,
    /// The index of the buffer of each band that holds the board.
    side: usize,
    // Each shader is compiled on first use.
    full_step: OnceCell<Kernel>,
    single_step: OnceCell<Kernel>,
    wrap: OnceCell<Kernel>,
    edit: OnceCell<ComputePipeline>,
    /// The error that left the board in an unknown generation.
    failure: Option<String>,
}

/// A pipeline, with its bindings for each band and source side.
struct Kernel {
    pipeline: ComputePipeline,
    bindings: Vec<[BindGroup; 2]>,
}

impl GpuLife {
    pub fn new(board: &Board, settings: &Settings, gpu: &Gpu) -> Result<Self, Error> {
        let (&Settings { rule, edges, .. }, width, height) =
            (settings, board.width(), board.height());
        let tuning = gpu.get_tuning(width, height);
        let bands = gpu.guard(|| create_bands(gpu, width, height, edges, tuning))?;
        gpu.guard(|| {
            let life = Self {
                gpu: gpu.clone(),
                pacer: Pacer::new(gpu),
                rule,
                edges,
                width,
                height,
                tuning,
                bands,
                side: 0,
                full_step: OnceCell::new(),
                single_step: OnceCell::new(),
                wrap: OnceCell::new(),
                edit: OnceCell::new(),
                failure: None,
            };
            life.bands.iter().try_for_each(|band| band.upload(gpu, board, || life.pacer.wait()))?;
            life.get_step_kernel(tuning.depth);
            Ok(life)
        })
    }

    /// Binds a band's shape, and the buffers that `list_cells` gives for its index and source side.
    fn create_kernel<'a>(
        &'a self,
        pipeline: ComputePipeline,
        list_cells: impl Fn(usize, usize) -> Vec<&'a Buffer>,
    ) -> Kernel {
        let layout = pipeline.get_bind_group_layout(0);
        let bindings = self.bands.iter().enumerate().map(|(index, band)| {
            [0, 1].map(|side| {
                self.gpu.bind(&layout, &[vec![&band.shape], list_cells(index, side)].concat())
            })
        });
        Kernel { bindings: bindings.collect(), pipeline }
    }

    /// `depth` is 1 or `tuning.depth`.
    fn get_step_kernel(&self, depth: u32) -> &Kernel {
        (if depth == 1 { &self.single_step } else { &self.full_step }).get_or_init(|| {
            let tuning = GpuTuning { depth, ..self.tuning };
            let source = shader::generate_step(self.rule, self.edges, tuning);
            let band_count = self.bands.len();
            self.create_kernel(self.gpu.pipeline(&source, "step"), |index, side| {
                let [above, own, below] = [band_count - 1, 0, 1]
                    .map(|offset| &self.bands[(index + offset) % band_count].cells);
                vec![&above[side], &own[side], &below[side], &own[1 - side]]
            })
        })
    }

    fn get_wrap_kernel(&self) -> &Kernel {
        self.wrap.get_or_init(|| {
            let pipeline = self.gpu.pipeline(&shader::generate_edit(self.tuning), "wrap");
            self.create_kernel(pipeline, |index, side| vec![&self.bands[index].cells[side]])
        })
    }

    fn count_workgroups(&self, invocation_count: usize) -> u32 {
        invocation_count.div_ceil(self.tuning.workgroup_size as usize) as u32
    }

    /// Runs `pass_count` dispatches of `depth` generations on each band.
    fn run_passes(&mut self, depth: u32, pass_count: u64) -> Result<(), Error> {
        if pass_count == 0 {
            return Ok(());
        }
        let (life, step) = (&*self, self.get_step_kernel(depth));
        let wrap = (self.edges == Edges::Torus).then(|| self.get_wrap_kernel());
        let row_cost = self.width.max(STRIP_WIDTH) as u64 * u64::from(depth);
        self.pacer.run((0..pass_count).flat_map(|pass| {
            let side = life.side ^ (pass % 2) as usize;
            let wraps = wrap.into_iter().flat_map(move |wrap| {
                life.bands.iter().zip(&wrap.bindings).map(move |(band, bindings)| Dispatch {
                    pipeline: &wrap.pipeline,
                    bindings: &bindings[side],
                    workgroup_count: life.count_workgroups(band.rows.len()),
                    cost: 0,
                })
            });
            wraps.chain(life.bands.iter().zip(&step.bindings).map(move |(band, bindings)| {
                Dispatch {
                    pipeline: &step.pipeline,
                    bindings: &bindings[side],
                    workgroup_count: life.count_workgroups(band.invocations),
                    cost: band.rows.len() as u64 * row_cost,
                }
            }))
        }))?;
        self.side ^= (pass_count % 2) as usize;
        Ok(())
    }

    fn download(&self, side: usize) -> Result<Board, Error> {
        self.check_failure()?;
        let mut board = Board::new(self.width, self.height)?;
        self.gpu.guard(|| {
            self.bands.iter().try_for_each(|band| band.download(&self.gpu, side, &mut board))
        })?;
        Ok(board)
    }

    /// `edits` are sorted by row, which is counted from the top of the board.
    fn apply_edits(&self, edits: &[Edit]) -> Result<(), Error> {
        let gpu = &self.gpu;
        let pipeline =
            self.edit.get_or_init(|| gpu.pipeline(&shader::generate_edit(self.tuning), "edit"));
        for band in &self.bands {
            let [start, end] = [band.rows.start, band.rows.end]
                .map(|y| edits.partition_point(|edit| (edit[0] as usize) < y));
            let mut band_edits = edits[start..end].to_vec();
            band_edits.iter_mut().for_each(|edit| edit[0] -= band.rows.start as u32);
            // No chunk is larger than the band's buffer, which fits a binding.
            for chunk in band_edits.chunks(band.cells[0].size() as usize / size_of::<Edit>()) {
                let buffer =
                    gpu.buffer(size_of_val(chunk), BufferUsages::STORAGE | BufferUsages::COPY_DST);
                gpu.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(chunk));
                let bindings = &gpu.bind(
                    &pipeline.get_bind_group_layout(0),
                    &[&band.shape, &band.cells[self.side], &buffer],
                );
                let workgroup_count = self.count_workgroups(chunk.len());
                self.pacer.run([Dispatch { pipeline, bindings, workgroup_count, cost: 0 }])?;
            }
        }
        Ok(())
    }

    /// Runs `operation`, which changes the board. If it fails or panics, every later call fails.
    fn mutate(
        &mut self,
        operation: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_failure()?;
        self.failure = Some("a panic interrupted an earlier change to the board".into());
        let result = self.gpu.clone().guard(|| operation(self));
        self.failure = result.as_ref().err().map(Error::to_string);
        result
    }

    fn check_failure(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), |failure| Err(Error::Gpu(failure)))
    }
}

impl Stepper for GpuLife {
    fn backend(&self) -> Backend {
        Backend::Gpu
    }

    fn adapter_name(&self) -> Option<String> {
        Some(self.gpu.adapter_name())
    }

    fn step(&mut self, generations: u64) -> Result<(), Error> {
        let depth = self.tuning.depth;
        self.mutate(|life| {
            life.run_passes(depth, generations / u64::from(depth))?;
            life.run_passes(1, generations % u64::from(depth))
        })
    }

    fn step_flips(&mut self) -> Result<Vec<Square>, Error> {
        self.step(1)?;
        Ok(self.download(self.side)?.differences(&self.download(1 - self.side)?))
    }

    fn set_cells(&mut self, cells: &[(Square, bool)]) -> Result<(), Error> {
        let mut words = BTreeMap::<_, (u32, u32)>::new();
        for &(Square { x, y }, alive) in cells {
            let (born, killed) = words.entry((y as u32, x as u32 / 32)).or_default();
            *killed |= 1 << (x % 32);
            *born = *born & !(1 << (x % 32)) | u32::from(alive) << (x % 32);
        }
        let edits = words.into_iter().map(|((y, word), (born, killed))| [y, word, born, killed]);
        self.mutate(|life| life.apply_edits(&Vec::from_iter(edits)))
    }

    fn board(&self) -> Result<Board, Error> {
        self.download(self.side)
    }
}
