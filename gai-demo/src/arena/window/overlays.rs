//! Drawing what the soldiers know and intend.

use super::scene::{View, look_of};
use crate::arena::mind::{Action, COVER, FIRING_POSITION, GOAL, LAST_KNOWN, ROUTES, VISIBLE};
use crate::arena::mind::{SIGHT_RANGE, WARNING, WARNING_TIME};
use eframe::egui::{Color32, Mesh, StrokeKind};
use gai_core::prelude::*;
use std::f32::consts::TAU;

const RAYS: u32 = 360;
const MOST_STEPS_SHOWN: usize = 60;

#[derive(Clone, Copy)]
pub struct Overlays {
    pub sight: bool,
    pub paths: bool,
    pub claims: bool,
    pub warnings: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self { sight: true, paths: true, claims: true, warnings: true }
    }
}

pub fn draw(view: &View, overlays: Overlays, selected: Option<CellId>) {
    if overlays.sight {
        field_of_view(view, view.world.player.body.pos, Color32::from_white_alpha(8));
    }
    for (cell, body) in view.soldiers_on_screen() {
        if selected == Some(cell) {
            field_of_view(view, body.pos, Color32::YELLOW.gamma_multiply(0.05));
            view.ring(body.pos, 0.7, Color32::WHITE);
        }
        if overlays.sight && view.state.get(cell, VISIBLE) == Some(true) {
            view.line(body.pos, view.world.player.body.pos, 1.0, Color32::from_white_alpha(45));
        }
        // From afar, the paths of patrols would only be clutter.
        if overlays.paths && (view.camera.is_close() || view.action(cell) != Action::Patrol) {
            path(view, cell, body.pos);
        }
        if overlays.claims {
            claims(view, cell);
        }
        if overlays.warnings {
            warning(view, cell, body.pos);
        }
    }
}

/// Sight is the same both ways, so this is also from where `eye` can be seen.
fn field_of_view(view: &View, eye: Vec2, colour: Color32) {
    let mut fan = Mesh::default();
    fan.colored_vertex(view.camera.on_screen(eye), colour);
    for ray in 0..RAYS {
        let direction = Vec2::from_angle(ray as f32 * TAU / RAYS as f32);
        let reach = view.world.level.ray_cast(eye, eye + direction * SIGHT_RANGE);
        let end = eye + direction * reach.unwrap_or(SIGHT_RANGE);
        fan.colored_vertex(view.camera.on_screen(end), colour);
        fan.add_triangle(0, 1 + ray, 1 + (ray + 1) % RAYS);
    }
    view.painter.add(fan);
}

fn path(view: &View, cell: CellId, from: Vec2) -> Option<()> {
    let (routes, goal) = (view.state.global(ROUTES)?, view.state.get(cell, GOAL)??);
    let colour = look_of(view.action(cell)).1.gamma_multiply(0.45);
    let mut here = from;
    for _ in 0..MOST_STEPS_SHOWN {
        let next = routes.next_step(here, goal).filter(|&next| next != here)?;
        view.line(here, next, 1.5, colour);
        here = next;
    }
    Some(())
}

fn claims(view: &View, cell: CellId) {
    for (claim, action) in [(COVER, Action::TakeCover), (FIRING_POSITION, Action::Attack)] {
        if let Some(at) = view.world.level.position(view.state.get(cell, claim).flatten()) {
            let tile = view.camera.rect(at - 0.5, Vec2::ONE);
            view.painter.rect_stroke(tile, 3.0, (1.5, look_of(action).1), StrokeKind::Inside);
        }
    }
}

/// A ring that shrinks as the warning runs out, and a cross where he believes the player to be.
fn warning(view: &View, cell: CellId, at: Vec2) {
    let colour = Color32::from_rgb(255, 170, 60);
    if let Some(deadline) = view.state.deadline(cell, WARNING) {
        let left = deadline.saturating_sub(view.state.now());
        view.ring(at, 0.4 + 0.25 * left.div_duration_f32(WARNING_TIME), colour);
        view.text(at + Vec2::Y, &format!("{:.1} s", left.as_secs_f32()), colour);
    }
    if let Some(known) = view.state.get(cell, LAST_KNOWN).and_then(|known| *known.state()) {
        for arm in [Vec2::new(0.3, 0.3), Vec2::new(0.3, -0.3)] {
            view.line(known - arm, known + arm, 1.5, colour);
        }
    }
}
