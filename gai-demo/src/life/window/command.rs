//! What the user can ask for, and the keys that ask for it.

use eframe::egui::{Event, Key, Modifiers};
use gai_life::Rule;
use std::path::PathBuf;

#[derive(Clone)]
pub enum Command {
    Adjust(Adjustment),
    FullScreen,
    Escape,
    Fit,
    SaveBoard,
    SavePicture,
    // The rest begin a universe.
    Restart,
    NewSeed,
    CellSize(isize),
    BigBang,
    Soup,
    Clear,
    BuiltIn(&'static str),
    Open(PathBuf),
}

/// A command that needs nothing but the controls and the universe that is on show.
#[derive(Clone, Copy)]
pub enum Adjustment {
    Pause,
    Step,
    Speed(isize),
    Tone { live: bool, saturation: bool, by: f32 },
    NextLayer,
    Zoom(f32),
    Pen,
    Panel,
    Help,
    Rule(Rule),
}

/// Each control, and what it does.
pub const HELP: [(&str, &str); 20] = [
    ("f, double click", "full screen"),
    ("space", "pause, resume"),
    ("n", "one generation"),
    ("up, down", "speed"),
    ("left, right", "dead cells' brightness; with shift, saturation"),
    ("ctrl+left, ctrl+right", "live cells' brightness; with shift, saturation"),
    ("shift+minus, shift+plus", "cell size, which restarts the universe"),
    ("r", "restart with the same seed"),
    ("shift+r", "restart with a new seed"),
    ("t", "colour, raw state, hue, history, oscillator counts"),
    ("wheel, z, x", "zoom"),
    ("drag", "pan"),
    ("0", "show the whole board"),
    ("d", "the pen: left button draws, right erases, middle pans"),
    ("s", "save the board as RLE"),
    ("p", "save the view as PNG"),
    ("drop a file", "open a pattern"),
    ("u", "the panel"),
    ("h, ?", "this help"),
    ("escape", "close the help, or leave full screen"),
];

pub fn of_event(event: &Event) -> Option<Command> {
    let &Event::Key {
        key,
        pressed: true,
        repeat,
        modifiers: Modifiers { shift, ctrl, command, .. },
        ..
    } = event
    else {
        return None;
    };
    let tone =
        |by| Command::Adjust(Adjustment::Tone { live: ctrl || command, saturation: shift, by });
    Some(match key {
        Key::ArrowLeft => tone(-0.05),
        Key::ArrowRight => tone(0.05),
        _ if ctrl || command => return None,
        Key::ArrowUp => Command::Adjust(Adjustment::Speed(1)),
        Key::ArrowDown => Command::Adjust(Adjustment::Speed(-1)),
        Key::N => Command::Adjust(Adjustment::Step),
        Key::Z => Command::Adjust(Adjustment::Zoom(2.0)),
        Key::X => Command::Adjust(Adjustment::Zoom(0.5)),
        // Keyboards differ in whether these need shift. If it is let go first, egui misses the key's
        // release, and takes its next press for a repeat.
        Key::Minus => Command::CellSize(-1),
        Key::Plus | Key::Equals => Command::CellSize(1),
        Key::Questionmark => Command::Adjust(Adjustment::Help),
        // The others would flicker if they repeated.
        _ if repeat => return None,
        Key::F | Key::F11 => Command::FullScreen,
        Key::Escape => Command::Escape,
        Key::Space => Command::Adjust(Adjustment::Pause),
        Key::R if shift => Command::NewSeed,
        Key::R => Command::Restart,
        Key::T => Command::Adjust(Adjustment::NextLayer),
        Key::U => Command::Adjust(Adjustment::Panel),
        Key::H | Key::F1 => Command::Adjust(Adjustment::Help),
        Key::Num0 => Command::Fit,
        Key::D => Command::Adjust(Adjustment::Pen),
        Key::S => Command::SaveBoard,
        Key::P => Command::SavePicture,
        _ => return None,
    })
}
