//! What a squad needs beyond warning and forgetting.
//!
//! Whatever these remember about a cell is in its columns, so it is snapshotted and saved like any
//! value. Their own structures are indexes, which can be rebuilt from the columns.

mod choice;
mod claims;
mod cooldown;
mod curve;
mod groups;
mod mail;
mod meter;
mod near;
mod think;
mod timed;

pub use choice::{Choice, Chooser};
pub use claims::{Bid, Claim};
pub use cooldown::Cooldown;
pub use curve::Curve;
pub use mail::{
    Answer, Asked, Audience, Emitted, Event, Keyed, KeyedQuestion, Listener, Message, Question,
};
pub use meter::Meter;
pub use near::Nearby;
pub use think::{THINK, Think};
pub use timed::Timed;

pub(crate) use claims::{Market, MarketDef};
pub(crate) use mail::{
    Askers, Letter, Parcel, QuestionDef, Queues, ReadQueue, Reply, ToGame, Unread,
};
pub(crate) use near::{Region, Space, SpaceDef};
pub(crate) use think::{Schedule, TURN, Turn};
