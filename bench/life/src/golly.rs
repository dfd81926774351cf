//! bgolly at its best: QuickLife on the unbounded plane, in one step, printing nothing.

use anyhow::{Context, Result, ensure};
use gai_life::{Board, Edges, Format, Life, Pattern, Rule, Settings};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A board as a file for bgolly.
pub struct Soup {
    folder: TempDir,
    path: PathBuf,
}

impl Soup {
    pub fn new(board: &Board) -> Result<Self> {
        let mut rle = Vec::new();
        board.write(&mut rle, Format::Rle, Rule::LIFE, Edges::Dead)?;
        let grid = format!(":P{},{}", board.width(), board.height());
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("soup.rle");
        std::fs::write(&path, String::from_utf8(rle)?.replacen(&grid, "", 1))?;
        Ok(Self { folder, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The time to load the file and step it.
    pub fn seconds(&self, generations: u64) -> Result<f64> {
        super::seconds(|| self.run(generations, &[]))
    }

    /// Checks that both programs do the same work.
    pub fn check(&self, board: &Board) -> Result<()> {
        const GENERATIONS: usize = 50;
        let result = self.folder.path().join("result.rle");
        self.run(GENERATIONS as u64, &["-o".as_ref(), &result])?;
        let (width, height) = (board.width() + 2 * GENERATIONS, board.height() + 2 * GENERATIONS);
        let mut life =
            Life::new(Pattern::load(&self.path)?.centred(width, height)?, &Settings::default())?;
        life.step(GENERATIONS as u64)?;
        let theirs = Pattern::load(result)?.centred(width, height)?;
        ensure!(life.board()?.population() == theirs.population(), "bgolly disagrees");
        Ok(())
    }

    fn run(&self, generations: u64, more: &[&Path]) -> Result<()> {
        let [last, step] = [generations, generations.max(1)].map(|number| number.to_string());
        let mut command = Command::new("bgolly");
        command
            .args(["-q", "-q", "-a", "QuickLife", "-m", &last, "-i", &step])
            .args(more)
            .arg(&self.path);
        let output = command.output().context("cannot run bgolly, which is in Debian's golly")?;
        ensure!(
            output.status.success(),
            "bgolly failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }
}
