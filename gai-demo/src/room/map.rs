//! Drawing the level from above. A scenario has no walls, so floor is laid along its walk edges.

use super::game::Game;
use super::story::{Stance, Status, printable};
use gai_core::Node;
use glam::DVec2;
use ratatui::prelude::*;

/// Half the width of a corridor, in edges of the usual length.
const HALF_WIDTH: f64 = 0.42;
/// A character is about twice as tall as it is wide.
const ASPECT: DVec2 = DVec2::new(1.0, 0.5);

#[derive(Clone, Copy, PartialEq)]
enum Tile {
    Outside,
    Wall,
    /// With the nearest node.
    Floor(Option<Node>),
}

/// The level's tiles, which are laid again when the terminal is resized.
#[derive(Default)]
pub struct Map {
    area: Rect,
    /// The point at the middle of the area, and the characters per unit.
    centre: DVec2,
    scale: DVec2,
    tiles: Vec<Tile>,
}

pub fn colour(stance: Stance) -> Color {
    match stance {
        Stance::Calm => Color::Green,
        Stance::Coming | Stance::Holding => Color::LightYellow,
        Stance::Shooting => Color::LightRed,
        Stance::TakingCover | Stance::InCover => Color::LightBlue,
    }
}

impl Map {
    pub fn draw(&mut self, game: &Game, area: Rect, buffer: &mut Buffer) {
        if area != self.area {
            self.lay(game, area);
        }
        let (player, out_of_sight) = (game.cast.player_pos, &game.scenario.out_of_sight);
        let player_node = out_of_sight.node_of(player);
        for (position, tile) in area.positions().zip(&self.tiles) {
            match *tile {
                Tile::Wall => buffer[position].set_char('▒').set_fg(Color::DarkGray),
                Tile::Floor(node) if out_of_sight.no_edge(node, player_node) => {
                    buffer[position].set_char('.').set_fg(Color::Yellow)
                }
                Tile::Floor(_) | Tile::Outside => continue,
            };
        }
        for npc in game.cast.npcs.values() {
            if let Some(flight) = game.bullet(npc.id) {
                self.put(
                    buffer,
                    npc.pos.lerp(player, flight),
                    "*",
                    Style::new().light_red().bold(),
                );
            }
        }
        for npc in game.cast.npcs.values() {
            let stance = Status::of(&game.decisions, npc.id).stance;
            let name: String = printable(npc.name).chars().take(8).collect();
            let label = match game.facing(npc.id) {
                _ if stance == Stance::Calm => name,
                facing if facing.y.abs() > facing.x.abs() => {
                    name + if facing.y > 0.0 { "v" } else { "^" }
                }
                facing if facing.x < 0.0 => format!("<{name}"),
                _ => name + ">",
            };
            self.put(buffer, npc.pos, &label, Style::new().black().bg(colour(stance)));
        }
        self.put(buffer, player, "@", Style::new().black().on_light_magenta().bold());
    }

    fn lay(&mut self, game: &Game, area: Rect) {
        let (walk, radius) = (&game.scenario.walk, game.edge_length * HALF_WIDTH);
        let points = || walk.nodes().filter_map(|node| walk.position(node));
        let low = points().fold(DVec2::INFINITY, DVec2::min) - radius;
        let high = points().fold(DVec2::NEG_INFINITY, DVec2::max) + radius;
        // One character on each side is left for the wall.
        let room = (DVec2::new(area.width.into(), area.height.into()) - 2.0).max(DVec2::ONE);
        let scale = ASPECT * (room / ASPECT / (high - low)).min_element();
        *self = Self {
            area,
            centre: low.midpoint(high),
            scale,
            tiles: vec![Tile::Outside; area.area() as usize],
        };

        for from in walk.nodes() {
            for to in walk.neighbours(from).filter(|&to| to > from).chain([from]) {
                let (Some(a), Some(b)) = (walk.position(from), walk.position(to)) else { continue };
                let (first, last) =
                    (self.position_of(a.min(b) - radius), self.position_of(a.max(b) + radius));
                let corridor =
                    Rect::new(first.x, first.y, last.x - first.x + 1, last.y - first.y + 1);
                for position in corridor.intersection(area).positions() {
                    let (point, index) = (self.point_at(position), self.index(position));
                    let along = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
                    let nearest = if a == b { a } else { a.lerp(b, along) };
                    if (point - nearest).abs().max_element() <= radius
                        && self.tiles[index] == Tile::Outside
                    {
                        self.tiles[index] = Tile::Floor(walk.node_of(point));
                    }
                }
            }
        }
        for position in area.positions() {
            let around =
                Rect::new(position.x.saturating_sub(1), position.y.saturating_sub(1), 3, 3);
            let is_floor = |position| matches!(self.tiles[self.index(position)], Tile::Floor(_));
            if !is_floor(position) && around.intersection(area).positions().any(is_floor) {
                let index = self.index(position);
                self.tiles[index] = Tile::Wall;
            }
        }
    }

    /// Writes `text` around a point; one that is off the map goes to its edge.
    fn put(&self, buffer: &mut Buffer, point: DVec2, text: &str, style: Style) {
        let (Position { x, y }, span) = (self.position_of(point), Span::styled(text, style));
        let width = span.width() as u16;
        span.render(Rect::new(x.saturating_sub(width / 2), y, width, 1).clamp(self.area), buffer);
    }

    fn middle(&self) -> DVec2 {
        let Rect { x, y, width, height } = self.area;
        DVec2::new(x.into(), y.into()) + DVec2::new(width.into(), height.into()) / 2.0
    }

    fn position_of(&self, point: DVec2) -> Position {
        let DVec2 { x, y } = self.middle() + (point - self.centre) * self.scale;
        Position::new((x as u16).min(self.area.right()), (y as u16).min(self.area.bottom()))
    }

    fn point_at(&self, Position { x, y }: Position) -> DVec2 {
        (DVec2::new(x.into(), y.into()) + 0.5 - self.middle()) / self.scale + self.centre
    }

    fn index(&self, Position { x, y }: Position) -> usize {
        usize::from(y - self.area.y) * usize::from(self.area.width) + usize::from(x - self.area.x)
    }
}
