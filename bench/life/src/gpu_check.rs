//! Compares the GPU back end and the GPU universe with the CPU's, cell for cell.

use crate::workload::{is_software, soup};
use anyhow::{Context, Result, bail, ensure};
use gai_life::{Backend, BigBang, Board, Edges, Gpu, Life, Settings, Soup, Square, wgpu};
use gai_life::{CpuUniverse, GpuUniverse, Universe, View};
use pollster::block_on;

const RULES: [&str; 4] = ["B3/S23", "B36/S23", "B3678/S34678", "B1357/S02468"];
/// On both sides of a halo, a word and a strip.
const WIDTHS: [usize; 14] = [1, 2, 7, 9, 31, 32, 65, 95, 96, 97, 103, 191, 193, 1001];

/// Fails at the first difference. A software adapter skips the large boards.
pub fn check_gpu(gpu: &Gpu) -> Result<()> {
    let info = gpu.device().adapter_info();
    let driver = format!("{} {}", info.driver, info.driver_info);
    println!("gpu: {} ({:?}, {}, {})", info.name, info.device_type, info.backend, driver.trim());
    let (limited_gpu, mut board_count) = (open_with_small_buffers()?, 0);
    for edges in [Edges::Torus, Edges::Dead] {
        let mut cases = Vec::from_iter(WIDTHS.map(|width| (gpu, width, width % 67 + 2, RULES[0])));
        cases.extend(RULES.map(|rule| (gpu, 333, 217, rule)));
        cases.push((&limited_gpu, 1001, 997, RULES[0]));
        if !is_software(gpu) {
            // The second has several bands under any limits.
            cases.extend([(gpu, 4099, 4093, RULES[2]), (gpu, 60_001, 50_003, RULES[0])]);
        }
        for (gpu, width, height, rule) in cases {
            let settings = Settings { rule: rule.parse()?, edges, ..Settings::default() };
            check_board(gpu, soup(width, height)?, &settings)
                .with_context(|| format!("{rule} on {width}x{height} with {edges:?} edges"))?;
            board_count += 1;
        }
        let size = if is_software(gpu) { (70, 41) } else { (480, 270) };
        check_universe(gpu, size, edges)
            .with_context(|| format!("the universe of {size:?} with {edges:?} edges"))?;
    }
    println!("  {board_count} boards and 2 universes equal the CPU's");
    Ok(())
}

/// Opens the same adapter with bindings of 32 KiB, which divide a small board into several bands.
fn open_with_small_buffers() -> Result<Gpu> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let adapters =
        block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::all()));
    let adapter = gai_life::select_adapter(adapters)?;
    let required_limits =
        wgpu::Limits { max_storage_buffer_binding_size: 32 << 10, ..adapter.limits() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = block_on(adapter.request_device(&descriptor))?;
    Ok(Gpu::new(device, queue))
}

/// Names the first cell that differs between two boards of one size.
pub fn compare_boards(actual: &Board, expected: &Board) -> Result<()> {
    let Some(y) = actual.rows().zip(expected.rows()).position(|(left, right)| left != right) else {
        return Ok(());
    };
    let x = (0..actual.width()).find(|&x| actual.get(x, y) != expected.get(x, y));
    bail!("the GPU and the CPU differ at x={}, y={y}", x.unwrap_or(actual.width()))
}

fn check_board(gpu: &Gpu, board: Board, settings: &Settings) -> Result<()> {
    let (width, height) = (board.width(), board.height());
    let mut actual = Life::on_gpu(board.clone(), settings, gpu)?;
    let mut expected = Life::new(board, &Settings { backend: Backend::Cpu, ..settings.clone() })?;
    for generations in [3, 34] {
        for life in [&mut actual, &mut expected] {
            life.set_cells((0..height).map(|y| (Square { x: y * 7 % width, y }, y % 3 > 0)))?;
            life.step(generations)?;
        }
        compare_boards(&actual.board()?, &expected.board()?)
            .with_context(|| format!("generation {}", actual.generation()))?;
    }
    Ok(())
}

fn check_universe(gpu: &Gpu, (width, height): (usize, usize), edges: Edges) -> Result<()> {
    let bang = BigBang { soup: Soup::new(1, 0.5)?, width, height };
    let settings = Settings { edges, ..Settings::default() };
    let mut actual = GpuUniverse::new(bang, &settings, 7, gpu)?;
    let mut expected = CpuUniverse::new(bang, &settings, 7)?;
    let view = View::of_board((width, height), 2.0);
    for generations in [1, 40, 300] {
        ensure!(actual.step(generations)? == expected.step(generations)?, "the censuses differ");
        compare_boards(&actual.board()?, &expected.board()?)?;
        ensure!(actual.cells()? == expected.cells()?, "the hues or histories differ");
        let [left, right] = [actual.picture(&view)?, expected.picture(&view)?];
        let mut channels = left.pixels.as_flattened().iter().zip(right.pixels.as_flattened());
        ensure!(channels.all(|(a, b)| a.abs_diff(*b) <= 2), "the pictures differ beyond rounding");
    }
    Ok(())
}

#[test]
fn a_wrong_cell_fails_with_its_position() {
    let expected = soup(100, 9).unwrap();
    let mut actual = expected.clone();
    assert!(compare_boards(&actual, &expected).is_ok());
    actual.set(70, 4, !expected.get(70, 4));
    assert!(compare_boards(&actual, &expected).unwrap_err().to_string().ends_with("x=70, y=4"));
}
