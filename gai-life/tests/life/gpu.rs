//! The GPU back end, on whichever adapter there is.

use super::backends::case;
use super::*;
use gai_life::wgpu;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A device of the test's own, with at most these limits.
fn device(required_limits: wgpu::Limits) -> Option<Gpu> {
    Gpu::open().inspect_err(|error| skip::without_gpu(error)).ok()?;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Some(Gpu::new(device, queue))
}

fn tiny_limits() -> wgpu::Limits {
    wgpu::Limits {
        max_storage_buffer_binding_size: 4400,
        max_compute_workgroups_per_dimension: 4,
        ..wgpu::Limits::downlevel_defaults()
    }
}

#[test]
fn it_agrees_whole_and_cut_into_bands() {
    let Some(gpus) = device(wgpu::Limits::default()).zip(device(tiny_limits())) else { return };
    let check = |case: backends::Case| {
        let start = |gpu| Life::on_gpu(case.board.clone(), &case.settings, gpu).unwrap();
        case.check(vec![start(&gpus.0), start(&gpus.1)]);
        Ok(())
    };
    TestRunner::new(seeded(40)).run(&case(70_000), check).unwrap();
}

#[test]
fn every_tuning_gives_the_same_cells() {
    let Some(gpu) = device(wgpu::Limits {
        max_storage_buffer_binding_size: 8800,
        ..wgpu::Limits::downlevel_defaults()
    }) else {
        return;
    };
    let tuning =
        (1..=16_u32, 1..40_u32, 1..100_u32).prop_map(|(depth, strip_rows, workgroup_size)| {
            GpuTuning { depth, strip_rows, workgroup_size }
        });
    let check = |(mut case, tuning, excess): (backends::Case, GpuTuning, usize)| {
        // The last strip is often narrower than the depth.
        let width = case.board.width() / 96 * 96 + excess;
        case.board = Soup::new(1, 0.4).unwrap().board(width, case.board.height()).unwrap();
        case.actions.push(backends::Action::Step(u64::from(tuning.depth) * 2));
        let gpu = gpu.clone().with_tuning(tuning).unwrap();
        case.check(vec![Life::on_gpu(case.board.clone(), &case.settings, &gpu).unwrap()]);
        Ok(())
    };
    TestRunner::new(seeded(24)).run(&(case(30_000), tuning, 1..24_usize), check).unwrap();
}

#[test]
fn a_tuning_outside_its_range_is_an_error() {
    let Some(gpu) = device(wgpu::Limits::default()) else { return };
    let valid = GpuTuning::for_board(&gpu.device().adapter_info(), 100, 100);
    assert!(gpu.clone().with_tuning(valid).is_ok());
    for tuning in [
        GpuTuning { depth: 0, ..valid },
        GpuTuning { depth: 17, ..valid },
        GpuTuning { strip_rows: 0, ..valid },
        GpuTuning { workgroup_size: 257, ..valid },
    ] {
        assert!(matches!(gpu.clone().with_tuning(tuning), Err(Error::Invalid(_))), "{tuning:?}");
    }
}

#[test]
fn a_panic_in_the_callers_callback_is_not_reported_as_a_lost_device() {
    let Some(gpu) = device(wgpu::Limits::default()) else { return };
    let mut life = Life::on_gpu(built_in("glider", 64, 64), &Settings::default(), &gpu).unwrap();
    let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    buffer.map_async(wgpu::MapMode::Read, .., |_| panic!("the caller's bug"));
    let payload = catch_unwind(AssertUnwindSafe(|| life.step(8))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"the caller's bug"));
    assert!(life.board().unwrap_err().to_string().contains("a panic interrupted"));
}

#[test]
fn a_board_too_wide_for_the_devices_buffers_is_an_error() {
    let Some(gpu) = device(tiny_limits()) else { return };
    let refused = Life::on_gpu(Board::new(9000, 100).unwrap(), &Settings::default(), &gpu);
    assert!(matches!(refused, Err(Error::TooLarge(_))));
}

#[test]
fn a_lost_device_is_an_error() {
    let Some(gpu) = device(wgpu::Limits::default()) else { return };
    let start = || Life::on_gpu(built_in("glider", 64, 64), &Settings::default(), &gpu);
    let (mut stepped, read) = (start().unwrap(), start().unwrap());
    stepped.step(9).unwrap();
    gpu.device().destroy();
    for error in [stepped.step(8).err(), stepped.board().err(), read.board().err(), start().err()] {
        assert!(
            matches!(&error, Some(Error::Gpu(message)) if message.contains("lost") && message.contains(&gpu.adapter_name())),
            "{error:?}"
        );
    }
    assert_eq!(stepped.generation(), 9);
}

#[test]
fn auto_never_takes_a_software_adapter() {
    let Some(gpu) = device(wgpu::Limits::default()) else { return };
    if gpu.device().adapter_info().device_type != wgpu::DeviceType::Cpu {
        return skip::say("this machine has a hardware GPU");
    }
    let mut life = Life::new(built_in("gosper-gun", 300, 300), &Settings::default()).unwrap();
    let started = std::time::Instant::now();
    while started.elapsed().as_secs() < 1 {
        life.step(256).unwrap();
    }
    assert_eq!(life.backend(), Backend::Cpu);
}
