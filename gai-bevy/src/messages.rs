//! From Bevy's messages to the engine's.

use crate::{Ai, AiPhase, AiStep};
use bevy_app::{App, Last};
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use gai_core::{Audience, CellId, Group, Value, Writer};
use std::sync::{Arc, Mutex, PoisonError};

/// Who gets a [mapped message](crate::GaiAppExt::map_message). It is made with `into`, from an
/// `Entity`, a `CellId`, a `Group` or an `Audience`.
#[derive(Clone, Copy, Debug)]
pub struct Recipient(Address);

#[derive(Clone, Copy, Debug)]
enum Address {
    Entity(Entity),
    Cells(Audience),
}

impl From<Entity> for Recipient {
    fn from(entity: Entity) -> Self {
        Self(Address::Entity(entity))
    }
}

macro_rules! from_audiences {
    ($($source:ty),*) => {$(
        impl From<$source> for Recipient {
            fn from(audience: $source) -> Self {
                Self(Address::Cells(audience.into()))
            }
        }
    )*};
}

from_audiences!(CellId, Group, Audience);

/// Bevy drops a message after two fixed steps, so it is read in every frame, and just before a step.
pub(crate) fn map_message<M: Message, T: Value>(
    app: &mut App,
    key: gai_core::Message<T>,
    convert: impl Fn(&M) -> (Recipient, T) + Send + Sync + 'static,
) {
    let shared = Arc::new((Mutex::new(MessageCursor::<M>::default()), convert));
    let forward = move |mut ai: ResMut<Ai>, messages: Res<Messages<M>>| {
        let (cursor, convert) = &*shared;
        let mut cursor = cursor.lock().unwrap_or_else(PoisonError::into_inner);
        for (Recipient(address), message) in cursor.read(&messages).map(convert) {
            let audience = match address {
                Address::Entity(entity) => ai.cell(entity).map(Audience::from),
                Address::Cells(audience) => Some(audience),
            };
            if let Some(audience) = audience {
                ai.send(audience, key, message);
            }
        }
    };
    app.add_message::<M>().add_systems(Last, forward.clone());
    app.add_systems(AiStep, forward.in_set(AiPhase::Write));
}
