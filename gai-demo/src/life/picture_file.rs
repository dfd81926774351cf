//! Saving pictures.

use anyhow::Result;
use gai_core::write_whole_file;
use gai_life::Picture;
use image::codecs::gif::{GifEncoder, Repeat};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Delay, ExtendedColorType, Frame, ImageEncoder, RgbaImage};
use std::io::{self, Write};
use std::path::Path;

const FRAME_MILLIS: u32 = 40;
/// From 1 to 30: how coarsely a frame is sampled to choose its 256 colours.
const GIF_SPEED: i32 = 15;

pub fn save_png(path: &Path, picture: &Picture) -> Result<()> {
    let ((width, height), mut png) = (picture.size, Vec::new());
    let rgb: Vec<u8> =
        picture.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive)
        .write_image(&rgb, width, height, ExtendedColorType::Rgb8)?;
    Ok(save(path, &png)?)
}

/// Saves the frames that `film` gives to its argument, as a loop.
pub fn save_gif(
    path: &Path,
    film: impl FnOnce(&mut dyn FnMut(Picture) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let mut gif = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut gif, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    film(&mut |Picture { size: (width, height), pixels }| {
        let image =
            RgbaImage::from_raw(width, height, pixels.into_flattened()).expect("a whole picture");
        Ok(encoder.encode_frame(Frame::from_parts(
            image,
            0,
            0,
            Delay::from_numer_denom_ms(FRAME_MILLIS, 1),
        ))?)
    })?;
    drop(encoder);
    Ok(save(path, &gif)?)
}

fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_whole_file(path, |mut file| file.write_all(bytes))
}
