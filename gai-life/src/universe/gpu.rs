//! A universe that is stepped and drawn on the GPU.

use super::gpu_painter::Painter;
use super::{Cell, Census, Picture, Universe, View, check_size, first_cells};
use crate::{Beginning, BigBang, Board, Edges, Error, Gpu, Rule, Settings, Square};
use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec};
use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

/// These are those of `cell.wgsl` and `step.wgsl`.
const ALIVE: u32 = 1 << 28;
const FIRST_STATE: u32 = 1 << 29;
const RUN: usize = 8;
/// How many generations are stepped before their censuses are read.
const CENSUSES: u32 = 256;

/// A [`Universe`] that stays on the GPU. Stepping reads back eight bytes a generation, and
/// [`draw`](Self::draw) nothing.
pub struct GpuUniverse {
    gpu: Gpu,
    size: (usize, usize),
    rule: Rule,
    edges: Edges,
    tint: u64,
    generation: i64,
    big_bang: Option<BigBang>,
    /// Stepping goes from one to the other, and `side` has the present.
    words: [Buffer; 2],
    side: usize,
    memories: Buffer,
    uniform: Buffer,
    censuses: Buffer,
    pipeline: ComputePipeline,
    bindings: [BindGroup; 2],
    painter: Painter,
}

impl GpuUniverse {
    /// Begins a universe, whose first hues `tint` picks. Of the settings, the rule and the edges count.
    ///
    /// # Errors
    ///
    /// If it has over [`MAX_UNIVERSE_CELLS`](crate::MAX_UNIVERSE_CELLS), or is too large for the
    /// device, or the device fails.
    pub fn new(
        beginning: impl Into<Beginning>,
        settings: &Settings,
        tint: u64,
        gpu: &Gpu,
    ) -> Result<Self, Error> {
        let beginning = beginning.into();
        let (size @ (width, height), big_bang, limits) =
            (beginning.size(), beginning.big_bang(), gpu.device().limits());
        let generation = beginning.first_generation();
        check_size(size)?;
        if (width * height * 16) as u64
            > limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
            || width.div_ceil(64).max(height) > limits.max_compute_workgroups_per_dimension as usize
        {
            return Err(Error::TooLarge(format!(
                "a board of {width}x{height} is too large for the GPU `{}` to draw",
                gpu.adapter_name()
            )));
        }
        let (mut words, memories): (Vec<_>, Vec<_>) =
            first_cells(&beginning.into_board()?, tint).iter().map(pack).unzip();
        if let Some(bang) = big_bang {
            bang.soup
                .board(width, height)?
                .live_cells()
                .for_each(|at| words[at.y * width + at.x] |= FIRST_STATE);
        }
        gpu.guard(|| {
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let filled = |bytes: &[u8]| {
                let buffer = gpu.buffer(bytes.len(), usage);
                gpu.queue().write_buffer(&buffer, 0, bytes);
                buffer
            };
            let words = [filled(cast_slice(&words)), gpu.buffer(words.len() * 4, usage)];
            let (memories, censuses) =
                (filled(cast_slice(&memories)), gpu.buffer(CENSUSES as usize * 8, usage));
            let uniform = gpu.buffer(32, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            let pipeline =
                gpu.pipeline(concat!(include_str!("cell.wgsl"), include_str!("step.wgsl")), "step");
            let bindings = [0, 1].map(|side| {
                let buffers = [&uniform, &words[side], &words[1 - side], &memories, &censuses];
                gpu.bind(&pipeline.get_bind_group_layout(0), &buffers)
            });
            Ok(Self {
                painter: Painter::new(gpu, size, settings.edges, &words, &memories),
                gpu: gpu.clone(),
                size,
                rule: settings.rule,
                edges: settings.edges,
                tint,
                generation,
                big_bang,
                words,
                side: 0,
                memories,
                uniform,
                censuses,
                pipeline,
                bindings,
            })
        })
    }

    /// The board's width and height.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// Changes the rule, from the next generation on.
    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
    }

    /// Replaces cells by ones with no past. Those off the board are left out. It is meant for a few
    /// at a time, as a brush makes.
    ///
    /// # Errors
    ///
    /// If the GPU fails.
    pub fn set_cells(
        &mut self,
        cells: impl IntoIterator<Item = (Square, bool)>,
    ) -> Result<(), Error> {
        self.gpu.guard(|| {
            for (Square { x, y }, alive) in
                cells.into_iter().filter(|(at, _)| at.x < self.size.0 && at.y < self.size.1)
            {
                let (word, memory) = pack(&Cell::new(x, y, self.size, self.tint, alive));
                let (word, at) =
                    (word | (u32::from(alive) * FIRST_STATE), (y * self.size.0 + x) as u64);
                self.gpu.queue().write_buffer(&self.words[self.side], at * 4, bytes_of(&word));
                self.gpu.queue().write_buffer(&self.memories, at * 16, bytes_of(&memory));
            }
            Ok(())
        })
    }

    /// Draws it into an `Rgba8Unorm` texture that holds sRGB, and is reused while the view's size in
    /// pixels stays the same.
    ///
    /// # Errors
    ///
    /// If the view does not [pass its check](View::check), or the GPU fails.
    pub fn draw(&mut self, view: &View) -> Result<wgpu::Texture, Error> {
        view.check()?;
        self.gpu.guard(|| Ok(self.painter.draw(&self.gpu, self.side, self.generation, view)))
    }

    fn download<T: bytemuck::Pod>(&self, buffer: &Buffer) -> Result<Vec<T>, Error> {
        self.gpu.guard(|| self.gpu.download(buffer, 0, buffer.size() as usize, pod_collect_to_vec))
    }

    fn is_expanding(&self) -> bool {
        self.big_bang.is_some_and(|bang| bang.is_expanding_in(self.generation))
    }

    /// Each generation is a submission of its own, which keeps them short.
    fn submit_generation(&mut self, census: u32) {
        let counts = |alive| (0..=8).map(|n| u32::from(self.rule.next(alive, n)) << n).sum();
        let (width, height) = self.size;
        let step: [u32; 8] = [
            width as u32,
            height as u32,
            (self.generation + 1) as u32,
            self.is_expanding().into(),
            counts(false),
            counts(true),
            (self.edges == Edges::Torus).into(),
            census,
        ];
        self.gpu.queue().write_buffer(&self.uniform, 0, bytes_of(&step));
        self.gpu.dispatch(
            &self.pipeline,
            &[&self.bindings[self.side]],
            (width, height.div_ceil(RUN)),
        );
        (self.side, self.generation) = (1 - self.side, self.generation + 1);
    }
}

impl Universe for GpuUniverse {
    fn generation(&self) -> i64 {
        self.generation
    }

    fn step(&mut self, generations: u32) -> Result<Vec<Census>, Error> {
        let (mut all, gpu) = (Vec::new(), self.gpu.clone());
        for done in (0..generations).step_by(CENSUSES as usize) {
            let stepped = gpu.guard(|| {
                gpu.queue().write_buffer(&self.censuses, 0, &[0; CENSUSES as usize * 8]);
                let stepped = (0..CENSUSES.min(generations - done)).map(|census| {
                    self.submit_generation(census);
                    (self.generation, self.is_expanding())
                });
                Ok(Vec::from_iter(stepped))
            })?;
            let counts = self.download::<[u32; 2]>(&self.censuses)?;
            all.extend(stepped.into_iter().zip(counts).map(
                |((generation, is_expanding), [population, unsettled])| Census {
                    generation,
                    population: population.into(),
                    has_ended: unsettled == 0 && !is_expanding,
                },
            ));
        }
        Ok(all)
    }

    fn board(&self) -> Result<Board, Error> {
        let mut board = Board::new(self.size.0, self.size.1)?;
        for (i, word) in self.download::<u32>(&self.words[self.side])?.into_iter().enumerate() {
            board.set(i % self.size.0, i / self.size.0, word & ALIVE != 0);
        }
        Ok(board)
    }

    fn cells(&self) -> Result<Vec<Cell>, Error> {
        let words = self.download::<u32>(&self.words[self.side])?;
        let cells = words.into_iter().zip(self.download::<[u32; 4]>(&self.memories)?);
        let unpack = |(word, [history, low, high, dead_for]): (u32, [u32; 4])| Cell {
            history,
            matches: bytemuck::cast([low, high]),
            dead_for: dead_for as u8,
            hue: [word << 18, word << 4].map(|part| (part as i32 >> 18) as i16),
        };
        Ok(cells.map(unpack).collect())
    }

    fn picture(&mut self, view: &View) -> Result<Picture, Error> {
        let texture = self.draw(view)?;
        self.gpu.guard(|| super::gpu_painter::download(&self.gpu, &texture))
    }
}

/// A cell as the word and the `Memory` of `cell.wgsl`.
fn pack(cell: &Cell) -> (u32, [u32; 4]) {
    let [x, y] = cell.hue.map(|part| part as u32 & 0x3fff);
    let [low, high] = bytemuck::cast(cell.matches);
    (
        x | y << 14 | (u32::from(cell.is_alive()) * ALIVE),
        [cell.history, low, high, cell.dead_for.into()],
    )
}
