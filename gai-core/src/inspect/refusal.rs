//! A request that is not served, and why.

use crate::Error;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

/// It goes to the page as plain text.
pub(super) struct Refusal(StatusCode, String);

impl Refusal {
    pub fn bad(why: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, why.to_string())
    }

    pub fn forbidden(why: &str) -> Self {
        Self(StatusCode::FORBIDDEN, why.into())
    }

    pub fn unavailable(why: &str) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, why.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::bad(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
