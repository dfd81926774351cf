//! Vectors, between Bevy's version of glam and gai's.

use gai_core::glam;

/// Turns one of Bevy's vectors into gai's. They come from different versions of glam.
pub trait ToGai {
    /// gai's type of the same name.
    type Gai;

    /// The same numbers, as gai's type.
    fn to_gai(self) -> Self::Gai;
}

/// The reverse of [`ToGai`].
pub trait ToBevy {
    /// Bevy's type of the same name.
    type Bevy;

    /// The same numbers, as Bevy's type.
    fn to_bevy(self) -> Self::Bevy;
}

macro_rules! convert {
    ($($name:ident),*) => {$(
        impl ToGai for bevy_math::$name {
            type Gai = glam::$name;

            #[inline]
            fn to_gai(self) -> Self::Gai {
                glam::$name::from_array(self.to_array())
            }
        }

        impl ToBevy for glam::$name {
            type Bevy = bevy_math::$name;

            #[inline]
            fn to_bevy(self) -> Self::Bevy {
                bevy_math::$name::from_array(self.to_array())
            }
        }
    )*};
}

convert!(Vec2, Vec3, IVec2, IVec3, UVec2, UVec3, Quat);
