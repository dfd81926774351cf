//! The back end that finds out which of the others is faster, by timing them on the job.

use crate::cpu::CpuLife;
use crate::gpu::GpuLife;
use crate::life::Stepper;
use crate::{Backend, Board, Error, Gpu, Settings, Square};
use std::time::{Duration, Instant};

/// Opening a GPU takes about this long, so a shorter job cannot gain by it.
const PATIENCE: Duration = Duration::from_millis(500);
/// The generations that each back end is timed on.
const TRIAL: u64 = 64;

/// Makes another back end with the given one's board.
type Challenger = Box<dyn FnOnce(&dyn Stepper) -> Option<Box<dyn Stepper>> + Send>;

pub(crate) struct Auto {
    stepper: Box<dyn Stepper>,
    /// `None` once it has been tried.
    challenger: Option<Challenger>,
    /// How much longer the first back end works before that.
    patience: Duration,
}

impl Auto {
    pub fn new(board: &Board, settings: &Settings) -> Result<Self, Error> {
        let (stepper, settings) = (Box::new(CpuLife::new(board, settings)?), settings.clone());
        let challenger = move |first: &dyn Stepper| {
            // The GPU comes first, so that the board is only copied if there is one.
            let gpu = Gpu::open_hardware()?;
            let stepper = GpuLife::new(&first.board().ok()?, &settings, &gpu).ok()?;
            Some(Box::new(stepper) as Box<dyn Stepper>)
        };
        Ok(Self { stepper, challenger: Some(Box::new(challenger)), patience: PATIENCE })
    }

    /// Steps both back ends twice by [`TRIAL`], and keeps the faster. One that fails has lost.
    fn race(&mut self, challenger: Challenger) -> Result<(), Error> {
        let rival = challenger(&*self.stepper);
        let own_time = warm_time(&mut *self.stepper)?;
        if let Some(mut rival) = rival
            && warm_time(&mut *rival).is_ok_and(|time| time < own_time)
        {
            self.stepper = rival;
        }
        Ok(())
    }
}

fn time(stepper: &mut dyn Stepper, generations: u64) -> Result<Duration, Error> {
    let started = Instant::now();
    stepper.step(generations).map(|()| started.elapsed())
}

/// The first steps pay for compiling shaders.
fn warm_time(stepper: &mut dyn Stepper) -> Result<Duration, Error> {
    time(stepper, TRIAL).and_then(|_| time(stepper, TRIAL))
}

impl Stepper for Auto {
    fn backend(&self) -> Backend {
        self.stepper.backend()
    }

    fn adapter_name(&self) -> Option<String> {
        self.stepper.adapter_name()
    }

    fn step(&mut self, mut generations: u64) -> Result<(), Error> {
        let mut stretch = TRIAL;
        while self.challenger.is_some() && !self.patience.is_zero() && generations > 0 {
            let now = stretch.min(generations);
            self.patience = self.patience.saturating_sub(time(&mut *self.stepper, now)?);
            (generations, stretch) = (generations - now, stretch.saturating_mul(2));
        }
        if let Some(challenger) = self.challenger.take_if(|_| generations >= 2 * TRIAL) {
            self.race(challenger)?;
            generations -= 2 * TRIAL;
        }
        self.stepper.step(generations)
    }

    fn step_flips(&mut self) -> Result<Vec<Square>, Error> {
        self.stepper.step_flips()
    }

    fn set_cells(&mut self, cells: &[(Square, bool)]) -> Result<(), Error> {
        self.stepper.set_cells(cells)
    }

    fn into_board(self: Box<Self>) -> Result<Board, Error> {
        self.stepper.into_board()
    }

    fn board(&self) -> Result<Board, Error> {
        self.stepper.board()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::EngineLife;

    #[test]
    fn it_ends_up_on_the_faster_back_end_and_loses_no_generation() {
        // The engine is hundreds of times slower on a soup, whichever of the two starts.
        let board = crate::Soup::new(1, 0.5).unwrap().board(96, 96).unwrap();
        let make = |backend, board: &Board| -> Box<dyn Stepper> {
            match backend {
                Backend::Cpu => Box::new(CpuLife::new(board, &Settings::default()).unwrap()),
                _ => Box::new(EngineLife::new(board, &Settings::default()).unwrap()),
            }
        };
        let mut expected = make(Backend::Cpu, &board);
        expected.step(200).unwrap();
        for (first, second) in [(Backend::Cpu, Backend::Engine), (Backend::Engine, Backend::Cpu)] {
            let challenger: Challenger =
                Box::new(move |first| Some(make(second, &first.board().unwrap())));
            let patience = Duration::from_nanos(1);
            let mut auto =
                Auto { stepper: make(first, &board), challenger: Some(challenger), patience };
            auto.step(200).unwrap();
            assert_eq!(
                (auto.backend(), auto.board().unwrap()),
                (Backend::Cpu, expected.board().unwrap())
            );
        }
    }
}
