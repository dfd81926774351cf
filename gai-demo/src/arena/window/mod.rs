//! The arena in a window, with the AI on its own thread.

mod app;
mod camera;
mod hud;
mod overlays;
mod quick_save;
mod scene;
#[cfg(test)]
mod tests;

use super::Options;
use anyhow::Result;
use app::App;
use eframe::egui;
use quick_save::QuickSave;
use std::io::{self, Write};

pub(super) fn open(options: &Options) -> Result<()> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([480.0, 320.0]);
    let native = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let instead = "`gai-demo arena trace` plays a scripted fight";
    let mut app = App::new(options.setup, QuickSave::new(options.quick_save.clone()))?;
    app.inspector = options.inspect.then(|| crate::inspect::start(&app.ai)).transpose()?;
    let mut has_opened = false;
    let shown = crate::window::run("gai: Arena", native, instead, |context| {
        has_opened = true;
        context.egui_ctx.set_theme(egui::Theme::Dark);
        Ok(|ui: &mut egui::Ui| app.frame(ui))
    });
    if options.inspect && !has_opened {
        let _ = writeln!(
            io::stderr(),
            "gai-demo: no window can open here, so a scripted player fights until you stop it"
        );
        return app.play_unattended();
    }
    app.quick_save.finish().and(shown)
}
