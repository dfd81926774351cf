//! How a universe is looked at, and the picture that results.

use crate::Error;

/// What is drawn for each cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layer {
    /// Its hue, brightened by activity, dimmed or highlighted by its period, and fading after death.
    #[default]
    Colour,
    /// White if it is alive.
    State,
    /// Its hue alone, alive or dead.
    Hue,
    /// How much it lived in the last 4 generations (red), the 12 before (green), and the 16 before
    /// those (blue).
    History,
    /// Its highest count of matches, in a colour for each period.
    Oscillators,
}

impl Layer {
    /// Every layer.
    pub const ALL: [Self; 5] =
        [Self::Colour, Self::State, Self::Hue, Self::History, Self::Oscillators];
}

/// Factors on the colours of live or dead cells, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// 0 is black.
    pub brightness: f32,
    /// 0 is grey.
    pub saturation: f32,
}

/// Which part of a universe is drawn, how large, and in which colours. A torus repeats beyond its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The picture's width and height, in pixels: 1 to [`MAX_SIDE`](Self::MAX_SIDE).
    pub pixels: (u32, u32),
    /// The point of the board at the picture's top left corner, in cells.
    pub corner: [f32; 2],
    /// The side of a cell, in pixels. From 3, cells are rounded and glow.
    pub cell_size: f32,
    /// What is drawn.
    pub layer: Layer,
    /// For live cells.
    pub live: Tone,
    /// For trails.
    pub dead: Tone,
}

impl View {
    /// The most pixels on a side of a picture.
    pub const MAX_SIDE: u32 = 16384;

    /// A view of a whole board, in the default colours.
    pub fn of_board((width, height): (usize, usize), cell_size: f32) -> Self {
        let pixels = |cells: usize| (cells as f32 * cell_size).round().max(1.0) as u32;
        Self {
            pixels: (pixels(width), pixels(height)),
            corner: [0.0; 2],
            cell_size,
            layer: Layer::Colour,
            live: Tone { brightness: 1.0, saturation: 1.0 },
            dead: Tone { brightness: 0.4, saturation: 1.0 },
        }
    }

    /// Checks that it can be drawn.
    ///
    /// # Errors
    ///
    /// If its size in pixels is out of range, or its cell size is not positive.
    pub fn check(&self) -> Result<(), Error> {
        let ((width, height), most) = (self.pixels, Self::MAX_SIDE);
        if !(self.cell_size.is_finite() && self.cell_size > 0.0) || width.min(height) == 0 {
            Err(Error::Invalid("a picture and its cells must have a size above 0".into()))
        } else if width.max(height) > most {
            Err(Error::TooLarge(format!(
                "a picture of {width}x{height} is too large: the limit is {most} on a side"
            )))
        } else {
            Ok(())
        }
    }
}

/// An opaque picture.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Its width and height, in pixels.
    pub size: (u32, u32),
    /// Red, green, blue and alpha in sRGB, row by row.
    pub pixels: Vec<[u8; 4]>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.size.0, self.size.1)
    }
}
