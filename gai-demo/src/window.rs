//! Opening a window, and saying why if that fails.

use anyhow::{Result, anyhow};
use eframe::{CreationContext, NativeOptions, egui};
use std::cell::RefCell;

/// Runs the frame that `create` gives until the window is closed or the frame fails. `instead` says
/// what works where no window can open.
pub fn run<Frame: FnMut(&mut egui::Ui) -> Result<()>>(
    title: &str,
    options: NativeOptions,
    instead: &str,
    create: impl FnOnce(&CreationContext) -> Result<Frame>,
) -> Result<()> {
    let failure = &RefCell::new(None);
    let create = |context: &CreationContext| {
        Ok(Box::new(Window { frame: create(context)?, failure }) as Box<dyn eframe::App>)
    };
    eframe::run_native(title, options, Box::new(create)).map_err(|error| {
        // winit starts its messages with a place in its own source.
        let message = error.to_string();
        let cause = message.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
        anyhow!(
            "cannot open a window, which needs a display and a GPU adapter: {}\n\
             Without them, {instead}.",
            cause.map_or(&*message, |(_, cause)| cause)
        )
    })?;
    failure.take().map_or(Ok(()), Err)
}

struct Window<'a, Frame> {
    frame: Frame,
    /// Why it closed itself, if it did.
    failure: &'a RefCell<Option<anyhow::Error>>,
}

impl<Frame: FnMut(&mut egui::Ui) -> Result<()>> eframe::App for Window<'_, Frame> {
    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.failure.borrow().is_none()
            && let Err(error) = (self.frame)(ui)
        {
            self.failure.replace(Some(error));
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
