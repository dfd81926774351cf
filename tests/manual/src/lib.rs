//! Compiles and runs the examples of the README and the manual.

#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/guide.md")]
mod guide {}

#[doc = include_str!("../../../docs/embedding.md")]
mod embedding {}

#[doc = include_str!("../../../docs/levels.md")]
mod levels {}

#[doc = include_str!("../../../docs/life.md")]
mod life {}

#[doc = include_str!("../../../docs/showcase.md")]
mod showcase {}

#[doc = include_str!("../../../docs/tactics.md")]
mod tactics {}

#[doc = include_str!("../../../docs/cookbook.md")]
mod cookbook {}

#[doc = include_str!("../../../docs/saves.md")]
mod saves {}

#[doc = include_str!("../../../docs/explaining.md")]
mod explaining {}

#[doc = include_str!("../../../docs/inspector.md")]
mod inspector {}
