//! The compile-time check that a function captures no state.

/// A function that captures nothing but `Copy` data, such as keys and numbers.
///
/// The engine skips a function when nothing that it read has changed, which is only right if it
/// reads nothing behind the engine's back. Data that functions share belongs in a
/// [`Global`](crate::Global). After [`On::every_iteration`](crate::On::every_iteration), any
/// function will do.
#[diagnostic::on_unimplemented(
    message = "this function captures state that the engine cannot watch",
    label = "captures something that is not `Copy`, such as an `Arc` or a `Vec`",
    note = "put shared data in a `Global`, and read it with `cell.global(KEY)`",
    note = "or have the function run every time: `.every_iteration().define(..)`"
)]
pub trait Pure<When = OnChange> {}

#[diagnostic::do_not_recommend]
impl<F: Copy> Pure<OnChange> for F {}

#[diagnostic::do_not_recommend]
impl<F> Pure<EveryIteration> for F {}

#[diagnostic::do_not_recommend]
impl<F> Pure<Promised> for F {}

/// Marks an [`On`](crate::On) whose next function runs only when something that it read changes.
#[derive(Debug)]
pub enum OnChange {}

/// Marks an [`On`](crate::On) whose next function is never skipped.
#[derive(Debug)]
pub enum EveryIteration {}

/// Marks an [`On`](crate::On) whose next function is pure on its author's word.
#[derive(Debug)]
pub enum Promised {}
