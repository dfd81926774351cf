//! Drawing what is on the screen of the level, and of those in it.

use super::camera::Camera;
use crate::arena::map::tile_at;
use crate::arena::mind::{ACTION, Action, FULL_HEALTH, HEALTH, SUSPICION};
use crate::arena::world::{Body, EffectKind, RADIUS, World};
use eframe::egui::{Align2, Color32, FontId, Painter, Rect};
use gai_core::{CellId, State, Tile};
use glam::{IVec2, Vec2};

const WALL: Color32 = Color32::from_rgb(78, 85, 100);
const DOOR: Color32 = Color32::from_rgb(176, 126, 66);
const PLAYER: Color32 = Color32::from_rgb(110, 225, 255);
const BLOOD: Color32 = Color32::from_rgb(120, 30, 30);

/// For each action: its name, its colour, and what a soldier calls out when he takes it up.
pub fn look_of(action: Action) -> (&'static str, Color32, &'static str) {
    match action {
        Action::Patrol => ("patrol", Color32::from_rgb(120, 190, 120), ""),
        Action::Search => ("search", Color32::from_rgb(240, 210, 90), "Find him!"),
        Action::Attack => ("attack", Color32::from_rgb(245, 95, 80), "Contact!"),
        Action::TakeCover => ("take cover", Color32::from_rgb(190, 130, 250), "Cover me!"),
        Action::GiveUp => ("give up", Color32::from_rgb(170, 175, 185), "He's gone."),
    }
}

/// What a frame draws, and where. Its methods take places and lengths in tiles.
pub struct View<'a> {
    pub painter: &'a Painter,
    pub camera: Camera,
    pub world: &'a World,
    pub state: &'a State,
}

impl View<'_> {
    pub fn soldiers_on_screen(&self) -> impl Iterator<Item = (CellId, Body)> {
        let all = self.world.soldiers.iter().map(|(&cell, soldier)| (cell, soldier.body));
        all.filter(|(_, body)| self.camera.shows(body.pos))
    }

    pub fn action(&self, soldier: CellId) -> Action {
        let choice = self.state.get(soldier, ACTION).unwrap_or_default();
        choice.current().copied().unwrap_or(Action::Patrol)
    }

    pub fn line(&self, from: Vec2, to: Vec2, width: f32, colour: Color32) {
        self.painter
            .line_segment([from, to].map(|end| self.camera.on_screen(end)), (width, colour));
    }

    pub fn ring(&self, centre: Vec2, radius: f32, colour: Color32) {
        let (centre, radius) = (self.camera.on_screen(centre), radius * self.camera.scale);
        self.painter.circle_stroke(centre, radius, (1.5, colour));
    }

    pub fn text(&self, at: Vec2, text: &str, colour: Color32) {
        if self.camera.is_close() {
            let (at, font) = (self.camera.on_screen(at), FontId::proportional(13.0));
            self.painter.text(at, Align2::CENTER_CENTER, text, font, colour);
        }
    }

    fn disc(&self, centre: Vec2, colour: Color32) {
        let radius = (RADIUS * self.camera.scale).max(2.0);
        self.painter.circle_filled(self.camera.on_screen(centre), radius, colour);
    }

    fn block(&self, rect: Rect, colour: Color32) {
        self.painter.rect_filled(rect, 0.0, colour);
    }

    fn body(&self, body: Body, health: f32, colour: Color32) {
        self.disc(body.pos, colour);
        if self.camera.is_close() {
            self.line(body.pos, body.pos + body.facing * 0.65, 3.0, colour);
            let share = health / FULL_HEALTH as f32;
            if share < 1.0 {
                let bar = |share: f32| {
                    self.camera.rect(body.pos - Vec2::new(0.45, 0.62), Vec2::new(0.9 * share, 0.12))
                };
                self.block(bar(1.0), BLOOD);
                self.block(bar(share), Color32::LIGHT_GREEN);
            }
        }
    }
}

/// The floor is the window's background, which spares a software renderer most of its work.
pub fn draw_level(view: &View) {
    let (camera, level) = (view.camera, &view.world.level);
    let size = level.size().unwrap_or_default().as_ivec2();
    let [low, high] = [camera.area.min, camera.area.max].map(|at| camera.in_level(at).as_ivec2());
    let (low, high) = (low.max(IVec2::ZERO), (high + 1).min(size));
    for y in low.y..high.y {
        let row: Vec<_> = (low.x..high.x).map(|x| IVec2::new(x, y)).collect();
        let is_wall = |at: &IVec2| tile_at(level, *at) == Tile::Wall;
        // One rectangle for each run of wall.
        for run in row.chunk_by(|a, b| is_wall(a) && is_wall(b)) {
            let corner = run[0].as_vec2();
            let colour = match tile_at(level, run[0]) {
                Tile::Floor => continue,
                Tile::Door if level.is_open(level.door_at(corner + 0.5)) => {
                    DOOR.gamma_multiply(0.15)
                }
                Tile::Door => DOOR,
                Tile::Wall | Tile::Pit => WALL,
            };
            view.block(camera.rect(corner, Vec2::new(run.len() as f32, 1.0)), colour);
        }
    }
}

pub fn draw_actors(view: &View) {
    let World { now, player, soldiers, effects, .. } = view.world;
    for effect in effects {
        let fade =
            |colour: Color32| colour.gamma_multiply((1.0 - effect.age(*now).powi(2)).max(0.0));
        match effect.kind {
            EffectKind::Corpse(at) => view.disc(at, fade(BLOOD)),
            EffectKind::Tracer { from, to, is_players } => {
                view.line(from, to, 2.0, fade(if is_players { PLAYER } else { Color32::ORANGE }));
            }
            EffectKind::Bark(cell, action) => {
                if let Some(soldier) = soldiers.get(&cell) {
                    view.text(
                        soldier.body.pos - Vec2::Y * 1.05,
                        look_of(action).2,
                        fade(Color32::WHITE),
                    );
                }
            }
        }
    }
    for (cell, body) in view.soldiers_on_screen() {
        let (action, health) = (view.action(cell), view.state.get(cell, HEALTH).unwrap_or(0));
        view.body(body, health as f32, look_of(action).1);
        let suspicion = view.state.get(cell, SUSPICION).unwrap_or_default().level_at(*now);
        if action == Action::Patrol && suspicion > 0.05 {
            view.text(body.pos, "?", Color32::BLACK);
        }
    }
    view.body(player.body, player.health, if player.is_standing() { PLAYER } else { BLOOD });
}
