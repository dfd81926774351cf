//! The showcase: a window on a universe that is stepped and drawn on the GPU.

mod app;
mod camera;
mod command;
mod controls;
mod panel;
mod show;
#[cfg(test)]
mod tests;

use super::start::Start;
use anyhow::{Context, Result};
use app::App;
use clap::{Args, value_parser};
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup};
use eframe::{egui, wgpu};
use gai_life::Gpu;
use std::sync::Arc;

#[derive(Args)]
pub struct WindowOptions {
    #[command(flatten)]
    start: Start,
    /// The side of a cell, in the screen's own pixels [default: 4, and more on a high-DPI screen]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=64))]
    cell_size: Option<u32>,
}

pub fn open(options: &WindowOptions) -> Result<()> {
    let plan = options.start.plan(None, show::new_seed())?;
    // What is wrong with the flags is better said before a window opens.
    plan.begin((1, 1))?;

    let mut wgpu_options = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut wgpu_options.wgpu_setup {
        setup.native_adapter_selector = Some(Arc::new(|adapters, surface| {
            let compatible = adapters.iter().filter(|adapter| {
                surface.is_none_or(|surface| adapter.is_surface_supported(surface))
            });
            gai_life::select_adapter(compatible.cloned()).map_err(|error| error.to_string())
        }));
        // A universe of one-pixel cells on a large screen needs more than the default limits.
        setup.device_descriptor = Arc::new(|adapter| wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        });
    }
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 720.0])
        .with_min_inner_size([160.0, 120.0]);
    let native =
        eframe::NativeOptions { viewport, wgpu_options, dithering: false, ..Default::default() };
    let instead = "`gai-demo life run` steps a board, and `gai-demo life render` draws one";
    crate::window::run("gai: Life", native, instead, |context| {
        let state = context.wgpu_render_state.clone().context("there is no GPU adapter")?;
        let gpu = Gpu::new(state.device.clone(), state.queue.clone());
        let mut app = App::new(gpu, plan, options.cell_size, ".".into(), texture_registry(state));
        Ok(move |ui: &mut egui::Ui| app.frame(ui))
    })
}

/// Makes the universe's picture known to egui, in place of the last one.
fn texture_registry(state: RenderState) -> app::Register {
    let mut registered = None;
    Box::new(move |texture| {
        let (mut renderer, view) =
            (state.renderer.write(), texture.create_view(&Default::default()));
        registered.inspect(|old| renderer.free_texture(old));
        *registered.insert(renderer.register_native_texture(
            &state.device,
            &view,
            wgpu::FilterMode::Nearest,
        ))
    })
}
